import { sumBy } from '../util/collections.ts';
import { hashText } from '../util/hash.ts';
import type { HoldoutAssignment } from './types.ts';

/** With fewer conversations in either group, a few long ones dominate and the confidence interval is too narrow. */
export const MIN_GROUP_CONVERSATION_COUNT = 30;
const Z_SCORE_95 = 1.96;

/** The request count and output tokens of one conversation in the holdout experiment. */
export interface ConversationOutputTotals extends HoldoutAssignment {
  /** The output shaper's level, as the topic of the `shaped` category. */
  level?: string | null;
  requests: number;
  outputTokens: number;
}

/** The ratio of output tokens saved (`share`) and its 95% confidence interval. Negative if output increased. */
export interface OutputSavingsEstimate {
  share: number;
  low: number;
  high: number;
}

/** Assigns by hash instead of at random, so that a retry of the first request gets the same group. */
export function assignHoldoutGroup(conversationKey: string, holdoutRatio: number): HoldoutAssignment | undefined {
  if (holdoutRatio === 0) return undefined;
  const isHeldOut = Number.parseInt(hashText(`holdout ${conversationKey}`, 8), 16) / 2 ** 32 < holdoutRatio;
  return isHeldOut ? { group: 'holdout', chance: holdoutRatio } : { group: 'shaped', chance: 1 - holdoutRatio };
}

/** Compares output per request between the groups. Returns `undefined` if either group is too small. */
export function estimateOutputSavings(
  conversations: readonly ConversationOutputTotals[],
): OutputSavingsEstimate | undefined {
  const [shaped, holdout] = (['shaped', 'holdout'] as const).map((groupName) =>
    estimateLogOutputRate(conversations.filter(({ group }) => group === groupName)),
  );
  if (!shaped || !holdout) return undefined;
  const variance = shaped.variance + holdout.variance;
  // Welch's degrees of freedom, and the first term of Student's correction to the normal quantile.
  const degreesOfFreedom =
    variance ** 2 / (shaped.variance ** 2 / shaped.degreesOfFreedom + holdout.variance ** 2 / holdout.degreesOfFreedom);
  const margin =
    variance && (Z_SCORE_95 + (Z_SCORE_95 ** 3 + Z_SCORE_95) / (4 * degreesOfFreedom)) * Math.sqrt(variance);
  const computeSavingsRatio = (shift: number): number => 1 - Math.exp(shaped.logRate - holdout.logRate + shift);
  return { share: computeSavingsRatio(0), low: computeSavingsRatio(margin), high: computeSavingsRatio(-margin) };
}

/**
 * Estimates the logarithm of a group's output per request. Requests of one conversation are correlated, so the variance
 * is a jackknife over conversations. Inverse probability weights keep the groups comparable if the holdout ratio changes.
 */
function estimateLogOutputRate(
  group: readonly ConversationOutputTotals[],
): { logRate: number; variance: number; degreesOfFreedom: number } | undefined {
  if (group.length < MIN_GROUP_CONVERSATION_COUNT) return undefined;
  const weightedTokens = sumBy(group, ({ outputTokens, chance }) => outputTokens / chance);
  const weightedRequestCount = sumBy(group, ({ requests, chance }) => requests / chance);
  const logRate = Math.log(weightedTokens / weightedRequestCount);
  const squaredDeviations = group.map(
    ({ outputTokens, requests, chance }) =>
      (Math.log((weightedTokens - outputTokens / chance) / (weightedRequestCount - requests / chance)) - logRate) ** 2,
  );
  const sumOfSquares = sumBy(squaredDeviations, (square) => square);
  const variance = (sumOfSquares * (group.length - 1)) / group.length;
  // A variance dominated by a few long conversations has fewer effective degrees of freedom.
  const degreesOfFreedom = (2 * sumOfSquares ** 2) / sumBy(squaredDeviations, (square) => square ** 2);
  return { logRate, variance, degreesOfFreedom: Math.min(group.length - 1, degreesOfFreedom || Infinity) };
}
