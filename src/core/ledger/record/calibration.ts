// Converts o200k_base counts to the provider's tokens. Claude counts 1.1 to 1.6 times as many, by model and content.
import { sumBy } from '../../util/collections.ts';

/** In a smaller turn, message framing dominates the growth of the prompt. */
const MIN_SAMPLE_TOKENS = 500;
const MAX_SAMPLE_COUNT = 15;
/** A ratio outside this range is not a tokenizer's: the turn added an attachment, or the provider removed text. */
const [MIN_SCALE, MAX_SCALE] = [0.8, 2];
/** The largest ratio of unseen output (reasoning) to the turn's tokens at which a turn is measured. */
const MAX_REASONING_RATIO = 0.25;
/** Unseen tokens only ever raise a ratio, so a low quantile is closer to the true scale than the median. */
const SCALE_QUANTILE = 0.25;

/** One measured turn. Stored as JSON. */
export type ScaleSample = [scale: number, turnTokens: number];

/** The text that one request adds to the previous one: the model's response and the input that follows it. */
export interface TurnMeasurement {
  /** Counted with o200k_base, as forwarded. */
  responseTokens: number;
  inputTokens: number;
  /** Reported by the provider: the growth of the prompt, and the output of the previous request. */
  promptGrowth: number;
  billedOutput: number;
}

/** Returns the largest of `samples` and the turn's, or `samples` if the turn does not show the scale. */
export function addScaleSample(
  samples: readonly ScaleSample[],
  { responseTokens, inputTokens, promptGrowth, billedOutput }: TurnMeasurement,
): readonly ScaleSample[] {
  const turnTokens = responseTokens + inputTokens;
  const scale = promptGrowth / turnTokens;
  const isMeasurable =
    turnTokens >= MIN_SAMPLE_TOKENS &&
    scale >= MIN_SCALE &&
    scale <= MAX_SCALE &&
    billedOutput - responseTokens * scale <= turnTokens * MAX_REASONING_RATIO;
  if (!isMeasurable) return samples;
  const sample: ScaleSample = [Math.round(scale * 1000) / 1000, turnTokens];
  return [...samples, sample].sort((a, b) => b[1] - a[1]).slice(0, MAX_SAMPLE_COUNT);
}

/** Returns the provider's tokens per o200k_base token: a quantile of `samples` weighted by size, or 1 without any. */
export function getTokenScale(samples: readonly ScaleSample[]): number {
  let remainingTokens = sumBy(samples, ([, turnTokens]) => turnTokens) * SCALE_QUANTILE;
  for (const [scale, turnTokens] of samples.toSorted((a, b) => a[0] - b[0])) {
    remainingTokens -= turnTokens;
    if (remainingTokens <= 0) return scale;
  }
  return 1;
}
