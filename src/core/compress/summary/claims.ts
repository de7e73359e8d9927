import { estimateTokens } from '../../tokens/estimate.ts';
import { countByFrequency, exceedsDistinctCount } from '../../util/collections.ts';
import type { ColumnClaim, ColumnSummary, GroupSummary, ValueCount } from '../omission.ts';
import { describeColumn, type OrderedCells, parseOrderedCells, STATE_FIELD_LABEL } from './profile.ts';
import type { LocatedColumn, RecordSet } from './types.ts';

/** The shortest true claim about a column, and the listing of all its values that may replace it. */
interface ClaimChoice {
  summary: ColumnSummary;
  listing?: { counts: ValueCount[]; tokenCount: number; priority: number };
}

/** Listings of distinct values may take this ratio of the budget, and at least `minTokens`. */
const LISTING_BUDGET = { ratio: 0.9, minTokens: 400 };
const MAX_LISTED_VALUES = 200;
/** A number or date column with more distinct values gets a range, unless it contains identifiers. */
const MAX_LISTED_MEASUREMENTS = 6;
const MAX_LISTED_IDENTIFIERS = 60;
const MAX_FREQUENT_VALUES = 5;
const MAX_VALUE_CHARS = 120;
const COUNT_TOKENS = 2;
/** Links and hashes, whose listing is long and answers no question about the records. */
const OPAQUE_VALUE = /^\w+:\\?\/|[\da-f]{12}|^(?=.*\d)[\w+/=]{20,}$/;
const NAME_LABEL = /\b(name|title|subject|summary|key|path|user|host|address|ip)s?$/;

/**
 * Summarizes the ascending `omittedRows` of `records`. Columns list every distinct value while that fits in
 * `tokenBudget`; the others get a range, or their most frequent values.
 */
export function summarizeOmittedRows(
  { unit, spans, template, columns }: RecordSet,
  omittedRows: readonly number[],
  terms: readonly string[],
  tokenBudget: number,
): GroupSummary | undefined {
  if (omittedRows.length === 0) return undefined;
  const listingTokens = Math.max(tokenBudget * LISTING_BUDGET.ratio, LISTING_BUDGET.minTokens);
  const records = omittedRows.map((row) => spans[row] ?? ([0, 0] as const));
  return {
    unit,
    records,
    template,
    columns: summarizeColumns(columns, spans.length, omittedRows, terms, listingTokens),
  };
}

/** Makes a claim about the omitted cells of each of `columns`, with at most `listingTokens` for listing values. */
export function summarizeColumns(
  columns: readonly LocatedColumn[],
  rowCount: number,
  omittedRows: readonly number[],
  terms: readonly string[],
  listingTokens: number,
): ColumnSummary[] {
  const isOmitted = new Uint8Array(rowCount);
  for (const row of omittedRows) isOmitted[row] = 1;
  const choices = columns.flatMap((column) => chooseClaim(column, isOmitted, terms) ?? []);

  let remainingTokens = listingTokens;
  const listings = choices.flatMap(({ summary, listing }) => (listing ? { summary, ...listing } : []));
  for (const { summary, counts, tokenCount } of listings.sort(
    (a, b) => a.tokenCount / a.priority - b.tokenCount / b.priority,
  )) {
    if (tokenCount > remainingTokens) continue;
    remainingTokens -= tokenCount;
    summary.claim = { type: 'values', counts };
  }
  return choices.map(({ summary }) => summary);
}

function chooseClaim(column: LocatedColumn, isOmitted: Uint8Array, terms: readonly string[]): ClaimChoice | undefined {
  const { name, rows } = column;
  const offsetBuffer = new Int32Array(2 * rows.length);
  let offsetCount = 0;
  const cells = column.cells.filter((_, index) => {
    if (!isOmitted[rows[index] ?? 0]) return false;
    offsetBuffer[offsetCount++] = column.cellOffsets[2 * index] ?? 0;
    offsetBuffer[offsetCount++] = column.cellOffsets[2 * index + 1] ?? 0;
    return true;
  });
  if (cells.length === 0) return undefined;

  const { label, isQueried, isIdentifier } = describeColumn(name, terms);
  const orderedCells = exceedsDistinctCount(cells, 1) ? parseOrderedCells(cells, label) : undefined;
  const counts = orderedCells && exceedsDistinctCount(cells, MAX_LISTED_IDENTIFIERS) ? [] : countByFrequency(cells);
  const claim = orderedCells ? createRangeClaim(cells, orderedCells) : createFrequencyClaim(counts);
  const summary = { name, cellOffsets: offsetBuffer.subarray(0, offsetCount), claim };
  if (counts.length === 0 || counts.length > MAX_LISTED_VALUES) return { summary };

  const hasRepeats = counts.length * 2 <= cells.length;
  const isOpaque =
    !hasRepeats && !isQueried && (isSerialNumbering(counts) || counts.every(([value]) => OPAQUE_VALUE.test(value)));
  const maxOrderedCount = isIdentifier ? MAX_LISTED_IDENTIFIERS : MAX_LISTED_MEASUREMENTS;
  const maxValueCount = isOpaque ? MAX_FREQUENT_VALUES : orderedCells ? maxOrderedCount : MAX_LISTED_VALUES;
  if (counts.length > maxValueCount || counts.some(([value]) => value.length > MAX_VALUE_CHARS)) return { summary };
  const tokenCount =
    estimateTokens(counts.map(([value]) => value).join(', ')) + (hasRepeats ? counts.length * COUNT_TOKENS : 0);
  const priority = (isQueried ? 4 : 1) * (NAME_LABEL.test(label) || STATE_FIELD_LABEL.test(label) ? 4 : 1);
  return { summary, listing: { counts, tokenCount, priority } };
}

/** Whether there are many values that occur once and differ only in a number, like `/orders/17` and `/orders/18`. */
export const isSerialNumbering = (counts: readonly ValueCount[]): boolean =>
  counts.length > MAX_LISTED_IDENTIFIERS &&
  counts.every(([, count]) => count === 1) &&
  new Set(counts.map(([value]) => value.replace(/\d+/, ''))).size === 1;

function createRangeClaim(cells: readonly string[], { scale, values, unreadableCount }: OrderedCells): ColumnClaim {
  const findExtremeCell = (direction: number): string => {
    let best = values.findIndex((value) => !Number.isNaN(value));
    for (let index = best + 1; index < values.length; index++) {
      const difference = direction * ((values[index] ?? 0) - (values[best] ?? 0));
      // Integers beyond 2^53 that round to the same number have the same length, so their text decides.
      const isTie = difference === 0 && (values[index] ?? 0) > Number.MAX_SAFE_INTEGER;
      if (difference > 0 || (isTie && (cells[index] ?? '') > (cells[best] ?? '') === direction > 0)) best = index;
    }
    return cells[best] ?? '';
  };
  return { type: 'range', scale, min: findExtremeCell(-1), max: findExtremeCell(1), unreadableCount };
}

/** Names only values that are more frequent than every value that it does not name. */
function createFrequencyClaim(counts: readonly ValueCount[]): ColumnClaim {
  const longValueIndex = counts
    .slice(0, MAX_FREQUENT_VALUES)
    .findIndex(([value]) => value.length > MAX_VALUE_CHARS / 2);
  const limit = longValueIndex === -1 ? Math.min(MAX_FREQUENT_VALUES, counts.length - 1) : longValueIndex;
  const cutoffCount = counts[limit]?.[1] ?? 0;
  return {
    type: 'frequent',
    distinctCount: counts.length,
    counts: counts.slice(0, limit).filter(([, count]) => count > cutoffCount),
  };
}
