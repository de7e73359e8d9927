import { extendsCachedHistory } from '../../prompt-cache/cache-state.ts';
import type { PriceTable } from '../prices.ts';
import type { Ledger } from '../types.ts';
import { createBranchId, selectBranch } from './branches.ts';
import type { ExchangeSummary } from './exchange-summary.ts';
import { computeLedgerUpdate, type RequestRecord } from './ledger-update.ts';
import { attributeQuotaSnapshots } from './quota-attribution.ts';
import type { TokenCountCache } from './token-counts.ts';

interface RecordingContext {
  ledger: Ledger;
  prices: PriceTable;
  tokenCountCache: TokenCountCache;
}

/** Counts and accounts for one exchange from what `ledger` holds of its conversation, and writes it there. */
export async function recordExchange(
  { ledger, prices, tokenCountCache }: RecordingContext,
  summary: ExchangeSummary,
  exchangeId?: string,
): Promise<RequestRecord> {
  const { conversation, previous } = await resolveConversation(ledger, summary);
  // A result that the conversation's last billed request carried is not new, even if the ledger lacks its record ID.
  const billedEntryCount = previous && extendsCachedHistory(summary, previous.cache) ? previous.cache.entries : 0;
  const results = summary.results.map((result) =>
    result.isResent && result.index < billedEntryCount ? { ...result, isResent: false, newResult: undefined } : result,
  );
  const tokenCounts = await tokenCountCache.countTokens({ ...summary, results }, (ids) =>
    ledger.getResultsByRecord(ids),
  );
  const update = computeLedgerUpdate({ ...summary, conversation }, tokenCounts, prices, previous?.cache);
  if (summary.quota.length > 0) {
    const storedSnapshots = await ledger.listQuotaSnapshots();
    await ledger.recordQuota(attributeQuotaSnapshots(summary.quota, storedSnapshots, update.request, prices));
  }
  await ledger.recordUpdates([{ ...update, exchangeId }]);
  return update.request;
}

async function resolveConversation(ledger: Ledger, { conversation, branch }: ExchangeSummary) {
  if (branch === undefined) return { conversation, previous: await ledger.getConversation(conversation) };
  const branches = await ledger.listBranches(conversation);
  const previous = selectBranch(branches, branch);
  return { conversation: previous?.conversation ?? createBranchId(conversation, branch, branches[0]), previous };
}
