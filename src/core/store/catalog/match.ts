import { alignToCodePoint } from '../../text/lines.ts';
import type { Original } from '../types.ts';
import type { SearchExcerpt } from './types.ts';

const EXCERPT_PREFIX_CHARS = 24;
const EXCERPT_SUFFIX_CHARS = 80;

/** Splits `query` into words and quoted phrases. No other character is special. */
export const parseSearchTerms = (query: string): string[] =>
  [...query.matchAll(/"([^"]+)"(?!\S)|\S+/g)].map(([word, phrase]) => phrase ?? word);

export const buildSearchableText = (original?: Original): string =>
  original ? `${original.hash}\n${original.label}\n${original.text}` : '';

export const createTermPattern = (term: string): RegExp => new RegExp(RegExp.escape(term), 'iu');

/** Returns the first match of `pattern` with context from its line, or `undefined` if there is none. */
export function extractExcerpt(text: string, pattern: RegExp): SearchExcerpt | undefined {
  const match = pattern.exec(text);
  if (!match) return undefined;
  const end = match.index + match[0].length;
  const prefix = text.slice(alignToCodePoint(text, Math.max(0, match.index - EXCERPT_PREFIX_CHARS)), match.index);
  const suffix = text.slice(end, alignToCodePoint(text, end + EXCERPT_SUFFIX_CHARS));
  return { lead: prefix.slice(prefix.lastIndexOf('\n') + 1), match: match[0], trail: suffix.split('\n', 1)[0] ?? '' };
}
