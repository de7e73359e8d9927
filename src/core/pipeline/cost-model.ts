import { MIN_LOSSLESS_TOKENS, type OmissionRuleName } from '../compress/omission.ts';
import type { Level } from '../compress/types.ts';

/** Smaller results are never compressed. */
export const MIN_RESULT_TOKENS = 100;
/** Output that the call explicitly limited to at most this many lines loses nothing but a build's known patterns. */
export const MAX_EXPLICIT_LIMIT_LINES = 100;
/** In ascending order of risk. */
export const OMISSION_RULE_NAMES = ['pattern', 'group', 'ranked'] as const;

const BUDGET = { baseTokens: 800, maxTokens: 3000, resultRatio: 0.04, contextRatio: 0.005 };
const MIN_SAVED_TOKENS = 20;
const MIN_SAVED_RATIO = 0.01;

/** A model's prices as multiples of its uncached input price. `cacheWrite` is for the TTL in use. */
export interface RelativePrices {
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** The ratios that most models with a prompt cache have. */
export const DEFAULT_RELATIVE_PRICES: RelativePrices = { cacheRead: 0.1, cacheWrite: 1.25, output: 5 };

export const RETRIEVE_CALL_TOKENS = 80;
/** A conservative estimate of the number of later requests that include a result. */
const EXPECTED_LATER_REQUESTS = 20;
/** Recorded agents went on to use text from the bodies of three in four of the files that an outline shrinks most. */
const RETRIEVAL_PROBABILITY = { pattern: 0.05, group: 0.2, ranked: 0.3, image: 0.2, outline: 0.8 };

interface OmissionEstimate {
  type: keyof typeof RETRIEVAL_PROBABILITY;
  /** The difference from the lossless form. */
  savedTokens: number;
  /** What a retrieval would add to the context. Defaults to `savedTokens`. */
  retrievedTokens?: number;
}

/**
 * Returns the target size of a lossy result. It grows with `contextTokens`, because a retrieval resends the context.
 */
export function computeTokenBudget(resultTokens: number, contextTokens: number, level: Level): number {
  const tokenBudget =
    Math.min(BUDGET.baseTokens + resultTokens * BUDGET.resultRatio, BUDGET.maxTokens) +
    contextTokens * BUDGET.contextRatio;
  return Math.round(level === 'aggressive' ? tokenBudget / 2 : tokenBudget);
}

export const meetsMinimumSavings = (tokensBefore: number, tokensAfter: number): boolean =>
  tokensBefore - tokensAfter >= Math.max(MIN_SAVED_TOKENS, tokensBefore * MIN_SAVED_RATIO);

/** Returns the rules that may omit text from a result whose lossless form has `losslessTokens`. */
export const selectAllowedRules = (losslessTokens: number): OmissionRuleName[] =>
  OMISSION_RULE_NAMES.filter((rule) => losslessTokens >= MIN_LOSSLESS_TOKENS[rule]);

/** Whether an omission saves more than the expected cost of a retrieval, which resends `contextTokens`. */
export function isOmissionCostEffective(
  { type, savedTokens, retrievedTokens = savedTokens }: OmissionEstimate,
  contextTokens: number,
  { cacheRead, cacheWrite, output }: RelativePrices = DEFAULT_RELATIVE_PRICES,
): boolean {
  const costPerToken = cacheWrite + EXPECTED_LATER_REQUESTS * cacheRead;
  const retrievalCost = contextTokens * cacheRead + RETRIEVE_CALL_TOKENS * output + retrievedTokens * costPerToken;
  return savedTokens * costPerToken > RETRIEVAL_PROBABILITY[type] * retrievalCost;
}
