type Range = readonly [start: number, end: number];

/** Returns the union of `ranges` in ascending order. Ranges at most `maxDistance` characters apart are joined. */
export function mergeRanges(ranges: readonly Range[], maxDistance = 0): Range[] {
  const merged: [start: number, end: number][] = [];
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1] + maxDistance) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** Returns the ranges of an item that has one `span`, several `scatteredSpans`, or neither. */
export const getSpans = (item: { span?: Range; scatteredSpans?: readonly Range[] }): readonly Range[] =>
  item.scatteredSpans ?? (item.span ? [item.span] : []);
