import { estimateTokens } from '../../../core/tokens/estimate.ts';

/** Replaces core's module in the skill bundle, because the token table is several times the size of the script. */
export const loadTokenCounter = async () => estimateTokens;
