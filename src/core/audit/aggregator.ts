import type { PriceKey, PriceTable } from '../ledger/prices.ts';
import { getUncachedBucket, sumTokens, type TokensByBucket } from '../wire/token-usage.ts';
import type { BilledTurn, RequestBill } from './billed-turns.ts';
import {
  addBillTotals,
  addCosts,
  type BillTotals,
  CostAccumulator,
  compareCostsDescending,
  finalizeBill,
  roundCost,
  ZERO_BILL_TOTALS,
  ZERO_COST,
} from './costs.ts';
import type { SplitPrompt } from './prompt-sections.ts';
import type { ConversationReplay } from './replay.ts';
import { ENTRY_SECTIONS, type SectionTotals } from './section-totals.ts';
import { OUTPUT_LABEL, PREFIX_LABEL } from './spending-labels.ts';
import type { AuditReport, EditWithOmittedLines, TokenCost } from './types.ts';
import { UnusedToolTracker } from './unused-tools.ts';

const MAX_EDIT_EXAMPLES = 20;

/**
 * Tokens that the MCP server's tool declarations add to each request, by agent, since each agent rewrites the schemas.
 * Claude Code sends only the retrieve tool, and Codex defers that too.
 */
const DECLARATION_TOKENS: Record<string, number> = { claude: 265, gemini: 585, opencode: 445 };

interface AuditedRequest {
  agent: string;
  turn: BilledTurn;
  bill: RequestBill;
  prompt: SplitPrompt;
  replay: ConversationReplay;
}

/** Accumulates the audit report. Its memory use does not depend on the size of the transcripts. */
export class AuditAggregator {
  readonly toolTracker = new UnusedToolTracker();
  readonly #prices: PriceTable;
  readonly #bills = new Map<string, BillTotals>();
  readonly #spending = new CostAccumulator();
  readonly #saved = new CostAccumulator();
  readonly #unpricedModels = new Set<string>();
  readonly #edits: AuditReport['edits'] = { checked: 0, lacking: 0, examples: [] };
  #expiry = { misses: 0, ...ZERO_COST };
  #timeRange: Pick<AuditReport, 'from' | 'to'> = { from: null, to: null };
  #proxiedRequestCount = 0;

  constructor(prices: PriceTable) {
    this.#prices = prices;
  }

  recordRequest(request: AuditedRequest): void {
    const { agent, bill, replay } = request;
    const { at, model } = bill.cache;
    const billTotals = this.#compareBills(request);
    this.#bills.set(agent, addBillTotals(this.#bills.get(agent) ?? ZERO_BILL_TOTALS, billTotals));
    if (billTotals.with.usd === null) this.#unpricedModels.add(model);
    if (replay.wasProxied) this.#proxiedRequestCount++;
    if (at)
      this.#timeRange = { from: Math.min(at, this.#timeRange.from ?? at), to: Math.max(at, this.#timeRange.to ?? at) };
    this.#recordSpending(request);
    if (bill.expiredTokens > 0) this.#recordExpiry(bill);
  }

  /** The recorded usage is the bill with Headroom in a proxied session, and otherwise the one without. */
  #compareBills(request: AuditedRequest): BillTotals {
    const { agent, turn, bill, prompt, replay } = request;
    const spent = this.#computeCost(bill.priceKey, bill.cache.usage);
    // Without Headroom, a request that only delivers retrieved text would not exist.
    const isRetrieval =
      turn.inputEntries.length > 0 &&
      turn.inputEntries.every((entry) => entry.type === 'system' || replay.getRecord(entry)?.skipped === 'retrieved') &&
      turn.inputEntries.some(({ type }) => type === 'result');
    if (isRetrieval) return { requests: 1, without: ZERO_COST, with: spent };

