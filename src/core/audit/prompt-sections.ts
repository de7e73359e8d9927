import { addScaleSample, getTokenScale, type ScaleSample } from '../ledger/record/calibration.ts';
import { sumBy } from '../util/collections.ts';
import { getUncachedBucket, sumPromptTokens, type TokensByBucket } from '../wire/token-usage.ts';
import type { TokenUsage } from '../wire/types.ts';
import type { RequestBill } from './billed-turns.ts';
import type { EntrySection, SectionTotals } from './section-totals.ts';
import { ENTRY_LABELS } from './spending-labels.ts';

/** The order in which buckets apply from the start of a prompt. */
const PROMPT_BUCKETS = ['cacheRead', 'cacheWriteLong', 'cacheWrite', 'input'] as const;
const RESPONSE_LABELS = [ENTRY_LABELS.assistant, ENTRY_LABELS.call];

export interface PromptSection {
  tokens: number;
  /** How one token of the section was billed. The values sum to 1. */
  ratios: TokensByBucket;
}

/** One billed prompt. The `prefix` is what the transcript omits: the tools, and most of the system prompt. */
export interface SplitPrompt extends Record<'prefix' | EntrySection, PromptSection> {
  /** Billed tokens per o200k token of the entries. */
  tokenScale: number;
  /** The prompt starts with the whole previous prompt. */
  isContinuation: boolean;
}

/** Divides the usage of one conversation's requests among the sections of their prompts. */
export class PromptSplitter {
  #prefixTokens?: number;
  #previousEntryTokens = 0;
  #scaleSamples: readonly ScaleSample[] = [];

  split({ cache: { usage }, previousCache }: RequestBill, sentTokens: SectionTotals): SplitPrompt {
    const [historyTokens, addedTokens] = [sentTokens.sumTokens('history'), sentTokens.sumTokens('added')];
    const entryTokens = historyTokens + addedTokens;
    const promptTokens = sumPromptTokens(usage);
    const previousTokens = previousCache ? sumPromptTokens(previousCache.usage) : Infinity;
    const isContinuation = historyTokens === this.#previousEntryTokens && previousTokens <= promptTokens;
    this.#previousEntryTokens = entryTokens;
    this.#prefixTokens ??= Math.max(0, promptTokens - entryTokens);

    if (isContinuation && previousCache) {
      const responseTokens = sumBy(RESPONSE_LABELS, (label) => sentTokens.added.get(label) ?? 0);
      this.#scaleSamples = addScaleSample(this.#scaleSamples, {
        responseTokens,
        inputTokens: addedTokens - responseTokens,
        promptGrowth: promptTokens - previousTokens,
        billedOutput: previousCache.usage.output,
      });
    }

    const prefixEnd = entryTokens === 0 ? promptTokens : Math.min(this.#prefixTokens, promptTokens);
    const historyEnd = isContinuation
      ? Math.max(prefixEnd, previousTokens)
      : prefixEnd + ((promptTokens - prefixEnd) * historyTokens) / (entryTokens || 1);
    return {
      prefix: createSection(usage, 0, prefixEnd),
      history: createSection(usage, prefixEnd, historyEnd),
      added: createSection(usage, historyEnd, promptTokens),
      // Agents also trim history without recording it, and text that was never billed saves nothing.
      tokenScale: Math.min(getTokenScale(this.#scaleSamples), promptTokens / (entryTokens || 1)),
      isContinuation,
    };
  }
}

/** Creates the section between the token offsets `start` and `end`. */
function createSection(usage: TokenUsage, start: number, end: number): PromptSection {
  if (end <= start)
    return { tokens: 0, ratios: { [start < usage.cacheRead ? 'cacheRead' : getUncachedBucket(usage)]: 1 } };
  const ratios: TokensByBucket = {};
  let offset = 0;
  for (const bucket of PROMPT_BUCKETS) {
    const overlap = Math.min(end, offset + usage[bucket]) - Math.max(start, offset);
    if (overlap > 0) ratios[bucket] = overlap / (end - start);
    offset += usage[bucket];
  }
  return { tokens: end - start, ratios };
}
