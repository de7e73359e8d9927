import { formatAdvice } from '../advice.ts';
import type { FailureKind } from '../failures.ts';
import { getProjectFiles } from '../normalize-tool-call.ts';
import type { ToolCallStep } from '../steps.ts';
import type { EvidenceThreshold, LessonRule, RuleMatch } from './types.ts';

/** Occasional rejected edits are normal, and their error states the fix. Only frequent ones justify advice. */
const EDIT_FAILURE_THRESHOLD: EvidenceThreshold = {
  minOccurrences: 3,
  isInPopulation: ({ actions }) => actions.includes('edit'),
};

/** Failures whose fix is the same in every project. */
const GENERIC_ADVICE: Partial<Record<FailureKind, [advice: string, threshold: EvidenceThreshold]>> = {
  unread: ['Read a file before you edit or overwrite it: the edit is refused otherwise.', EDIT_FAILURE_THRESHOLD],
  stale: [
    'Files here change after they are read, as when a formatter runs. Read a file again before you edit it.',
    EDIT_FAILURE_THRESHOLD,
  ],
  mismatch: [
    'Edits here often quote text that is not in the file. Read the lines again just before, and copy them exactly.',
    EDIT_FAILURE_THRESHOLD,
  ],
  ambiguous: ['Give an edit enough surrounding lines to match only once.', EDIT_FAILURE_THRESHOLD],
  glob: [
    'The shell is zsh, which refuses a glob that matches nothing. Quote globs that are meant for the program.',
    { minOccurrences: 3 },
  ],
};

const INTERPRETER = /^(python[\d.]*|node|(ba)?sh|ruby|tsx)$/;
const SCRIPT = / ([\w./-]+\.(py|[cm]?[jt]s|sh|rb))( |$)/;

/** Creates a rule that applies `createMatch` to each step that failed with `failure`. */
const createFailureRule =
  (
    failure: FailureKind,
    createMatch: (step: ToolCallStep, directory: string) => Omit<RuleMatch, 'wastedSteps'> | undefined,
  ): LessonRule =>
  ({ steps, directory }) =>
    steps.flatMap((step) => {
      const match = step.failure === failure && createMatch(step, directory);
      return match ? { ...match, wastedSteps: [step] } : [];
    });

/** Returns the program of a single-program command, or its script if the program is an interpreter. */
function getFailingProgram({ programs: [program = '', ...others], command = '' }: ToolCallStep): string | undefined {
  if (others.length > 0) return undefined;
  return INTERPRETER.test(program) ? SCRIPT.exec(command)?.[1] : program;
}

export const findRecurringErrors: LessonRule = ({ steps }) =>
  steps.flatMap((step): RuleMatch | [] => {
    const genericAdvice = step.failure && GENERIC_ADVICE[step.failure];
    return genericAdvice
      ? { topic: 'error', advice: genericAdvice[0], wastedSteps: [step], threshold: genericAdvice[1] }
      : [];
  });

export const findOversizedReads = createFailureRule('too-large', (step, directory) => {
  const [file] = getProjectFiles(step, directory);
  if (!file) return undefined;
  return {
    topic: 'error',
    advice: formatAdvice`${file} is too large to read whole. Search it, or read a range.`,
    threshold: { minOccurrences: 2 },
    isRefutedBy: (later, sessionDirectory) =>
      later.succeeded &&
      later.tool === step.tool &&
      !later.hasExplicitLimit &&
      getProjectFiles(later, sessionDirectory).includes(file),
  };
});

export const findNetworkFailures = createFailureRule('network', (step) => {
  const program = getFailingProgram(step);
  if (!program) return undefined;
  return {
    topic: 'error',
    advice: formatAdvice`${program} has failed to reach its server from here. If it does again, say so rather than retry.`,
    threshold: { minOccurrences: 2, minSessions: 2 },
    isRefutedBy: (later) =>
      later.succeeded && (later.programs.includes(program) || getFailingProgram(later) === program),
  };
});

export const findTimeouts = createFailureRule('timeout', (step) => {
  const program = getFailingProgram(step);
  if (!program) return undefined;
  return {
    topic: 'timeout',
    advice: formatAdvice`${program} outlasts the tool’s time limit. Narrow it, allow it longer, or run it in the background.`,
    threshold: { minOccurrences: 2 },
  };
});
