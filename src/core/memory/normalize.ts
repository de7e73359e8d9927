import { hashText } from '../util/hash.ts';

const ARTICLES = new Set(['a', 'an', 'the']);
/** Words that must be identical in two paraphrases: numbers, names, symbols and negations. */
const SIGNIFICANT_WORD = /[^\p{Ll}]|^(not?|never|none|cannot|without|avoid|only)$/u;

const splitWords = (content: string): string[] =>
  content
    .normalize('NFKC')
    .split(/\s+/)
    .map((word) => word.replace(/[.,;!。]$/, ''));

/** Lowercases the first letter, and drops articles and trailing punctuation. Other capitals may belong to names. */
const normalizeWords = (content: string): string[] =>
  splitWords(content.replace(/^\p{Lu}(?=\p{Ll}*\s)/u, (capital) => capital.toLowerCase())).filter(
    (word, index) => word && !(ARTICLES.has(word) && (index === 0 || word !== 'a')),
  );

/** Hashes `content`, ignoring case, articles, whitespace and trailing punctuation. */
export const hashNormalizedContent = (content: string): string =>
  hashText(normalizeWords(content).join(' ').toLowerCase(), 20);

/** Distinguishes texts with nearly identical embeddings, such as "port 80" and "port 81", or "do" and "do not". */
export function haveSameSignificantWords(a: string, b: string): boolean {
  const getSignificantWords = (content: string) =>
    normalizeWords(content).filter((word) => SIGNIFICANT_WORD.test(word));
  return getSignificantWords(a).join(' ') === getSignificantWords(b).join(' ');
}
