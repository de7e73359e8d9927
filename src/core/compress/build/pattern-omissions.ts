import type { Lines } from '../../text/lines.ts';
import { sumBy } from '../../util/collections.ts';
import type { LineRange, LineRewrite } from '../shared/line-ranges.ts';
import type { OmittedSegment } from '../types.ts';
import type { LineRole, LineRoles } from './known-patterns.ts';
import type { BuildOutputLine } from './normalize-lines.ts';

const DESCRIPTIONS: Record<LineRole, string> = {
  passed: 'passing tests',
  cached: 'successes reused from cache',
  progress: 'progress',
};
/** Approximate length of an omission marker. */
const MIN_OMITTED_CHARS = 100;
/** Shorter ranges share one marker if there are more than `MAX_SHORT_RANGE_MARKERS` of them. */
const MIN_LONG_RANGE_CHARS = 600;
const MAX_SHORT_RANGE_MARKERS = 3;

interface DescribedRange extends LineRange {
  description: string;
  charCount: number;
}

/** Replaces the lines that have a role, and the empty lines after them, with omissions that state those roles. */
export function createPatternOmissions(
  lines: Lines,
  rows: readonly BuildOutputLine[],
  roles: LineRoles,
  patterns: readonly RegExp[],
  claimedLines: Uint8Array,
): LineRewrite[] {
  const isFreeEmptyLine = (index: number) =>
    rows[index]?.text === '' && !rows[index].isTruncated && !claimedLines[index];
  const createOmission = (ranges: readonly DescribedRange[], description: string): OmittedSegment => {
    const spans = ranges.map(({ from, to }) => lines.getRange(from, to));
    return {
      type: 'gap',
      rule: { name: 'pattern', patterns, description },
      count: sumBy(ranges, ({ from, to }) => to - from),
      unit: 'line',
      ...(spans.length > 1 ? { scatteredSpans: spans } : { span: spans[0] }),
    };
  };
  const rangesByMarker = Map.groupBy(findDescribedRanges(lines, roles, isFreeEmptyLine), (range) =>
    range.charCount < MIN_LONG_RANGE_CHARS ? range.description : range,
  );
  return [...rangesByMarker.values()].flatMap((ranges): LineRewrite[] => {
    if (ranges.length <= MAX_SHORT_RANGE_MARKERS)
      return ranges
        .filter(({ charCount }) => charCount >= MIN_OMITTED_CHARS)
        .map((range) => ({ ...range, segments: [createOmission([range], range.description)] }));
    if (sumBy(ranges, ({ charCount }) => charCount) < MIN_OMITTED_CHARS) return [];
    return ranges.map((range, index) => ({
      ...range,
      segments: index === 0 ? [createOmission(ranges, `${range.description}, here and between the lines below`)] : [],
    }));
  });
}

function findDescribedRanges(
  lines: Lines,
  roles: LineRoles,
  isFreeEmptyLine: (index: number) => boolean,
): DescribedRange[] {
  const ranges: DescribedRange[] = [];
  for (let from = 0, to = 1; from < lines.length; from = to++) {
    if (!roles[from]) continue;
    while (roles[to] || isFreeEmptyLine(to)) to++;
    const rangeRoles = new Set(roles.slice(from, to));
    const description = Object.entries(DESCRIPTIONS)
      .flatMap(([role, text]) => (rangeRoles.has(role as LineRole) ? text : []))
      .join(' and ');
    ranges.push({ from, to, description, charCount: lines.slice(from, to).length });
  }
  return ranges;
}
