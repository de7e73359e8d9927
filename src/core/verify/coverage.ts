import type { CharRange, Segment } from '../compress/types.ts';
import { decodeEscapes } from '../text/escapes.ts';
import { getSpans, mergeRanges } from '../text/ranges.ts';
import { quoteRange, Rejection } from './rejection.ts';
import type { VisibleText } from './visible-text.ts';

/** How the output accounts for a character. Where segments overlap, the later state in this list applies. */
export const Coverage = { none: 0, reencoded: 1, equivalent: 2, exact: 3, omitted: 4 } as const;

const CONTENT_CHARACTER = /[\p{L}\p{N}]/u;

/**
 * Returns the `Coverage` of each character of `text`. `decodedRanges` were verified as embedded text.
 * Rejects a span outside `text`, and an omitted range that is also shown or is counted twice.
 */
export function computeCoverage(
  text: string,
  segments: readonly Segment[],
  decodedRanges: readonly CharRange[],
): Uint8Array {
  const coverage = new Uint8Array(text.length);
  const fillRanges = (ranges: readonly CharRange[], state: number) => {
    for (const [start, end] of mergeRanges(ranges)) coverage.fill(state, start, end);
  };
  const invalidSpan = segments
    .flatMap(getSpans)
    .find(([start, end]) => !(start >= 0 && start <= end && end <= text.length));
  if (invalidSpan) throw new Rejection('coverage', `Span ${invalidSpan} is outside the ${text.length} characters.`);

  const visibleSegments = segments.filter((segment) => segment.type !== 'gap');
  fillRanges(visibleSegments.flatMap(getSpans), Coverage.reencoded);
  fillRanges(decodedRanges, Coverage.equivalent);
  fillRanges(
    visibleSegments.flatMap((segment) => findImpliedRanges(text, segment)),
    Coverage.equivalent,
  );
  fillRanges(visibleSegments.filter((segment) => isExactSlice(text, segment)).flatMap(getSpans), Coverage.exact);
  for (const range of segments.flatMap((segment) => (segment.type === 'gap' ? getSpans(segment) : []))) {
    for (let offset = range[0]; offset < range[1]; offset++) {
      if ((coverage[offset] as number) >= Coverage.exact && text.charCodeAt(offset) > 0x20)
        throw new Rejection('coverage', `Omitted ${quoteRange(text, range)} is also shown, or is counted twice.`);
      coverage[offset] = Coverage.omitted;
    }
  }
  return coverage;
}

const isExactSlice = (text: string, segment: Segment): boolean =>
  segment.type === 'shown' &&
  segment.span !== undefined &&
  segment.span[1] - segment.span[0] === segment.text.length &&
  text.startsWith(segment.text, segment.span[0]);

/** Returns the copies that a repeat note stands for, or the format syntax that an encoding implies. */
function findImpliedRanges(text: string, segment: Segment): readonly CharRange[] {
  if (segment.type === 'note' && segment.repeat) return getSpans(segment);
  const { syntax } = segment;
  if (!syntax) return [];
  return getSpans(segment).flatMap(([start, end]) =>
    Array.from(
      text.slice(start, end).matchAll(syntax),
      ({ index, 0: match }): CharRange => [start + index, start + index + match.length],
    ),
  );
}

/** Rejects content that no segment stands for, and a re-encoding that lost a word or a number. */
export function verifyCoverage(text: string, coverage: Uint8Array, visibleText: VisibleText): void {
  for (let start = 0, end = 0; start < text.length; start = end) {
    const state = coverage[start] as number;
    end = findRunEnd(coverage, start);
    if (state > Coverage.reencoded) continue;
    const slice = text.slice(start, end);
    if (!CONTENT_CHARACTER.test(slice)) continue;
    if (state === Coverage.none)
      throw new Rejection('coverage', `No segment stands for ${quoteRange(text, [start, end])}.`);
    const missingWord = findLostWord(slice, visibleText) && findLostWordBetweenTags(text, [start, end], visibleText);
    if (missingWord)
      throw new Rejection('coverage', `"${missingWord}" of ${quoteRange(text, [start, end])} is not shown.`);
  }
}

function findRunEnd(coverage: Uint8Array, start: number): number {
  const state = coverage[start];
  let end = start;
  while (end < coverage.length && coverage[end] === state) end++;
  return end;
}

/** Like `findLostWord`, but a word that omitted markup cuts off may be visible as part of a longer one. */
function findLostWordBetweenTags(text: string, [start, end]: CharRange, visibleText: VisibleText): string | undefined {
  const slice = text.slice(start, end);
  const head = /[>;]/.test(text.charAt(start - 1)) ? (/^[\p{L}\p{N}]+/u.exec(slice)?.[0] ?? '') : '';
  const rest = slice.slice(head.length);
  const tail = /[<&]/.test(text.charAt(end)) ? (/(?<![\p{L}\p{N}])[\p{L}\p{N}]+$/u.exec(rest)?.[0] ?? '') : '';
  const lostFragment = [head, tail].find((fragment) => !visibleText.containsFragment(fragment));
  return lostFragment ?? findLostWord(rest.slice(0, rest.length - tail.length), visibleText);
}

/** Returns a word of `slice` that is not visible, whether its backslashes are literal or are escapes. */
export function findLostWord(slice: string, visibleText: VisibleText): string | undefined {
  let missingWord = visibleText.findMissingWord(slice);
  // A string of JSON within JSON is escaped twice.
  for (let depth = 0, decoded = slice; missingWord && depth < 2 && decoded.includes('\\'); depth++) {
    decoded = decodeEscapes(decoded);
    missingWord = visibleText.findMissingWord(decoded);
  }
  return missingWord;
}
