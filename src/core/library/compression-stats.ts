import type { CompressionStats } from './types.ts';

export const computeCompressionStats = (
  tokensBefore: number,
  tokensAfter: number,
  transformsApplied: string[],
): CompressionStats => ({
  tokensBefore,
  tokensAfter,
  tokensSaved: tokensBefore - tokensAfter,
  compressionRatio: tokensBefore === 0 ? 1 : tokensAfter / tokensBefore,
  transformsApplied,
  compressed: transformsApplied.length > 0,
});

/** Returns the reduction from `before` to `after` in percent, rounded to one decimal. */
export const computePercentSaved = (before: number, after: number): number =>
  before === 0 ? 0 : Math.round(1000 * (1 - after / before)) / 10;
