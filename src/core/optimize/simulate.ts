// Prices a traced conversation under other settings. Whatever a scenario does not change stays as it was billed.
import { addCosts, ZERO_COST } from '../audit/costs.ts';
import type { PromptSection } from '../audit/prompt-sections.ts';
import type { TokenCost } from '../audit/types.ts';
import type { Level } from '../compress/types.ts';
import { computePingBudget } from '../extras/keep-warm-policy.ts';
import { RETRIEVE_CALL_TOKENS } from '../pipeline/cost-model.ts';
import { findCacheTtls } from '../prompt-cache/cache-state.ts';
import { EXPIRY_MARGIN_MS } from '../pruning/policy.ts';
import { canKeepWarm, type KeepWarmSimulator } from './keep-warm.ts';
import type { PruningMode, TracedPruning } from './pruning.ts';
import { computeUnits, toCost } from './rates.ts';
import type { ConversationTrace, RequestTrace } from './trace.ts';

export interface Scenario {
  level?: Level | 'observe';
  cacheTtl?: 'short' | 'long';
  keepWarm?: boolean;
  pruning?: PruningMode;
  /** The o200k tokens added to each prompt's prefix, or removed if negative. */
  prefixTokens?: number;
  /** The ratio by which the output shrinks. */
  outputReduction?: number;
}

const WRITE_BUCKETS = { short: 'cacheWrite', long: 'cacheWriteLong' } as const;

/** Returns the cost of the counted requests of `trace`. */
export function simulateConversation(
  trace: ConversationTrace,
  scenario: Scenario,
  keepWarm?: KeepWarmSimulator,
): TokenCost {
  const history = new SimulatedHistory(scenario);
  let [total, spentUnits, directUnits] = [ZERO_COST, 0, 0];
  /** How long the previous request's cache lives, if the scenario differs from the recording. */
  let lifetimeMs: number | undefined;
  for (const [index, request] of trace.requests.entries()) {
    const previous = trace.requests[index - 1];
    const idleMs = request.at - (previous?.at ?? request.at);
    const isPruned = history.advance(request, idleMs > (lifetimeMs ?? previous?.ttlMs ?? Infinity) + EXPIRY_MARGIN_MS);
    const cacheOverride = isPruned ? 'write' : findCacheOverride(request, idleMs, lifetimeMs, previous?.ttlMs ?? null);
    const { units, promptTokens } = history.priceRequest(request, cacheOverride);
    spentUnits += units;
    directUnits += computeDirectUnits(request);

    const ttlMs =
      (scenario.cacheTtl && request.ttlMs && findCacheTtls(request.model)?.[scenario.cacheTtl]) || request.ttlMs;
    const pings =
      ttlMs && scenario.keepWarm && request.isCounted && canKeepWarm(trace, request)
        ? keepWarm?.simulatePause({
            request,
            durationMs: (trace.requests[index + 1]?.at ?? Infinity) - request.at,
            ttlMs,
            cachedTokens: promptTokens,
            writeRate: getWriteRate(request, scenario),
            budget: computePingBudget(spentUnits, directUnits - spentUnits),
          })
        : undefined;
    lifetimeMs = pings?.lifetimeMs ?? ttlMs ?? undefined;
    spentUnits += pings?.units ?? 0;
    if (request.isCounted) total = addCosts(total, toCost(request.rates, units + (pings?.units ?? 0)));
  }
  return total;
}

/** Returns what `request` would have cost without Headroom. */
export function computeDirectUnits({ rates, prompt, outputTokens, realizedTokens }: RequestTrace): number {
  const priceSection = ({ tokens, ratios }: PromptSection, removedTokens: number): number =>
    (tokens + removedTokens * prompt.tokenScale) * computeUnits(rates, ratios);
  return (
    priceSection(prompt.prefix, 0) +
    priceSection(prompt.history, realizedTokens.history) +
    priceSection(prompt.added, realizedTokens.added) +
    outputTokens * rates.output
  );
}

type CacheOverride = 'read' | 'write' | undefined;

