import {
  type ConversationOutputTotals,
  estimateOutputSavings,
  MIN_GROUP_CONVERSATION_COUNT,
  type OutputSavingsEstimate,
} from '../../extras/holdout.ts';
import { MAX_OUTPUT_REDUCTION } from '../../extras/output-shaper.ts';
import { computeRatio, sumBy } from '../../util/collections.ts';
import { sumTokens } from '../../wire/token-usage.ts';
import type { PriceTable } from '../prices.ts';
import type { ExtrasTopic } from '../record/extras.ts';
import type { CostItem, ExtrasReport, OutputSavings } from '../report-types.ts';
import type { UsageTotal } from '../usage-totals.ts';
import { type CategoryTotalsLookup, loadCategoryTotals, type ReportContext, sumCounts, sumUsd } from './context.ts';

const MAX_TRIAL_CONVERSATIONS = 5000;
/** One tool search costs about as much as including one schema in this many requests. */
const REQUESTS_PER_SEARCH = 200;
const MIN_CALLING_CONVERSATIONS = 2;

function computeCostItem(
  totals: readonly UsageTotal[],
  prices: PriceTable,
  getFactor = (_total: UsageTotal) => 1,
): CostItem {
  return {
    count: sumCounts(totals),
    tokens: Math.round(sumBy(totals, (total) => sumTokens(total) * getFactor(total))),
    usd: sumUsd(totals, (total) => {
      const usd = prices.computeUsd(total.tariff, total);
      return usd && usd * getFactor(total);
    }),
  };
}

/** Reports the savings and costs of opt-in features from one period's category totals. */
export async function buildExtrasReport(
  { prices, ledger }: ReportContext,
  getCategoryTotals: CategoryTotalsLookup,
): Promise<ExtrasReport> {
  const getExtraCost = (topic: ExtrasTopic): CostItem =>
    computeCostItem([...getCategoryTotals('extras', topic), ...getCategoryTotals('keepWarm', topic)], prices);
  const levels = new Set<unknown>(getCategoryTotals('shaped').map(({ name }) => name));
  const samples = (await ledger.listTrialSamples(MAX_TRIAL_CONVERSATIONS)).filter(
    ({ group, level }) => group === 'holdout' || levels.size === 0 || levels.has(level),
  );
  const summarizeGroup = (groupName: ConversationOutputTotals['group']) => {
    const members = samples.filter(({ group }) => group === groupName);
    const requests = sumBy(members, (sample) => sample.requests);
    return { conversations: members.length, requestsEach: computeRatio(requests, members.length) };
  };
  return {
    instructions: getExtraCost('instructions'),
    deferred: getExtraCost('deferred'),
    searches: getExtraCost('searches'),
    pruned: getExtraCost('pruned'),
    // As in the totals, the `keepWarm` category counts only in USD. Older ledgers have pings in `extras`.
    pings: { ...getExtraCost('pings'), tokens: sumBy(getCategoryTotals('extras', 'pings'), sumTokens) },
    keptWarm: getExtraCost('keptWarm'),
    deferrable: computeCostItem(getCategoryTotals('deferrable'), prices),
    shapedRequests: sumCounts(getCategoryTotals('shaped')),
    loweredRequests: sumCounts(getCategoryTotals('lowered')),
    trial: {
      shaped: summarizeGroup('shaped'),
      holdout: summarizeGroup('holdout'),
      needed: MIN_GROUP_CONVERSATION_COUNT,
    },
    output: buildOutputSavings(getCategoryTotals('shaped'), getCategoryTotals('lowered'), samples, prices),
  };
}

function buildOutputSavings(
  shaped: UsageTotal[],
  lowered: UsageTotal[],
  samples: ConversationOutputTotals[],
  prices: PriceTable,
): OutputSavings | null {
  const outputTokens = computeCostItem(shaped, prices).tokens;
  if (outputTokens === 0) return null;
  /** The recorded output is the amount after the reduction, so the savings are `output * r / (1 - r)`. */
  const computeSavedOutput = (totals: UsageTotal[], getReduction: (total: UsageTotal) => number) => {
    const { tokens, usd } = computeCostItem(totals, prices, (total) => getReduction(total) / (1 - getReduction(total)));
    return { tokens, usd, share: tokens / (outputTokens + tokens) };
  };
  // A measurement of one level says nothing about another.
  const effectsByLevel = new Map(
    [...new Set(shaped.map(({ name }) => name))].map((name) => [
      name,
      estimateOutputSavings(samples.filter(({ group, level }) => group === 'holdout' || level === name)),
    ]),
  );
  if (effectsByLevel.values().every(Boolean)) {
    const computeBound = (bound: keyof OutputSavingsEstimate) =>
      computeSavedOutput(shaped, ({ name }) => effectsByLevel.get(name)?.[bound] ?? 0);
    return { basis: 'measured', best: computeBound('share'), low: computeBound('low'), high: computeBound('high') };
  }
  const high = computeSavedOutput(
    [...shaped, ...lowered],
    ({ account, name }) => MAX_OUTPUT_REDUCTION[name || account] ?? 0,
  );
  return { basis: 'estimated', best: null, low: computeSavedOutput(shaped, () => 0), high };
}

/** Finds the tools that are called so often that deferring them would increase the cost. */
export async function findFrequentTools(context: ReportContext): Promise<string[]> {
  const getCategoryTotals = await loadCategoryTotals(context, '30d');
  const minCallCount = Math.max(
    MIN_CALLING_CONVERSATIONS,
    sumCounts(getCategoryTotals('called', '')) / REQUESTS_PER_SEARCH,
  );
  return getCategoryTotals('called').flatMap(({ name, count }) => (name && count >= minCallCount ? name : []));
}
