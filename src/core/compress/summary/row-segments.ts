import type { OmissionRule } from '../omission.ts';
import type { CharRange, Segment } from '../types.ts';

/** A file with fewer similar records may be a fixture or a configuration that an edit must quote exactly. */
export const MIN_DATA_FILE_RECORDS = 50;

/** Returns the ranges of consecutive records, each extended to the next, so that together they cover the whole run. */
export const extendToNextRange = (ranges: readonly CharRange[]): CharRange[] =>
  ranges.map(([start, end], index) => [start, ranges[index + 1]?.[0] ?? end]);

/** Shows the ascending `keptRows` of `spans` in source order, with one omitted segment for each run of other rows. */
export function createRowSegments(
  spans: readonly CharRange[],
  keptRows: ReadonlyMap<number, string>,
  formatRow: (row: number) => string,
  omission: { unit: string; rule: OmissionRule },
): Segment[] {
  const segments: Segment[] = [];
  let nextRow = 0;
  for (const row of [...keptRows.keys(), spans.length]) {
    const scatteredSpans = extendToNextRange(spans.slice(nextRow, row));
    if (row > nextRow) segments.push({ type: 'gap', ...omission, count: row - nextRow, scatteredSpans });
    if (row < spans.length)
      segments.push({ type: 'shown', text: formatRow(row), span: spans[row], reason: keptRows.get(row) });
    nextRow = row + 1;
  }
  return segments;
}