/** Returns how the earlier prompt is billed, if a cache that lives `lifetimeMs` changes that. */
function findCacheOverride(
  { hasExpired }: RequestTrace,
  idleMs: number,
  lifetimeMs = Infinity,
  recordedTtlMs: number | null,
): CacheOverride {
  if (recordedTtlMs === null) return undefined;
  if (idleMs <= lifetimeMs) return hasExpired ? 'read' : undefined;
  return idleMs <= recordedTtlMs ? 'write' : undefined;
}

const getWriteRate = ({ rates, writeBucket, ttlMs }: RequestTrace, { cacheTtl }: Scenario): number =>
  rates[cacheTtl && ttlMs ? WRITE_BUCKETS[cacheTtl] : writeBucket];

/** What a scenario has cleared from one conversation's history, and what the agent had to retrieve again. */
class SimulatedHistory {
  readonly #scenario: Scenario;
  #pruning?: TracedPruning;
  readonly #retrievedIds = new Set<number>();
  #retrievedTokens = 0;

  constructor(scenario: Scenario) {
    this.#scenario = scenario;
  }

  /** Returns `true` if `request` clears results. */
  advance({ isRewound, pruning }: RequestTrace, isCacheExpired: boolean): boolean {
    if (isRewound) {
      this.#pruning = undefined;
      this.#retrievedIds.clear();
      this.#retrievedTokens = 0;
    }
    const { pruning: mode } = this.#scenario;
    if (!isCacheExpired || !mode || !pruning?.modes.includes(mode)) return false;
    this.#pruning = pruning;
    return true;
  }

  /** Prices `request`, and the retrieval that its response would have needed. */
  priceRequest(request: RequestTrace, cacheOverride: CacheOverride): { units: number; promptTokens: number } {
    const { level, prefixTokens = 0, outputReduction = 0, cacheTtl } = this.#scenario;
    const { rates, prompt, outputTokens, savedTokens } = request;
    const writeRate = getWriteRate(request, this.#scenario);
    const sectionRates =
      cacheTtl && request.ttlMs ? { ...rates, cacheWrite: writeRate, cacheWriteLong: writeRate } : rates;
    const saved = level && savedTokens[level];
    const historyChange = this.#retrievedTokens - (saved?.history ?? 0) - (this.#pruning?.tokens ?? 0);
    let [units, promptTokens] = [outputTokens * (1 - outputReduction) * rates.output, 0];
    const addSection = ({ tokens, ratios }: PromptSection, tokenChange: number, override?: CacheOverride): void => {
      const sectionTokens = Math.max(0, tokens + tokenChange * prompt.tokenScale);
      const overrideRate = override && { read: rates.cacheRead, write: writeRate }[override];
      units += sectionTokens * (overrideRate ?? computeUnits(sectionRates, ratios));
      promptTokens += sectionTokens;
    };
    addSection(prompt.prefix, prefixTokens, cacheOverride);
    addSection(prompt.history, historyChange, cacheOverride);
    addSection(prompt.added, -(saved?.added ?? 0));

    const retrievedTokens = this.#retrieveNeededText(request) * prompt.tokenScale;
    if (retrievedTokens > 0)
      units += promptTokens * rates.cacheRead + retrievedTokens * writeRate + RETRIEVE_CALL_TOKENS * rates.output;
    return { units, promptTokens };
  }

  /** Returns the tokens of the results that the response needs and cannot see. They stay in the history. */
  #retrieveNeededText({ needs }: RequestTrace): number {
    const { level } = this.#scenario;
    const tokensBefore = this.#retrievedTokens;
    for (const { sourceId, sourceTokens, shownIn } of needs) {
      const shownId = level && level !== 'observe' ? shownIn[level] : sourceId;
      const isVisible = shownId !== undefined && !this.#pruning?.resultIds.has(shownId);
      if (isVisible || this.#retrievedIds.has(sourceId)) continue;
      this.#retrievedIds.add(sourceId);
      this.#retrievedTokens += sourceTokens;
    }
    return this.#retrievedTokens - tokensBefore;
  }
}
