import { extractSearchTerms } from '../../text/bm25.ts';
import { sampleIndexes } from '../shared/sampling.ts';
import { pickFailures, pickWarnings } from './failure-signals.ts';
import { pickDurationOutliers, pickExceptionalNumbers, pickOutliers, pickUnexplainedZeros } from './numeric-signals.ts';
import type { ColumnProfile } from './profile.ts';
import { pickQueryMatches, pickRareFields, pickRareShapes, pickRareValues } from './text-signals.ts';
import { pickChangePoints, pickValueChanges } from './trend-signals.ts';
import { ESSENTIAL_WEIGHT, MIN_ROWS_FOR_ANOMALIES, REQUIRED_WEIGHT, type RowPick } from './types.ts';

const SAMPLE_ROW_COUNT = 10;
const SAMPLE_WEIGHT = 2;
const NEIGHBOR_WEIGHT = 4;
/** The ratio of the budget that remains for query matches and anomalies, regardless of how many rows precede them. */
const RESERVED_BUDGET_RATIO = 0.7;
/** Samples and lesser extremes rank below this, and get no part of the reserved budget. */
const MIN_RESERVED_WEIGHT = 4.5;
const MIN_RECORD_TOKENS = 5;
const MAX_QUERY_TERMS = 40;
/** Multiplies the weight of anomalies in a column that the query names. */
const QUERIED_COLUMN_FACTOR = 2;
const ANOMALY_PICKERS = [
  pickRareValues,
  pickRareShapes,
  pickRareFields,
  pickOutliers,
  pickExceptionalNumbers,
  pickChangePoints,
  pickValueChanges,
];
/** Essential rows may take this multiple of the budget, and at least `minTokens`. */
const ESSENTIAL_BUDGET = { multiple: 1.2, minTokens: 800 };

/** Data within this multiple of the token budget keeps every record, because the next call may need any of its ids. */
export const MAX_LOSSLESS_BUDGET_MULTIPLE = 2.5;

export const extractRecordSearchTerms = (query: string): string[] =>
  extractSearchTerms(query).slice(0, MAX_QUERY_TERMS);

/** Picks rows by their values: failures, warnings, query matches and anomalies. A row may be picked more than once. */
export function pickNotableRows(
  profiles: readonly ColumnProfile[],
  rowCount: number,
  terms: readonly string[],
  { listName = '', detectFailures = true } = {},
): RowPick[] {
  const anomalyPicks = (rowCount < MIN_ROWS_FOR_ANOMALIES ? [] : profiles).flatMap((profile) => {
    const picks = ANOMALY_PICKERS.flatMap((pickRows) => pickRows(profile, rowCount));
    return profile.isQueried ? picks.map((pick) => ({ ...pick, weight: pick.weight * QUERIED_COLUMN_FACTOR })) : picks;
  });
  return [
    ...(detectFailures ? pickFailures(profiles, rowCount, listName) : []),
    ...profiles.flatMap((profile) => pickWarnings(profile, rowCount)),
    ...pickQueryMatches(profiles, rowCount, terms),
    ...pickDurationOutliers(profiles),
    ...pickUnexplainedZeros(profiles, rowCount),
    ...anomalyPicks,
  ];
}

/** Picks the first and last rows, their neighbors, and an evenly spaced sample. */
export function pickBoundaryRows(rowCount: number, boundaryWeight = REQUIRED_WEIGHT): RowPick[] {
  const createPicks = (rows: number[], reason: string, weight: number) =>
    rows.filter((row) => row >= 0 && row < rowCount).map((row) => ({ row, reason, weight }));
  return [
    ...createPicks([0], 'first', boundaryWeight),
    ...createPicks([1, 2], 'first', NEIGHBOR_WEIGHT),
    ...createPicks([rowCount - 2], 'last', NEIGHBOR_WEIGHT),
    ...createPicks([rowCount - 1], 'last', boundaryWeight),
    ...createPicks(sampleIndexes(rowCount, SAMPLE_ROW_COUNT), 'sample', SAMPLE_WEIGHT),
  ];
}

/** Merges the picks of each row into its highest-weighted one. The others add a diminishing part of their weight. */
export function mergePicksByRow(picks: readonly RowPick[]): RowPick[] {
  const picksByRow = new Map<number, RowPick & { reasons: number }>();
  for (const pick of picks.toSorted((a, b) => b.weight - a.weight)) {
    const existing = picksByRow.get(pick.row);
    if (existing) {
      existing.weight += Math.min(pick.weight, existing.weight) / 2 ** ++existing.reasons;
      if (pick.isQueryMatch && existing.weight < REQUIRED_WEIGHT)
        Object.assign(existing, { reason: pick.reason, isQueryMatch: true });
    } else picksByRow.set(pick.row, { ...pick, reasons: 1 });
  }
  return [...picksByRow.values()];
}

/**
 * Returns the required picks, the essential ones up to `ESSENTIAL_BUDGET`, and the highest-weighted others that fit in
 * `budget` according to `countTokens`.
 */
export function selectPicksByPriority<P extends RowPick>(
  picks: readonly P[],
  budget: number,
  countTokens: (picks: P[]) => number,
): P[] {
  let rankedPicks = picks.filter(({ weight }) => weight >= 1).sort((a, b) => b.weight - a.weight);
  const countPicks = (minWeight: number) => rankedPicks.findLastIndex(({ weight }) => weight >= minWeight) + 1;
  let keptCount = countPicks(REQUIRED_WEIGHT);

  /** Adds picks of at least `minWeight` while the total is within `totalTokens`, or the addition within `addedTokens`. */
  function addPicks(minWeight: number, totalTokens: number, addedTokens: number): void {
    const tokenLimit = Math.max(totalTokens, countTokens(rankedPicks.slice(0, keptCount)) + addedTokens);
    let upperBound = Math.min(countPicks(minWeight), keptCount + Math.ceil(tokenLimit / MIN_RECORD_TOKENS)) + 1;
    while (upperBound - keptCount > 1) {
      // Counting tokens for many picks is slow, so an exponential search precedes the binary search.
      const count = Math.min((keptCount + upperBound) >> 1, keptCount * 2 + 16);
      if (countTokens(rankedPicks.slice(0, count)) <= tokenLimit) keptCount = count;
      else upperBound = count;
    }
  }

  addPicks(ESSENTIAL_WEIGHT, 0, Math.max(budget * ESSENTIAL_BUDGET.multiple, ESSENTIAL_BUDGET.minTokens));
  // Essential picks that did not fit must not displace the query matches, which rank below them.
  rankedPicks = rankedPicks.filter(
    ({ weight, isQueryMatch }, index) => index < keptCount || weight < ESSENTIAL_WEIGHT || isQueryMatch,
  );
  addPicks(MIN_RESERVED_WEIGHT, budget, budget * RESERVED_BUDGET_RATIO);
  addPicks(1, budget, 0);
  return rankedPicks.slice(0, keptCount);
}
