import type { AgentDiagnosis } from '../../api/agents.ts';

/** One result of `headroom doctor`. Warnings and failures include a `fix`. */
export interface DiagnosticFinding {
  level: 'ok' | 'warning' | 'failure';
  subject: string;
  /** Set if `subject` is an agent. */
  state?: AgentDiagnosis['state'];
  message: string;
  fix?: string;
}

export type DiagnosticIssue = Omit<DiagnosticFinding, 'subject'>;

export const createWarning = (message: string, fix: string): DiagnosticIssue => ({ level: 'warning', message, fix });
export const createFailure = (message: string, fix: string): DiagnosticIssue => ({ level: 'failure', message, fix });

/** Returns a finding for each truthy item of `issues`, or one `ok` finding with `okMessage` if there is none. */
export function createFindings(
  subject: string,
  okMessage: string,
  ...issues: (DiagnosticIssue | false | undefined)[]
): DiagnosticFinding[] {
  const applicableIssues = issues.flatMap((issue) => issue || []);
  if (applicableIssues.length === 0) return [{ subject, level: 'ok', message: okMessage }];
  return applicableIssues.map((issue) => ({ subject, ...issue }));
}
