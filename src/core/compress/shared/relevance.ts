import { computeBm25Scores, extractSearchTerms } from '../../text/bm25.ts';
import { normalizeScores } from '../../util/scores.ts';

/**
 * Each term costs a pass over the documents. The ends of a long query matter most: the request and the current step.
 */
const MAX_TERMS_PER_QUERY_END = 10;

export const HIGH_RELEVANCE_THRESHOLD = 0.6;

/** Scores each document against `query` with BM25, normalized so that the best scores 1. */
export function scoreRelevance(documents: readonly string[], query: string): Float64Array {
  const terms = extractSearchTerms(query);
  terms.splice(MAX_TERMS_PER_QUERY_END, terms.length - 2 * MAX_TERMS_PER_QUERY_END);
  return normalizeScores(computeBm25Scores(documents, terms));
}
