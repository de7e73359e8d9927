import { splitWords } from './word-list.ts';

const K1 = 1.2;
const B = 0.75;

/** Scripts written without spaces, which are matched by overlapping pairs of characters. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}ー';
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
/** Words joined as in an address, a version or an identifier. A compound is rarer than its words, so it scores higher. */
const COMPOUND = /[\p{L}\p{N}]+(?:[._:/-]+[\p{L}\p{N}]+)*/gu;
const STEM_SUFFIX = /(?<=\p{L}{4})(ing|ed|es|s)$/u;
const STOP_WORDS = new Set(
  splitWords(`
    a about all an and any are as at be by can did do does for from has have how i if in is it its me my of on or our
    so that the their them there these they this those to was we were what when where which who why will with you`),
);

/** Returns the distinct search terms of `query`, in lower case. */
export function extractSearchTerms(query: string, stem = (word: string) => word.replace(STEM_SUFFIX, '')): string[] {
  const text = query.toLowerCase();
  const spaced = text.replace(UNSPACED_RUN, ' ');
  const words = (spaced.match(WORD) ?? []).filter((word) => !STOP_WORDS.has(word));
  const compounds = (spaced.match(COMPOUND) ?? []).filter((word) => /[._:/-]/.test(word));
  const pairs = (text.match(UNSPACED_RUN) ?? []).flatMap((run) => {
    const characters = [...run];
    return characters.length === 1 ? run : characters.slice(1).map((second, index) => characters[index] + second);
  });
  return [...new Set([...compounds, ...words.map(stem), ...pairs])];
}

/**
 * Each document's BM25 score for the terms, 0 where none occurs.
 * Documents are searched for the terms rather than split into words, which is many times faster.
 */
export function computeBm25Scores(documents: readonly string[], terms: readonly string[]): Float64Array {
  const scores = new Float64Array(documents.length);
  if (terms.length === 0 || documents.length === 0) return scores;
  const { text, starts } = concatenateDocuments(documents);
  const meanLength = (text.length + 2 - documents.length) / documents.length;
  for (const term of terms) {
    const frequencies = new Map<number, number>();
    let index = 0;
    for (const offset of findTermOffsets(term, text)) {
      while ((starts[index + 1] ?? 0) <= offset) index++;
      frequencies.set(index, (frequencies.get(index) ?? 0) + 1);
    }
    const inverseDocumentFrequency = Math.log(
      1 + (documents.length - frequencies.size + 0.5) / (frequencies.size + 0.5),
    );
    for (const [index, frequency] of frequencies) {
      const length = (starts[index + 1] ?? 0) - (starts[index] ?? 0) - 1;
      const lengthNormalization = K1 * (1 - B + (B * length) / meanLength);
      scores[index] =
        (scores[index] ?? 0) + (inverseDocumentFrequency * frequency * (K1 + 1)) / (frequency + lengthNormalization);
    }
  }
  return scores;
}

/** Joins `documents` in lower case, so that each term needs one scan. `starts` has the offset of each document. */
function concatenateDocuments(documents: readonly string[]): { text: string; starts: Uint32Array } {
  const starts = new Uint32Array(documents.length + 1);
  for (let index = 0; index < documents.length; index++) {
    starts[index + 1] = (starts[index] ?? 0) + (documents[index]?.length ?? 0) + 1;
  }
  const text = documents.join('\n').toLowerCase();
  // "İ" is longer in lower case.
  const hasGrown = text.length >= (starts.at(-1) ?? 0);
  return hasGrown ? concatenateDocuments(documents.map((document) => document.toLowerCase())) : { text, starts };
}

/** Long words match anywhere, so that `timeout` finds `readTimeoutMs`. Short words and numbers need a word boundary. */
function findTermOffsets(term: string, text: string): number[] {
  const endsWithDigit = /\d$/.test(term);
  const needsWordBoundary = endsWithDigit || (term.length < 4 && !STARTS_UNSPACED.test(term));
  const adjacentCharacter = endsWithDigit ? /\d/ : /\p{L}/u;
  const offsets: number[] = [];
  for (let offset = text.indexOf(term); offset !== -1; offset = text.indexOf(term, offset + term.length)) {
    if (!needsWordBoundary || !adjacentCharacter.test(text.charAt(offset - 1) + text.charAt(offset + term.length)))
      offsets.push(offset);
  }
  return offsets;
}
