import { incrementCount } from '../../util/collections.ts';
import { detectSeverity } from '../shared/severity.ts';
import { isBlankCell, maskVariableTokens } from './cells.ts';
import { type ColumnProfile, STATE_FIELD_LABEL } from './profile.ts';
import { decayWeight, MIN_ROWS_FOR_ANOMALIES, REQUIRED_WEIGHT, type RecordColumn, type RowPick } from './types.ts';

interface RecordFailure {
  columns: RecordColumn[];
  /** Equal for failures that differ only in numbers and ids. */
  signature: string;
}

const FAILED_STATE =
  /^(?:\w*(?:error|failed|failure|exception|backoff|notready|unavailable|unschedulable)|err|fail(?:ed|ing)\w*|errored|errimage\w+|fatal|panic|crit(?:ical)?|severe|emerg(?:ency)?|crash\w*|unhealthy|oomkilled|evicted|timed?[ _-]?out|denied|init:\w*(?:error|backoff)|exited \([1-9].*)$/i;
const WARNING_KEYWORD =
  /error|fail|exception|fatal|panic|crash|warn|time[d ]*out|denied|refused|unhealthy|back-?off|unable|cannot|invalid|killed|degraded|abort|pending|错误|失败|エラー|失敗|ошибк/i;
/** The start of a logged error or an exception, on any line of any field. Line breaks may be escaped. */
const FAILURE_MESSAGE =
  /(?:^|\n|\\n)(?:(?:[^\s\\]{1,40} ){0,3}\[?(?:ERROR|FATAL|CRITICAL|PANIC)[\]: ]|(?:[\w.]{0,80}(?:Error|Exception)|error|fatal|panic): |Traceback \()/;
/** Title fields can quote an error without reporting a failure. */
const TITLE_FIELD = /\b(title|name|subject|summary|body)$/;
const MESSAGE_FIELD = /\b(message|msg|reason|error|err|exception|detail)s?$/;

/** Column labels, each with a predicate for the values that indicate a failure. */
const FAILURE_PREDICATES: [label: RegExp, isFailure: (cell: string) => boolean][] = [
  [
    /^(last )?(err|error|exception|failure)s?( (message|msg|code|type|text|reason)s?)?$|^(stack|stack ?trace|traceback)$/,
    hasTruthyValue,
  ],
  [/\b(status|status code|response code|http code)$/, (cell) => /^5\d\d$/.test(cell)],
  [/^level$/, (cell) => cell === '50' || cell === '60'],
  [/^(ok|success|succeeded|passed|healthy)$/, (cell) => /^false$/i.test(cell)],
  [/^(is error|failed)$/, (cell) => /^true$/i.test(cell)],
  [/^(exit|return) ?(code|status)$/, hasTruthyValue],
];

/** This many failures per signature are kept regardless of the budget. The summary counts the rest. */
const MAX_REQUIRED_DUPLICATES = 10;
const MAX_WARNINGS = 30;
const FAILURE_WEIGHTS = { repeatedFailure: 7, warningState: 6, warningText: 4 };
const MAX_STATE_CHARS = 40;

/** Picks the rows that report a failure. Every distinct failure gets `REQUIRED_WEIGHT`. */
export function pickFailures(profiles: readonly ColumnProfile[], rowCount: number, listName: string): RowPick[] {
  const failures = findFailures(profiles, listName);
  for (const { column } of failures.size > 0 ? profiles.filter(({ label }) => MESSAGE_FIELD.test(label)) : []) {
    for (const [index, row] of column.rows.entries()) {
      const failure = failures.get(row);
      if (failure) addEvidence(failure, column, column.cells[index] ?? '');
    }
  }
  const requiredCount = failures.size > rowCount / 2 ? 1 : MAX_REQUIRED_DUPLICATES;
  const signatureCounts = new Map<string, number>();
  return [...failures].map(([row, { columns, signature }]) => {
    const rank = incrementCount(signatureCounts, signature) - 1;
    const weight =
      rank < requiredCount ? REQUIRED_WEIGHT : decayWeight(FAILURE_WEIGHTS.repeatedFailure, rank, 2 * requiredCount);
    return { row, reason: 'error', weight, failureColumns: columns };
  });
}

/** Picks the rows that contain a warning keyword, unless most rows do. */
export function pickWarnings(profile: ColumnProfile, rowCount: number): RowPick[] {
  const { column, numbers, categories } = profile;
  const warningRows = numbers ? [] : filterRows(profile, (cell) => WARNING_KEYWORD.test(cell));
  if (warningRows.length > rowCount / 2 && rowCount > MIN_ROWS_FOR_ANOMALIES) return [];
  const weight = categories ? FAILURE_WEIGHTS.warningState : FAILURE_WEIGHTS.warningText;
  return warningRows
    .slice(0, MAX_WARNINGS)
    .map((row, rank) => ({ row, reason: 'warning', weight: decayWeight(weight, rank, 6), column }));
}

/** Maps each failed row to the columns that indicate the failure. */
function findFailures(profiles: readonly ColumnProfile[], listName: string): Map<number, RecordFailure> {
  const failures = new Map<number, RecordFailure>();
  for (const profile of profiles) {
    const { column, numbers, label, categories } = profile;
    const isFailedValue = isFailurePath(listName) ? hasTruthyValue : getFailurePredicate(profile);
    const canContainMessage = !numbers && !TITLE_FIELD.test(label);
    const isFailure = (cell: string) => isFailedValue?.(cell) || (canContainMessage && FAILURE_MESSAGE.test(cell));
    if (categories ? ![...categories.keys()].some(isFailure) : !isFailedValue && !canContainMessage) continue;
    for (const [index, cell] of column.cells.entries()) {
      if (!isFailure(cell)) continue;
      const row = column.rows[index] ?? 0;
      const failure = failures.get(row) ?? { columns: [], signature: '' };
      failures.set(row, failure);
      addEvidence(failure, column, cell);
    }
  }
  return failures;
}

/** A short number is a code, such as 502 or 137, which makes a failure distinct. */
function addEvidence(failure: RecordFailure, column: RecordColumn, cell: string): void {
  const isCode = /^\d{1,3}$/.test(cell) && /code|status/i.test(column.name);
  failure.columns.push(column);
  failure.signature += `${column.name}=${isCode ? cell : maskVariableTokens(cell)}\n`;
}

function hasTruthyValue(cell: string): boolean {
  return !isBlankCell(cell) && !/^(0|0\.0|false|ok|none)$/i.test(cell);
}

function getFailurePredicate({ label, column, categories }: ColumnProfile): ((cell: string) => boolean) | undefined {
  if (isFailurePath(column.name) && MESSAGE_FIELD.test(label)) return hasTruthyValue;
  const labelPredicate = FAILURE_PREDICATES.find(([pattern]) => pattern.test(label))?.[1];
  // In a high-cardinality column such as a name or title, "Crash" is not a state.
  if (!categories && !STATE_FIELD_LABEL.test(label)) return labelPredicate;
  const isStateField = STATE_FIELD_LABEL.test(label);
  return (cell) =>
    labelPredicate?.(cell) ||
    (cell.length <= MAX_STATE_CHARS && FAILED_STATE.test(cell)) ||
    (isStateField && detectSeverity(cell) === 'error');
}

const isFailurePath = (path: string): boolean => /(^|\.)(err|errors?|exceptions?|failures?)(\.|$)/i.test(path);

function filterRows({ column, categories }: ColumnProfile, predicate: (cell: string) => boolean): number[] {
  if (!categories) return column.rows.filter((_, index) => predicate(column.cells[index] ?? ''));
  return [...categories].flatMap(([cell, rows]) => (predicate(cell) ? rows : []));
}
