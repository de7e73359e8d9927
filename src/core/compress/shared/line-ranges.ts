import type { Lines } from '../../text/lines.ts';
import { stripCarriageReturn } from '../../text/lines.ts';
import { createTextSegment } from '../segments.ts';
import type { Segment } from '../types.ts';

/** Line indexes from `from` (inclusive) to `to` (exclusive). */
export interface LineRange {
  from: number;
  to: number;
}

export interface LineRewrite extends LineRange {
  segments: Segment[];
}

/** Returns the segments of `rewrites` in line order. The other lines of `range` are unchanged, and get `reason`. */
export function applyRewrites(
  lines: Lines,
  rewrites: readonly LineRewrite[],
  range: LineRange = { from: 0, to: lines.length },
  reason?: string,
): Segment[] {
  const segments: Segment[] = [];
  let nextLine = range.from;
  for (const rewrite of rewrites.toSorted((a, b) => a.from - b.from)) {
    if (rewrite.from > nextLine) segments.push(createTextSegment(lines, nextLine, rewrite.from, reason));
    for (const segment of rewrite.segments) segments.push(segment);
    nextLine = rewrite.to;
  }
  if (nextLine < range.to) segments.push(createTextSegment(lines, nextLine, range.to, reason));
  return segments;
}

/** Returns the `ranges` that overlap no claimed line or earlier range, and marks their lines in `claimedLines`. */
export function claimDisjointRanges<Range extends LineRange>(
  ranges: readonly Range[],
  claimedLines: Uint8Array,
): Range[] {
  return ranges.filter(({ from, to }) => {
    if (claimedLines.subarray(from, to).includes(1)) return false;
    claimedLines.fill(1, from, to);
    return true;
  });
}

/** Returns the fraction of `lines` that `ranges` cover, from 0 to 1. */
export const computeLineCoverage = (ranges: readonly LineRange[], lines: Lines): number =>
  ranges.reduce((sum, { from, to }) => sum + to - from, 0) / lines.length;

/** Splits a range wherever `getKey` returns a different value than for the previous index. */
export function splitRangeByKey<Key>(
  { from, to }: LineRange,
  getKey: (index: number) => Key,
): (LineRange & { key: Key })[] {
  const ranges: (LineRange & { key: Key })[] = [];
  for (let index = from; index < to; index++) {
    const key = getKey(index);
    const last = ranges.at(-1);
    if (last && last.key === key) last.to++;
    else ranges.push({ from: index, to: index + 1, key });
  }
  return ranges;
}

export interface ParsedLineRun<Row> extends LineRange {
  rows: Row[];
}

/** Finds each run of at least `minLineCount` adjacent lines for which `parseLine` returns a value. */
export function findLineRuns<Row>(
  lines: Lines,
  minLineCount: number,
  parseLine: (line: string) => Row | undefined,
): ParsedLineRun<Row>[] {
  const runs: ParsedLineRun<Row>[] = [];
  let rows: Row[] = [];
  for (let index = 0; index <= lines.length; index++) {
    const line = lines.all[index];
    const row = line === undefined ? undefined : parseLine(stripCarriageReturn(line));
    if (row !== undefined) {
      rows.push(row);
      continue;
    }
    if (rows.length >= minLineCount) runs.push({ from: index - rows.length, to: index, rows });
    if (rows.length > 0) rows = [];
  }
  return runs;
}
