import { estimateTokens } from '../../tokens/estimate.ts';
import { sumBy } from '../../util/collections.ts';
import type { GroupSummary } from '../omission.ts';
import { MARKER_TOKENS } from '../segments.ts';
import { summarizeOmittedRows } from './claims.ts';
import { profileColumn } from './profile.ts';
import {
  extractRecordSearchTerms,
  mergePicksByRow,
  pickBoundaryRows,
  pickNotableRows,
  selectPicksByPriority,
} from './select.ts';
import { type ColumnarTable, REQUIRED_WEIGHT, type RecordSet } from './types.ts';

export interface SummaryOptions {
  /** May add rows and choose which columns are listed in full. It never causes an omission. */
  query: string;
  /** Target size of the kept rows. Failures, extremes, change points and rare values may exceed it. */
  tokenBudget: number;
  /** Returns the text that the model would read for `row`. */
  formatRow(row: number): string;
  /** Each run of omitted rows gets a marker, so a row that is about as short as one is not omitted alone. */
  hasMarkerPerRun?: boolean;
  /** Rows that the caller shows in any case, with the reason for each. */
  requiredRows?: ReadonlyMap<number, string>;
  /** Set to `false` if the caller decides which rows report a failure. */
  detectFailures?: boolean;
}

export interface RecordSummary {
  /** The rows to show, ascending, each with its reason: "outlier", "turn", "zero". */
  keptRows: Map<number, string>;
  /** What is true of all other rows. `undefined` if every row is kept. */
  group: GroupSummary | undefined;
}

/** Decides which of `records` must stay, and summarizes the rest. Time is linear in the number of cells. */
export function summarizeRecords(records: RecordSet, options: SummaryOptions): RecordSummary {
  const keptRows = selectRows({ rowCount: records.spans.length, columns: records.columns }, options);
  const omittedRows = [...records.spans.keys()].filter((row) => !keptRows.has(row));
  const terms = extractRecordSearchTerms(options.query);
  return { keptRows, group: summarizeOmittedRows(records, omittedRows, terms, options.tokenBudget) };
}

/** Returns the rows that must stay and those that fit in the budget, ascending, each with its reason. */
export function selectRows({ rowCount, columns }: ColumnarTable, options: SummaryOptions): Map<number, string> {
  const { query, tokenBudget, formatRow, requiredRows = [], detectFailures, hasMarkerPerRun } = options;
  const terms = extractRecordSearchTerms(query);
  const profiles = columns.map((column) => profileColumn(column, terms));
  const picks = mergePicksByRow([
    ...[...requiredRows].map(([row, reason]) => ({ row, reason, weight: REQUIRED_WEIGHT })),
    ...pickNotableRows(profiles, rowCount, terms, { detectFailures }),
    ...pickBoundaryRows(rowCount),
  ]);
  const rowOverhead = hasMarkerPerRun ? MARKER_TOKENS : 1;
  const tokensByRow = new Map(picks.map(({ row }) => [row, estimateTokens(formatRow(row)) + rowOverhead]));
  const keptPicks = selectPicksByPriority(picks, tokenBudget, (selectedPicks) =>
    sumBy(selectedPicks, ({ row }) => tokensByRow.get(row) ?? 0),
  );
  const keptRows = new Map<number, string>();
  for (const { row, reason } of keptPicks.sort((a, b) => a.row - b.row)) {
    const followsSingleGap = hasMarkerPerRun && keptRows.has(row - 2) && !keptRows.has(row - 1);
    if (followsSingleGap && estimateTokens(formatRow(row - 1)) <= 3 * MARKER_TOKENS) keptRows.set(row - 1, 'context');
    keptRows.set(row, reason);
  }
  return keptRows;
}
