import { computeBm25Scores } from '../../text/bm25.ts';
import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { sumBy } from '../../util/collections.ts';
import { isErrorOrWarning } from '../shared/severity.ts';
import { extractRecordSearchTerms } from '../summary/select.ts';
import type { CompressorContext } from '../types.ts';
import type { LogTemplate } from './mine.ts';
import type { LogRecord } from './records.ts';

/** The lines that no summary covers are all shown while they fit in this multiple of the budget. */
const REMAINDER_BUDGET = { multiple: 4, minTokens: 8000 };
const SCORES = { suspicious: 2000, queryMatch: 1000, maxIsolation: 200 };

/**
 * Returns the unsummarized templates to omit from a very large log, which is none as long as they fit in
 * `REMAINDER_BUDGET`. Errors and warnings are never among them.
 */
export function findLowRankedTemplates(
  lines: Lines,
  templates: readonly LogTemplate[],
  isShown: (record: LogRecord) => boolean,
  { query, tokenBudget }: CompressorContext,
): LogTemplate[] {
  const candidates = templates
    .filter(({ severity, records }) => !isErrorOrWarning(severity) && records.every(isShown))
    .map((template) => {
      const text = template.records.map(({ from, to }) => lines.slice(from, to)).join('\n');
      return { template, text, firstLine: template.records[0]?.from ?? 0, tokenCount: estimateTokens(text) };
    });
  let remainingTokens = Math.max(tokenBudget * REMAINDER_BUDGET.multiple, REMAINDER_BUDGET.minTokens);
  if (sumBy(candidates, ({ tokenCount }) => tokenCount) <= remainingTokens) return [];

  const texts = candidates.map(({ text }) => text);
  const queryScores = computeBm25Scores(texts, extractRecordSearchTerms(query));
  const scoredCandidates = candidates.map((candidate, index) => {
    // One novel line in steady output says more than one line of a startup banner. Ties favor the end of the log.
    const isolation = (candidates[index + 2]?.firstLine ?? Infinity) - (candidates[index - 2]?.firstLine ?? -Infinity);
    const score =
      (candidate.template.severity === 'suspicious' ? SCORES.suspicious : 0) +
      (queryScores[index] ?? 0) * SCORES.queryMatch +
      Math.min(isolation, SCORES.maxIsolation) +
      index / candidates.length;
    return { ...candidate, score };
  });
  return scoredCandidates
    .sort((a, b) => b.score - a.score)
    .flatMap(({ template, tokenCount }) => {
      remainingTokens -= tokenCount;
      return remainingTokens < 0 ? template : [];
    });
}
