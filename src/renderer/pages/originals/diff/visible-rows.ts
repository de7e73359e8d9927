import { findMatchingLines } from '../text/find.ts';
import type { AlignedRow, Comparison } from './comparison.ts';

export type LineRange = readonly [from: number, to: number];

/** A row on screen. It is a fold if it stands for more than one line of the original. */
export type VisibleRow = AlignedRow;

/** A row in which the search term occurs, on either side or on both. */
export interface RowMatch {
  lineIndex?: number;
  sentIndex?: number;
}

export interface ComparisonMatches {
  rows: RowMatch[];
  /** The matching lines of each side, in ascending order. */
  lineIndexes: number[];
  sentIndexes: number[];
}

/** Fewer lines are easier to read than to expand. */
const MIN_FOLDED_LINES = 3;

export const isFold = ({ from, to }: VisibleRow): boolean => to - from > 1;

/** Splits each run into the lines in `expandedRanges` and folds of the others. Its marker stays beside its first row. */
export function listVisibleRows({ rows, original }: Comparison, expandedRanges: readonly LineRange[]): VisibleRow[] {
  const isExpanded = new Uint8Array(original.lines.length);
  for (const [from, to] of expandedRanges) isExpanded.fill(1, Math.max(0, from), to);
  const visibleRows: VisibleRow[] = [];
  for (const row of rows) {
    if (!isFold(row)) {
      visibleRows.push(row);
      continue;
    }
    for (let from = row.from, to = from; from < row.to; from = to) {
      while (to < row.to && !isExpanded[to]) to++;
      if (to - from < MIN_FOLDED_LINES) to = from + 1;
      visibleRows.push({ from, to, sentIndex: from === row.from ? row.sentIndex : undefined });
    }
  }
  return visibleRows;
}

/** Finds the matches of `pattern` on both sides, also in folded lines. */
export function findComparisonMatches({ original, sent, rows }: Comparison, pattern?: RegExp): ComparisonMatches {
  if (!pattern) return { rows: [], lineIndexes: [], sentIndexes: [] };
  const lineIndexes = findMatchingLines(original.text, original.lines, pattern);
  const sentIndexes = findMatchingLines(sent.text, sent.lines, pattern);
  const matches: RowMatch[] = [];
  let [nextLine, nextSent] = [0, 0];
  for (const { from, to, sentIndex } of rows) {
    if (sentIndex !== undefined && sentIndexes[nextSent] === sentIndex) {
      nextSent++;
      const isOnBothSides = to > from && lineIndexes[nextLine] === from;
      matches.push({ sentIndex, lineIndex: isOnBothSides ? lineIndexes[nextLine++] : undefined });
    }
    while ((lineIndexes[nextLine] ?? to) < to) matches.push({ lineIndex: lineIndexes[nextLine++] });
  }
  return { rows: matches, lineIndexes, sentIndexes };
}

export const containsMatch = ({ from, to, sentIndex }: VisibleRow, match: RowMatch): boolean =>
  match.lineIndex === undefined ? sentIndex === match.sentIndex : from <= match.lineIndex && match.lineIndex < to;

/** A number that identifies `row` while folds change, so that its measured height stays valid. */
export function getRowKey(row: VisibleRow): number {
  if (row.from === row.to) return -1 - (row.sentIndex ?? 0);
  return 2 * row.from + Number(isFold(row));
}
