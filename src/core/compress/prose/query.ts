import { extractSearchTerms } from '../../text/bm25.ts';
import { splitSentences } from './units.ts';

const MAX_SUBQUERIES = 8;
/** The term limit across all subqueries. Each term costs one pass over the text. */
const MAX_TOTAL_TERMS = 160;
const STEM_LENGTH = 5;
const MIN_MATCHED_TERM_RATIO = 0.4;
/** Tasks that need every sentence, such as summarizing or translating. */
const FULL_TEXT_TASK =
  /\b(summari[sz]e|translate|proofread|rewrite|verbatim|word for word|tl;?dr|(a|the) summary of|(whole|entire|full) (text|page|article|document))\b|zusammenfass|übersetze|résume|tradui[st]|traduc[ei]|总结|翻译|要約|翻訳|요약|번역|переведи|перескажи/i;

/** Splits `query` into sentences that are scored separately. Returns `[]` if the task needs the full text. */
export function splitSubqueries(query: string): string[] {
  if (FULL_TEXT_TASK.test(query)) return [];
  const subqueries = query
    .split('\n')
    .flatMap(splitSentences)
    .map((subquery) => subquery.trim())
    .filter((subquery) => extractSearchTerms(subquery).length > 0);
  // The user's request is first and the agent's latest intent is last, so a long query is truncated in the middle.
  return subqueries.length > MAX_SUBQUERIES
    ? [...subqueries.slice(0, MAX_SUBQUERIES / 2), ...subqueries.slice(-MAX_SUBQUERIES / 2)]
    : subqueries;
}

/** Returns the terms of `subquery` plus substrings of long ones, to match inflections and compounds in any language. */
export function extractTermsAndStems(subquery: string, subqueryCount: number): string[] {
  const terms = extractSearchTerms(subquery).slice(0, MAX_TOTAL_TERMS / subqueryCount);
  const stems = terms
    .filter((term) => term.length >= STEM_LENGTH && /^[\p{L}\p{M}]+$/u.test(term))
    .flatMap((word) => [word.slice(0, Math.min(STEM_LENGTH, word.length - 1)), word.slice(2, 2 + STEM_LENGTH + 1)]);
  return [...new Set([...terms, ...stems.filter((stem) => stem.length >= 4)])];
}

/** Whether `text` contains enough terms of some subquery. If not, the query is unrelated and cannot rank sentences. */
export function matchesAnySubquery(subqueries: readonly string[], text: string): boolean {
  const lowercaseText = text.toLowerCase();
  return subqueries.some((subquery) => {
    const terms = extractSearchTerms(subquery).slice(0, MAX_TOTAL_TERMS / subqueries.length);
    const matchedTerms = terms.filter((term) => lowercaseText.includes(term.slice(0, STEM_LENGTH)));
    return matchedTerms.length >= Math.max(2, terms.length * MIN_MATCHED_TERM_RATIO);
  });
}

/** The embedding model supports only English, and would add noise to the scores of other languages. */
export const isEnglish = (subquery: string): boolean =>
  /\b(the|what|which|who|how|why|when|where|does|is|are|and|of|to|can)\b/i.test(subquery);
