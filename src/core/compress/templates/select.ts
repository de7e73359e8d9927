import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { sumBy } from '../../util/collections.ts';
import { MARKER_TOKENS } from '../segments.ts';
import { isErrorOrWarning } from '../shared/severity.ts';
import { profileColumn } from '../summary/profile.ts';
import {
  extractRecordSearchTerms,
  mergePicksByRow,
  pickNotableRows,
  selectPicksByPriority,
} from '../summary/select.ts';
import { decayWeight, ESSENTIAL_WEIGHT, REQUIRED_WEIGHT, type RowPick } from '../summary/types.ts';
import { isIncidentalColumn, isMeasurementColumn, isSubjectColumn } from './column-roles.ts';
import { isMultiLine, type LogTemplate, type MinedLog } from './mine.ts';
import type { LogRecord } from './records.ts';

/** A failure's field with more values than this is a parameter, whose values only the summary lists. */
const MAX_FAILURE_VARIANTS = 20;
/** In a smaller template, a change point or a long interval between two records is chance. */
const MIN_SERIES_RECORDS = 30;
/** What a range or a count would not reveal ranks above the change points of every other template. */
const ANOMALY = { reasons: new Set(['outlier', 'zero', 'negative', 'unreadable', 'rare value']), weightFactor: 4 };
const MAX_ERRORS_WITH_CONTEXT = 3;
const FAILURE_CONTEXT_WEIGHT = 2 * ESSENTIAL_WEIGHT;

/** The passes over one tool result share their templates and their query. */
const notablePicks = new WeakMap<LogTemplate, RowPick[]>();

/**
 * Selects the records of `templates` that stay as they are, and returns a reason by first line index. All templates
 * share `tokenBudget`, because a log may have hundreds.
 */
export function selectRecords(
  lines: Lines,
  log: MinedLog,
  templates: readonly LogTemplate[],
  query: string,
  tokenBudget: number,
): Map<number, string> {
  const terms = extractRecordSearchTerms(query);
  const contextPicks = pickContextRecords(log);
  const tokensByLine = new Map<number, number>();
  const picks = templates.flatMap((template) =>
    [
      ...template.records.flatMap((record, row) => {
        const pick = contextPicks.get(record);
        return pick ? { ...pick, row } : [];
      }),
      ...pickExamples(template),
      ...getNotablePicks(template, terms),
    ].map((pick) => {
      const { from, to } = template.records[pick.row] as LogRecord;
      const text = lines.slice(from, to);
      if (!tokensByLine.has(from)) tokensByLine.set(from, estimateTokens(text) + MARKER_TOKENS);
      // The summarizer matches only fields, so the template's words break ties between records with the same id.
      const weight = pick.isQueryMatch ? pick.weight * computeMatchRatio(text.toLowerCase(), terms) : pick.weight;
      return { ...pick, row: from, weight: Math.max(1, weight) };
    }),
  );
  // Query matches have their own budget, so that they never displace an anomaly.
  const selectedPicks = [true, false].flatMap((isQueryMatch) =>
    selectPicksByPriority(
      mergePicksByRow(picks.filter((pick) => Boolean(pick.isQueryMatch) === isQueryMatch)),
      tokenBudget,
      (candidates) => sumBy(candidates, ({ row }) => tokensByLine.get(row) ?? 0),
    ),
  );
  return new Map(selectedPicks.map(({ row, reason }) => [row, reason]));
}

function getNotablePicks(template: LogTemplate, terms: readonly string[]): RowPick[] {
  const picks = notablePicks.get(template) ?? pickNotableRecords(template, terms);
  notablePicks.set(template, picks);
  return picks;
}

const computeMatchRatio = (lowercaseText: string, terms: readonly string[]): number =>
  terms.filter((term) => lowercaseText.includes(term)).length / terms.length;

/** Picks the first and last records, and those around the first few of each error: typically its cause and effect. */
function pickContextRecords({ records, templates }: MinedLog): Map<LogRecord, Omit<RowPick, 'row'>> {
  const firstErrors = new Set<LogRecord | undefined>(
    templates.flatMap(({ severity, records }) =>
      severity === 'error' ? records.slice(0, MAX_ERRORS_WITH_CONTEXT) : [],
    ),
  );
  const picks = new Map<LogRecord, Omit<RowPick, 'row'>>();
  for (const [index, record] of records.entries()) {
    if (index === 0 || index === records.length - 1)
      picks.set(record, { reason: 'first or last', weight: REQUIRED_WEIGHT });
    else if (!firstErrors.has(record) && (firstErrors.has(records[index - 1]) || firstErrors.has(records[index + 1])))
      picks.set(record, { reason: 'next to an error', weight: FAILURE_CONTEXT_WEIGHT });
  }
  return picks;
}

/** Picks the first record of a failure or a multi-line template, and the first error with each code, path or name. */
function pickExamples(template: LogTemplate): RowPick[] {
  const { columns, severity } = template;
  if (!isErrorOrWarning(severity) && !isMultiLine(template)) return [];
  const reason = severity ?? 'example';
  const variantPicks = (severity === 'error' ? columns : []).flatMap((column) => {
    const values = isSubjectColumn(column, template) ? [...new Set(column.cells)] : [];
    return (values.length <= MAX_FAILURE_VARIANTS ? values : []).map((value, rank) => ({
      row: column.cells.indexOf(value),
      reason,
      // Twenty copies of a trace would add little to the summary's list of values.
      weight: isMultiLine(template) ? ESSENTIAL_WEIGHT + decayWeight(FAILURE_CONTEXT_WEIGHT, rank, 4) : REQUIRED_WEIGHT,
    }));
  });
  return [{ row: 0, reason, weight: REQUIRED_WEIGHT }, ...variantPicks];
}

/** Picks extremes, change points, rare values and query matches. The summary covers what is merely typical. */
function pickNotableRecords(template: LogTemplate, terms: readonly string[]): RowPick[] {
  const { records, columns } = template;
  const profiles = columns.map((column) => profileColumn(column, terms));
  const incidentalColumns = new Set<unknown>(columns.filter(isIncidentalColumn));
  const measurementColumns = new Set<unknown>(columns.filter(isMeasurementColumn));
  const timeColumn = columns.find(({ kind }) => kind === 'time');
  const isSeries = records.length >= MIN_SERIES_RECORDS && !isMultiLine(template);
  return pickNotableRows(profiles, records.length, terms, { detectFailures: false }).flatMap((pick) => {
    const { column, reason, weight, isQueryMatch } = pick;
    if (isQueryMatch) return pick;
    if (incidentalColumns.has(column))
      return isSeries && column === timeColumn && reason === 'sequence gap' ? pick : [];
    if (weight < ESSENTIAL_WEIGHT) return reason === 'rare value' ? pick : [];
    if (ANOMALY.reasons.has(reason)) return { ...pick, weight: weight * ANOMALY.weightFactor };
    return isSeries || (reason === 'extreme' && measurementColumns.has(column)) ? pick : [];
  });
}
