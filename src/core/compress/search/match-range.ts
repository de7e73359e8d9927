import { alignToCodePoint } from '../../text/lines.ts';
import type { CharRange } from '../types.ts';

/** Returns the range of the search pattern in `text`, or `undefined` if it is not found. */
export type MatchFinder = (text: string) => CharRange | undefined;

const MAX_ALTERNATIVES = 64;
const MAX_PATTERN_CHARS = 2000;
const CLASS_OR_QUANTIFIER = /\\[a-zA-Z]|\[[^\]]{0,80}\]|\{[\d,]{1,9}\}|.[?*]/g;
const LITERAL = /[\p{L}\p{N}_][\p{L}\p{N}_ -]*[\p{L}\p{N}_]/gu;

/** Omitting fewer characters saves no more than the marker costs. */
const MIN_OMITTED_CHARS = 80;
const MAX_IDENTIFIER_CHARS = 40;

/**
 * Creates a finder for the longest literal of each alternative in `pattern`, or `undefined` if there is none. `pattern`
 * itself is never executed: its dialect is unknown, and it could backtrack catastrophically.
 */
export function createMatchFinder(pattern = ''): MatchFinder | undefined {
  const literals = pattern
    .slice(0, MAX_PATTERN_CHARS)
    .split('|', MAX_ALTERNATIVES)
    .flatMap(
      (alternative) => sortLongestFirst(alternative.replace(CLASS_OR_QUANTIFIER, '.').match(LITERAL) ?? [])[0] ?? [],
    );
  if (literals.length === 0) return undefined;
  const expression = new RegExp(sortLongestFirst(literals).join('|'), 'i');
  return (text) => {
    const match = expression.exec(text);
    return match ? [match.index, match.index + match[0].length] : undefined;
  };
}

const sortLongestFirst = (words: string[]): string[] => words.sort((a, b) => b.length - a.length);

/** Returns the range of `text` to show: all of it, or about `width` characters around the match. */
export function computeExcerptRange(text: string, width: number, findMatch: MatchFinder | undefined): CharRange {
  if (text.length < width + MIN_OMITTED_CHARS) return [0, text.length];
  const [matchStart] = findMatch?.(text) ?? [0];
  const preferredStart = Math.min(matchStart - Math.floor(width / 3), text.length - width);
  const start = preferredStart < MIN_OMITTED_CHARS ? 0 : preferredStart;
  const end = Math.max(preferredStart, 0) + width;
  return [
    findWordBoundary(text, start),
    text.length - end < MIN_OMITTED_CHARS ? text.length : findWordBoundary(text, end),
  ];
}

/** Moves `offset` back to the start of its word, because a partial identifier reads as a different identifier. */
function findWordBoundary(text: string, offset: number): number {
  const precedingText = text.slice(Math.max(0, offset - MAX_IDENTIFIER_CHARS), offset);
  const partialWordLength = precedingText.length - precedingText.search(/\w*$/);
  return alignToCodePoint(text, partialWordLength < precedingText.length ? offset - partialWordLength : offset);
}
