import { computeRatio } from '../../util/collections.ts';
import { DAY_MS } from '../../util/time.ts';
import type { QuotaSnapshot } from '../quota.ts';
import type { QuotaReport, QuotaWindow } from '../report-types.ts';
import type { ReportContext } from './context.ts';

/** Earlier in a window, a single request would dominate the projection. */
const MIN_ELAPSED_RATIO = 0.05;

export async function buildQuotaReport({ ledger, now }: ReportContext): Promise<QuotaReport> {
  const snapshotsByProvider = Map.groupBy(await ledger.listQuotaSnapshots(), ({ provider }) => provider);
  const windows = [...snapshotsByProvider.values()]
    .flatMap(labelAccounts)
    .map((snapshot) => buildQuotaWindow(snapshot, now));
  return { active: windows.some(({ used }) => used !== null), windows };
}

/** Keeps `account` only if the snapshots of one provider have several, and drops superseded ones that have none. */
function labelAccounts(snapshots: QuotaSnapshot[]): QuotaSnapshot[] {
  const current = snapshots.filter(
    ({ account, name, seenAt }) => account || !snapshots.some((other) => other.name === name && other.seenAt > seenAt),
  );
  const hasSeveralAccounts = new Set(current.map(({ account }) => account)).size > 1;
  return hasSeveralAccounts ? current : current.map(({ account, ...snapshot }) => snapshot);
}

function buildQuotaWindow({ proxied, ...reading }: QuotaSnapshot, now: number): QuotaWindow {
  const { used, resetsAt, lengthMs, seenAt } = reading;
  const unprojected = { ...reading, projected: null, exhaustedAt: null, spared: null };
  if (now >= (resetsAt ?? seenAt + (lengthMs ?? DAY_MS))) return { ...unprojected, used: null };
  if (!resetsAt || !lengthMs) return unprojected;
  const startedAt = resetsAt - lengthMs;
  const elapsedMs = now - startedAt;
  const projected = elapsedMs >= lengthMs * MIN_ELAPSED_RATIO ? (used * lengthMs) / elapsedMs : null;
  return {
    ...reading,
    projected,
    exhaustedAt: projected !== null && projected > 1 ? Math.round(startedAt + elapsedMs / used) : null,
    // Providers do not publish window sizes in tokens, so utilization is assumed proportional to the API cost.
    spared: proxied ? computeRatio(proxied.used * proxied.net, proxied.spent) : null,
  };
}
