import { getErrorMessage } from '../../core/errors.ts';
import { MINUTE_MS } from '../../core/util/time.ts';

/** The consequence of each kind of failure, as `/health`, the dashboard and the log show it. */
export const HEALTH_ISSUE_MESSAGES = {
  'agent-config-stale': "An agent's settings are out of date",
  'budget-stale': 'The budget is checked against the last known spending',
  'compression-failed': 'New results go out unchanged',
  'discovery-file-failed': 'Other commands cannot find this service',
  'eviction-failed': 'Expired originals were not deleted',
  'exchange-not-recorded': 'A request was not recorded',
  'extras-failed': 'A request was forwarded without its extras',
  'extras-state-not-saved': 'A conversation may lose its cache',
  'injected-turn-not-saved': 'Retrievals will be missing from later requests',
  'keep-warm-failed': 'A cache was not kept warm',
  'ledger-failed': 'Savings are not being recorded',
  'ledger-queue-failed': 'A crash would lose the latest requests from the ledger',
  'members-not-reloaded': 'Tokens and budgets were not reloaded',
  'pruning-failed': 'A history was not pruned, or may lose its cache',
  'pruning-stopped': 'History pruning has stopped in one conversation',
  'request-failed': 'A request failed',
  'rewrite-failed': 'A request was forwarded unchanged',
  'search-index-not-pruned': 'The search index was not pruned',
  'settings-not-reloaded': 'The settings were not reloaded',
  'telemetry-log-failed': 'The telemetry log is incomplete',
  'tool-injection-failed': 'A request was forwarded without the retrieve tool',
  'trace-export-failed': 'Some traces were lost',
};

export type HealthIssueCode = keyof typeof HEALTH_ISSUE_MESSAGES;

type HealthIssueListener = (message: string, code: HealthIssueCode, error: unknown) => void;

interface HealthIssue {
  code: HealthIssueCode;
  /** Of the latest failure. */
  timestamp: number;
  failureCount: number;
}

const ISSUE_TTL_MS = 10 * MINUTE_MS;
const MAX_ISSUE_COUNT = 20;
/** A ping is optional and fails with any brief network outage, so only repeated failures degrade the service. */
const MIN_FAILURE_COUNTS: Partial<Record<HealthIssueCode, number>> = { 'keep-warm-failed': 3 };

/** Tracks recent failures. A repeated failure reaches the listener once while it is active. */
export class HealthIssueTracker {
  /** In order of last report. */
  readonly #issuesByMessage = new Map<string, HealthIssue>();
  readonly #onNewIssue: HealthIssueListener;

  constructor(onNewIssue: HealthIssueListener) {
    this.#onNewIssue = onNewIssue;
  }

  report(code: HealthIssueCode, error: unknown): void {
    const consequence = HEALTH_ISSUE_MESSAGES[code];
    const isInternal = canQuoteInput(error);
    const message = `${consequence}: ${isInternal ? `internal error (${error.name}). See the service's output for details.` : getErrorMessage(error)}`;
    const fullMessage = isInternal ? `${consequence}: ${error.name} ${getThrowLocation(error)}` : message;
    const issues = this.#issuesByMessage;
    const previous = issues.get(message);
    const failureCount = previous && isRecent(previous) ? previous.failureCount + 1 : 1;
    if (failureCount === 1 || failureCount === MIN_FAILURE_COUNTS[code]) this.#onNewIssue(fullMessage, code, error);
    issues.delete(message);
    issues.set(message, { code, timestamp: Date.now(), failureCount });
    for (const oldest of [...issues.keys()].slice(0, -MAX_ISSUE_COUNT)) issues.delete(oldest);
  }

  /** Removes the issues with `code` last reported before `beforeMs`. Returns `true` if any was removed. */
  resolveIssue(code: HealthIssueCode, beforeMs = Infinity): boolean {
    const resolved = [...this.#issuesByMessage].filter(
      ([, issue]) => issue.code === code && issue.timestamp < beforeMs,
    );
    for (const [message] of resolved) this.#issuesByMessage.delete(message);
    return resolved.length > 0;
  }

  get activeMessages(): string[] {
    return [...this.#issuesByMessage]
      .filter(([, issue]) => isRecent(issue) && issue.failureCount >= (MIN_FAILURE_COUNTS[issue.code] ?? 1))
      .map(([message]) => message);
  }
}

const isRecent = ({ timestamp }: HealthIssue): boolean => Date.now() - timestamp < ISSUE_TTL_MS;

const getThrowLocation = ({ stack = '', message }: Error): string =>
  /^ +(at .*:\d+.*)/m.exec(stack.replace(message, ''))?.[1] ?? 'at an unknown location';

/** Built-in errors may quote a result. `/health` requires no token, and no deletion reaches the service's output. */
const canQuoteInput = (error: unknown): error is Error =>
  [SyntaxError, TypeError, RangeError].some((type) => error instanceof type);
