// Reduces a conversation to the numbers that its cost depends on, so that any scenario can be priced without its text.
import type { BilledTurn, RequestBill } from '../audit/billed-turns.ts';
import { PromptSplitter, type SplitPrompt } from '../audit/prompt-sections.ts';
import { ConversationReplay, type ReplayOptions } from '../audit/replay.ts';
import type { EntrySection, SectionTotals } from '../audit/section-totals.ts';
import type { Level } from '../compress/types.ts';
import type { PriceTable } from '../ledger/prices.ts';
import { EXPIRY_MARGIN_MS } from '../pruning/policy.ts';
import type { ClientTraits } from '../transcripts/types.ts';
import { getUncachedBucket, type TokenBucket } from '../wire/token-usage.ts';
import type { ToolDeclaration, WaitReason } from '../wire/types.ts';
import { NeededTextTracker, type TextNeed } from './needed-text.ts';
import { getItemKey, listDeclaredItems, listDescribedSkills } from './prompt-items.ts';
import { type TracedPruning, tracePruning } from './pruning.ts';
import { type RequestRates, resolveRequestRates } from './rates.ts';
import type { PromptItem } from './types.ts';

type SectionTokens = Record<EntrySection, number>;

export interface RequestTrace {
  at: number;
  model: string;
  isCounted: boolean;
  rates: RequestRates;
  prompt: SplitPrompt;
  outputTokens: number;
  /** The bucket of tokens that miss the cache, and the TTL of what this request cached. */
  writeBucket: TokenBucket;
  ttlMs: number | null;
  /** The only reason that the request missed the cache is its expiry. */
  hasExpired: boolean;
  /** The history lacks entries of the previous request. */
  isRewound: boolean;
  /** The o200k tokens that Headroom did remove, and that each level would remove beyond those. */
  realizedTokens: SectionTokens;
  savedTokens: Partial<Record<Level | 'observe', SectionTokens>>;
  pruning?: TracedPruning;
  /** These concern the response. */
  needs: TextNeed[];
  waitingFor: WaitReason;
}

export interface ConversationTrace {
  agent: string;
  client: ClientTraits;
  startedAt: number;
  /** It was replayed through the pipeline. The others count toward the bill and the realized savings only. */
  isSampled: boolean;
  wasProxied: boolean;
  /** Absent if the transcript records no declarations. */
  toolNames?: string[];
  items: Map<string, PromptItem>;
  requests: RequestTrace[];
}

export interface TraceOptions extends Omit<ReplayOptions, 'level'> {
  prices: PriceTable;
  /** The levels to replay, the user's own first. */
  levels: readonly Level[];
}

const sumSections = (totals: SectionTotals): SectionTokens => ({
  history: totals.sumTokens('history'),
  added: totals.sumTokens('added'),
});

export class ConversationTracer {
  readonly trace: ConversationTrace;
  readonly #prices: PriceTable;
  readonly #splitter = new PromptSplitter();
  /** The replay that follows what was actually forwarded. */
  readonly #recorded: ConversationReplay;
  readonly #replaysByLevel = new Map<Level, ConversationReplay>();
  readonly #needs?: NeededTextTracker;
  #tools?: readonly ToolDeclaration[];
  #isRewound = false;

  constructor(agent: string, isSampled: boolean, { prices, levels, sent, neverTouch }: TraceOptions) {
    this.trace = { agent, client: {}, startedAt: 0, isSampled, wasProxied: false, items: new Map(), requests: [] };
    this.#prices = prices;
    const [ownLevel, ...otherLevels] = isSampled ? levels : [];
    this.#recorded = new ConversationReplay({ level: ownLevel, sent, neverTouch });
    if (!ownLevel) return;
    this.#replaysByLevel.set(ownLevel, this.#recorded);
    for (const level of otherLevels) this.#replaysByLevel.set(level, new ConversationReplay({ level, neverTouch }));
    this.#needs = new NeededTextTracker(this.#replaysByLevel);
  }

  async addTurn(turn: BilledTurn): Promise<void> {
    const { retainedEntryCount, inputEntries, responseEntries, bill } = turn;
    const replays = new Set([this.#recorded, ...this.#replaysByLevel.values()]);
    this.#isRewound ||= retainedEntryCount < this.#recorded.entries.length;
    if (retainedEntryCount === 0) this.#needs?.clear();
    for (const replay of replays) {
      replay.rewind(retainedEntryCount);
      await replay.appendEntries(inputEntries);
    }
    this.#needs?.addInput(inputEntries);
    this.#recordItems(turn);
    if (bill) this.#addRequest(turn, bill);
    for (const replay of replays) {
      if (bill) replay.markSent();
      await replay.appendEntries(responseEntries);
    }
  }

  #recordItems({ tools, inputEntries }: BilledTurn): void {
    const hasNewTools = tools.length > 0 && tools !== this.#tools;
    if (hasNewTools) this.trace.toolNames = tools.map(({ name }) => name);
    this.#tools = tools;
    for (const item of [...(hasNewTools ? listDeclaredItems(tools) : []), ...inputEntries.flatMap(listDescribedSkills)])
      this.trace.items.set(getItemKey(item), item);
  }

  #addRequest({ client, isCounted, responseEntries }: BilledTurn, bill: RequestBill): void {
    const { cache, previousCache } = bill;
    const prompt = this.#splitter.split(bill, this.#recorded.sentTokens);
    const realizedTokens = sumSections(this.#recorded.realizedSavings);
    const isAfterTtl = cache.at - (previousCache?.at ?? 0) > (previousCache?.lifetimeMs ?? Infinity) + EXPIRY_MARGIN_MS;
    Object.assign(this.trace, { client, wasProxied: this.#recorded.wasProxied });
    this.trace.startedAt ||= cache.at;
    this.trace.requests.push({
      at: cache.at,
      model: cache.model,
      isCounted,
      rates: resolveRequestRates(this.#prices, bill),
      prompt,
      outputTokens: cache.usage.output,
      writeBucket: cache.lifetimeMs === null ? getUncachedBucket(cache.usage) : cache.bucket,
      ttlMs: cache.lifetimeMs,
      hasExpired: bill.expiredTokens > 0 && prompt.isContinuation && cache.model === previousCache?.model,
      isRewound: this.#isRewound,
      realizedTokens,
      savedTokens: this.#sumSavedTokens(realizedTokens),
      pruning: isAfterTtl && this.#needs ? tracePruning(this.#recorded, cache.model, this.#needs) : undefined,
      needs: this.#needs?.addResponse(responseEntries, this.#recorded.entries) ?? [],
      waitingFor: responseEntries.some(({ type }) => type === 'call') ? 'tool' : 'user',
    });
    this.#isRewound = false;
  }

  #sumSavedTokens(realized: SectionTokens): RequestTrace['savedTokens'] {
    const savedTokens: RequestTrace['savedTokens'] = {
      observe: { history: -realized.history, added: -realized.added },
    };
    for (const [level, replay] of this.#replaysByLevel) {
      const { history, added } = sumSections(replay.simulatedSavings);
      savedTokens[level] =
        replay === this.#recorded
          ? { history, added }
          : { history: history - realized.history, added: added - realized.added };
    }
    return savedTokens;
  }
}
