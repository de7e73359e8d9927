import type { StatusReport } from '../report-types.ts';
import { listCacheExpiries } from './cache.ts';
import type { ReportContext } from './context.ts';
import { buildQuotaReport } from './quota.ts';
import { loadSavingsSummary } from './savings.ts';

export type LedgerStatus = Pick<StatusReport, 'today' | 'apiEquivalent' | 'quota' | 'nextExpiry' | 'lastRequestAt'>;

export async function buildLedgerStatus(context: ReportContext): Promise<LedgerStatus> {
  const { totals, apiEquivalent } = await loadSavingsSummary(context, 'today');
  const unexpired = (await listCacheExpiries(context)).filter(({ expiresAt }) => (expiresAt ?? 0) > context.now);
  // A single-request conversation is usually a side request, such as for a title, whose cache is never reused.
  const multiRequest = unexpired.filter(({ requests }) => requests > 1);
  const [nextExpiry = null] = (multiRequest.length > 0 ? multiRequest : unexpired).sort(
    (a, b) => Number(a.expiresAt) - Number(b.expiresAt),
  );
  return {
    today: totals,
    apiEquivalent,
    quota: (await buildQuotaReport(context)).windows,
    nextExpiry,
    lastRequestAt: await context.ledger.getLastRequestTimes(),
  };
}
