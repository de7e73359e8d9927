import { expireQuotaWindow, formatQuotaAccount, formatQuotaPercent } from '../../core/ledger/quota-labels.ts';
import type { CacheExpiry, QuotaWindow, StatusReport } from '../../core/ledger/report-types.ts';
import { formatCompactNumber, formatDuration, formatUsd, UNKNOWN_VALUE } from '../../core/util/format.ts';
import { formatAgentName } from '../../core/util/labels.ts';

export function formatServiceStateLabel({ paused, level }: StatusReport): string {
  if (paused) return 'Headroom is paused';
  return level === 'observe' ? 'Headroom is observing' : `Headroom is on (${level})`;
}

export function formatSavingsLabel({ today, apiEquivalent }: StatusReport): string {
  if (!today) return `Net saved today: ${UNKNOWN_VALUE}`;
  if (today.requests === 0) return 'No requests yet today';
  const amount = today.usd ? `${formatUsd(today.usd.net)}${apiEquivalent ? ' at API prices' : ''}` : 'unpriced';
  return `Net saved today: ${amount}, ${formatCompactNumber(today.tokens.net)} tokens`;
}

export const formatQuotaName = (window: QuotaWindow): string => `${formatQuotaAccount(window)} ${window.name}`;

export function formatQuotaUsage(window: QuotaWindow, now: number): string {
  const { used, resetsAt, exhaustedAt } = expireQuotaWindow(window, now);
  if (used === null) return UNKNOWN_VALUE;
  const parts = [`${formatQuotaPercent(used)} used`];
  if (exhaustedAt !== null && exhaustedAt > now) parts.push(`runs out in ${formatDuration(exhaustedAt - now)}`);
  if (resetsAt !== null && resetsAt > now) parts.push(`resets in ${formatDuration(resetsAt - now)}`);
  return parts.join(', ');
}

export function formatCacheExpiryLabel(expiry: CacheExpiry | null, now: number): string | undefined {
  if (!expiry?.expiresAt || expiry.expiresAt <= now) return undefined;
  const cost = expiry.lapseUsd === null ? '' : `, then resuming costs ${formatUsd(expiry.lapseUsd)} more`;
  return `Cache of ${expiry.project || formatAgentName(expiry.agent)} expires in ${formatDuration(expiry.expiresAt - now)}${cost}`;
}
