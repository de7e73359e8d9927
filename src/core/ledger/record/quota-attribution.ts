import { MINUTE_MS } from '../../util/time.ts';
import { computeWeightedCosts, listPricedEntries } from '../costs.ts';
import type { PriceTable } from '../prices.ts';
import { getQuotaKey, type QuotaSnapshot } from '../quota.ts';
import type { RequestRecord } from './ledger-update.ts';

/** After a longer gap between two readings, the rise may come from clients that bypass Headroom. */
const MAX_READING_GAP_MS = 10 * MINUTE_MS;
/** Matches the name of a window that limits only one model family. */
const MODEL_WINDOW_NAME = /_(opus|sonnet|haiku)$/;

/**
 * Adds `request` to the `proxied` totals of the windows that its response reports. A window covers the whole account,
 * so only its rise between consecutive requests is attributed to the traffic through Headroom.
 */
export function attributeQuotaSnapshots(
  snapshots: readonly QuotaSnapshot[],
  storedSnapshots: readonly QuotaSnapshot[],
  request: RequestRecord,
  prices: PriceTable,
): QuotaSnapshot[] {
  const { spent, net } = computeWeightedCosts(listPricedEntries(request), prices);
  return snapshots.map((snapshot) => {
    const { name, used, seenAt } = snapshot;
    const previous = storedSnapshots.find(
      (stored) => getQuotaKey(stored) === getQuotaKey(snapshot) && seenAt < (stored.resetsAt ?? 0),
    );
    const proxied = previous?.proxied ?? { used: 0, spent: 0, net: 0 };
    if (!request.model.includes(MODEL_WINDOW_NAME.exec(name)?.[1] ?? '')) return { ...snapshot, proxied };
    const rise = previous && seenAt - previous.seenAt <= MAX_READING_GAP_MS ? used - previous.used : 0;
    // Concurrent responses can report their readings out of order. The signed rises cancel out.
    const proxiedUsed = Math.min(used, Math.max(0, proxied.used + rise));
    return { ...snapshot, proxied: { used: proxiedUsed, spent: proxied.spent + spent, net: proxied.net + net } };
  });
}
