import { stripVTControlCharacters } from 'node:util';
import type { PatternRule } from '../compress/omission.ts';
import type { CharRange, ContentKind } from '../compress/types.ts';
import { quoteRange, Rejection } from './rejection.ts';
import { reportsFailure, reportsIncompleteRun, reportsOutcomes } from './vocabulary.ts';

const anchoredPatterns = new WeakMap<RegExp, RegExp>();

function matchesFully(text: string, pattern: RegExp): boolean {
  let anchoredPattern = anchoredPatterns.get(pattern);
  if (!anchoredPattern) {
    anchoredPattern = new RegExp(`^(?:${pattern.source})$`, pattern.flags.replace(/[gmy]/g, ''));
    anchoredPatterns.set(pattern, anchoredPattern);
  }
  return anchoredPattern.test(text);
}

/** Checks that each non-blank line in `range` fully matches a pattern, and reports nothing but success or progress. */
export function verifyPatternRange(text: string, range: CharRange, { patterns }: PatternRule, kind: ContentKind): void {
  const omittedText = text.slice(...range);
  // Markup may span lines, which its pattern declares with the `s` flag.
  if (!reportsOutcomes(kind) && patterns.some((pattern) => pattern.dotAll && matchesFully(omittedText, pattern)))
    return;
  for (const rawLine of omittedText.split('\n')) {
    const line = stripVTControlCharacters(rawLine).replace(/\r$/, '');
    if (line.trim() === '') continue;
    const reject = (problem: string) =>
      new Rejection('pattern', `Omitted ${quoteRange(line, [0, line.length])} ${problem}.`);
    if (!patterns.some((pattern) => matchesFully(line, pattern) || matchesFully(line.trim(), pattern)))
      throw reject('matches no pattern of its rule');
    if (reportsOutcomes(kind) && (reportsFailure(line) || reportsIncompleteRun(line)))
      throw reject('is not success or progress');
  }
}
