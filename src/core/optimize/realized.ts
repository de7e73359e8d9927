// Measures what each applied lever has saved: in the ledger if it works in the proxy, and otherwise in the transcripts.
import { addCosts, ZERO_COST } from '../audit/costs.ts';
import type { TokenCost } from '../audit/types.ts';
import { createHourlyRange } from '../ledger/periods.ts';
import type { ExtrasReport } from '../ledger/report-types.ts';
import { loadCategoryTotals, type ReportContext } from '../ledger/reports/context.ts';
import { buildExtrasReport } from '../ledger/reports/extras.ts';
import { computeSavingsTotals } from '../ledger/reports/savings-totals.ts';
import { sumBy } from '../util/collections.ts';
import { formatLocalDate } from '../util/format.ts';
import { DAY_MS } from '../util/time.ts';
import type { TracedHistory } from './history.ts';
import { getItemKey } from './prompt-items.ts';
import type { Scenario } from './simulate.ts';
import type { ConversationTrace } from './trace.ts';
import type { AppliedLever, RealizedSaving } from './types.ts';

export type LedgerQuery = <Report>(buildReport: (context: ReportContext) => Promise<Report>) => Promise<Report>;

/** The ledger keeps hourly totals for a limited time, and agents delete old transcripts. */
const MAX_MEASURED_MS = 30 * DAY_MS;

/** The items of the ledger's report that make up each setting's net saving. */
const LEDGER_ITEMS: Record<string, ((extras: ExtrasReport) => TokenCost[]) | undefined> = {
  keepWarm: ({ keptWarm, pings }) => [keptWarm, pings],
  historyPruning: ({ pruned }) => [pruned],
  outputShaper: ({ output, instructions }) => [
    output ? (output.best ?? addCosts(ZERO_COST, output.high, 1 / 2)) : ZERO_COST,
    instructions,
  ],
};

/** Returns `undefined` if there has been no request since `lever` was applied. */
export async function measureRealizedSaving(
  lever: AppliedLever,
  history: TracedHistory,
  queryLedger: LedgerQuery,
): Promise<RealizedSaving | undefined> {
  const since = Math.max(lever.appliedAt, Date.now() - MAX_MEASURED_MS);
  const listItems = lever.change.type === 'setting' ? LEDGER_ITEMS[lever.change.key] : undefined;
  const saving = listItems
    ? await queryLedger((context) => measureInLedger(context, since, listItems))
    : measureInTranscripts(lever, history, since);
  return saving.requests > 0 ? { ...saving, since } : undefined;
}

async function measureInLedger(
  context: ReportContext,
  since: number,
  listItems: (extras: ExtrasReport) => TokenCost[],
) {
  const { ledger, prices, now } = context;
  const bill = computeSavingsTotals(await ledger.getTotals('total', createHourlyRange(since, now)), prices);
  const getCategoryTotals = await loadCategoryTotals(context, { since: formatLocalDate(since) });
  const items = listItems(await buildExtrasReport(context, getCategoryTotals));
  const saving = items.reduce((sum, item) => addCosts(sum, item), ZERO_COST);
  const share = bill.usd?.spent
    ? (saving.usd ?? 0) / (bill.usd.spent + bill.usd.net)
    : saving.tokens / (bill.tokens.spent + bill.tokens.net || 1);
  return { usd: bill.usd && (saving.usd ?? 0), share, requests: bill.requests };
}

/** Compares the conversations that began after `since` with a simulation of them without `lever`. */
function measureInTranscripts(lever: AppliedLever, wholeHistory: TracedHistory, since: number) {
  const history = wholeHistory.filter(({ startedAt }) => startedAt >= since);
  const computeSaving = history.compareWith((trace) => revertLever(lever, trace), {
    needsReplay: lever.change.type === 'setting',
  });
  return { ...history.toSaving(computeSaving(() => ({}))), requests: history.requestCount };
}

/** Returns the scenario in which `lever` was not applied to `trace`. It is empty if the lever had no effect there. */
function revertLever({ change, previousValue }: AppliedLever, trace: ConversationTrace): Scenario {
  if (change.type === 'setting') return trace.wasProxied ? { level: previousValue as Scenario['level'] } : {};
  if (trace.agent !== change.agent || trace.client.isSubagent) return {};
  if (change.type === 'long-cache-ttl') return { cacheTtl: 'short' };
  const absentItems = change.items.filter((item) => !trace.items.has(getItemKey(item)));
  return { prefixTokens: sumBy(absentItems, ({ tokens }) => tokens ?? 0) };
}
