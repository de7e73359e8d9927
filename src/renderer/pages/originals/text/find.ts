import type { CharRange } from '../../../../main/api/index.ts';

/** Matches `term` in any letter case, and across the whitespace that formatting adds to JSON. */
export function createFindPattern(term: string): RegExp | undefined {
  if (!term) return undefined;
  const parts = term.split(/(?<=[{[,:])(?!\s|$)|(?<=\S)(?=[}\]])/);
  return new RegExp(parts.map((part) => RegExp.escape(part)).join(term.includes('"') ? '\\s*' : ''), 'gi');
}

export const findMatchRanges = (text: string, pattern: RegExp | undefined): CharRange[] =>
  pattern ? Array.from(text.matchAll(pattern), ({ index, 0: { length } }) => [index, index + length]) : [];

/** Returns the indexes of the `lines` of `text` in which a match starts, in ascending order. */
export function findMatchingLines(text: string, lines: readonly { end: number }[], pattern: RegExp): number[] {
  const scanner = new RegExp(pattern);
  const lineIndexes: number[] = [];
  let lineIndex = 0;
  for (let match = scanner.exec(text); match; match = scanner.exec(text)) {
    while ((lines[lineIndex]?.end ?? Infinity) <= match.index) lineIndex++;
    const line = lines[lineIndex];
    if (!line) break;
    lineIndexes.push(lineIndex++);
    scanner.lastIndex = Math.max(scanner.lastIndex, line.end);
  }
  return lineIndexes;
}