    const without = addCosts(spent, this.#recordSavings(request, replay.realizedSavings));
    const withCompression = addCosts(spent, this.#recordSavings(request, replay.simulatedSavings), -1);
    const prefixTokenCost = this.#computeCost(bill.priceKey, prompt.prefix.ratios);
    const declarationTokens = (DECLARATION_TOKENS[agent] ?? 0) * prompt.tokenScale;
    return replay.wasProxied
      ? { requests: 1, without: addCosts(without, prefixTokenCost, -declarationTokens), with: withCompression }
      : { requests: 1, without, with: addCosts(withCompression, prefixTokenCost, declarationTokens) };
  }

  /** Prices `savings` like the section of the prompt that each lies in, and returns their sum. */
  #recordSavings({ bill, prompt }: AuditedRequest, savings: SectionTotals): TokenCost {
    let sum = ZERO_COST;
    for (const section of ENTRY_SECTIONS) {
      const tokenCost = this.#computeCost(bill.priceKey, prompt[section].ratios);
      for (const [kind, tokens] of savings[section]) {
        if (kind) this.#saved.add(kind, tokenCost, tokens * prompt.tokenScale);
        sum = addCosts(sum, tokenCost, tokens * prompt.tokenScale);
      }
    }
    return sum;
  }

  #recordSpending({ agent, turn, bill: { priceKey, cache }, prompt, replay: { sentTokens } }: AuditedRequest): void {
    const prefixTokenCost = this.#computeCost(priceKey, prompt.prefix.ratios);
    this.toolTracker.recordDeclarations(agent, turn.tools, prefixTokenCost);
    this.#spending.add(PREFIX_LABEL, prefixTokenCost, prompt.prefix.tokens);
    this.#spending.add(OUTPUT_LABEL, this.#computeCost(priceKey, { output: cache.usage.output }));
    for (const section of ENTRY_SECTIONS) {
      const { tokens: billedTokens, ratios } = prompt[section];
      const tokenCost = this.#computeCost(priceKey, ratios);
      const entryTokens = sentTokens.sumTokens(section);
      if (entryTokens === 0) this.#spending.add(PREFIX_LABEL, tokenCost, billedTokens);
      else
        for (const [label, tokens] of sentTokens[section])
          this.#spending.add(label, tokenCost, (billedTokens * tokens) / entryTokens);
    }
  }

  #recordExpiry({ priceKey, cache, expiredTokens }: RequestBill): void {
    const usd = this.#prices.computeCacheMissUsd(priceKey, { [getUncachedBucket(cache.usage)]: expiredTokens }) ?? null;
    this.#expiry = { misses: this.#expiry.misses + 1, ...addCosts(this.#expiry, { tokens: expiredTokens, usd }) };
  }

  recordEdit(omission: EditWithOmittedLines | undefined): void {
    this.#edits.checked++;
    if (omission && this.#edits.lacking++ < MAX_EDIT_EXAMPLES) this.#edits.examples.push(omission);
  }

  get report(): Omit<AuditReport, 'level' | 'files' | 'bytes' | 'sessions' | 'skipped'> {
    const byAgent = [...this.#bills].map(([name, billTotals]) => ({ name, ...finalizeBill(billTotals) }));
    return {
      ...this.#timeRange,
      bill: finalizeBill([...this.#bills.values()].reduce(addBillTotals, ZERO_BILL_TOTALS)),
      alreadyThrough: this.#proxiedRequestCount,
      unpricedModels: [...this.#unpricedModels],
      byAgent: byAgent.sort((a, b) => compareCostsDescending(a.without, b.without)),
      spending: this.#spending.sortedCosts,
      savedByKind: this.#saved.sortedCosts,
      expiry: { ...this.#expiry, ...roundCost(this.#expiry) },
      unusedTools: this.toolTracker.unusedTools,
      edits: this.#edits,
    };
  }

  #computeCost(priceKey: PriceKey, tokens: TokensByBucket): TokenCost {
    return { tokens: sumTokens(tokens), usd: this.#prices.computeUsd(priceKey, tokens) ?? null };
  }
}
