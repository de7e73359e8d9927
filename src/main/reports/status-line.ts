import type { CacheExpiry, QuotaWindow, SavingsTotals, StatusReport } from '../../core/ledger/report-types.ts';
import { formatCompactNumber, formatDuration } from '../../core/util/format.ts';
import { MINUTE_MS } from '../../core/util/time.ts';
import type { TextStyler } from './color.ts';
import { formatTerminalUsd } from './terminal-format.ts';

const CACHE_WARNING_MS = MINUTE_MS;
/** The thresholds of the tray's quota notices. */
const QUOTA_WARNING_RATIO = 0.8;
const QUOTA_CRITICAL_RATIO = 0.95;

export type QuotaUsage = Pick<QuotaWindow, 'name' | 'used' | 'resetsAt'>;

export interface StatusLineReport extends Pick<StatusReport, 'state' | 'level' | 'apiEquivalent'> {
  /** The period that `totals` covers. */
  scope: 'conversation' | 'today';
  totals?: SavingsTotals | null;
  cache?: CacheExpiry | null;
  quota: QuotaUsage[];
}

/** "Headroom saved $1.42 (31%) · cache 4m · 5h 23% · 7d 41%". */
export function formatStatusLine(report: StatusLineReport, style: TextStyler, now = Date.now()): string {
  const { state, scope, totals, cache, quota } = report;
  const saving = totals?.requests
    ? formatSaving(totals, report, style) + (scope === 'today' ? ' today' : '')
    : undefined;
  const segments = [
    state === 'paused' && style('yellow', 'is paused'),
    state === 'degraded' && style('red', 'has a problem'),
    saving ?? (state === 'on' && style('dim', 'has seen no request yet')),
    cache && formatCacheCountdown(cache, style, now),
    ...quota.map((usage) => formatQuotaUsage(usage, style, now)),
  ];
  return `${style('dim', 'Headroom')} ${segments.filter(Boolean).join(style('dim', ' · '))}`;
}

/** The net saving in dollars, or in tokens if no model has a price: "saved $1.42 (31%)", or "cost $0.0030". */
export function formatSaving(
  { usd, tokens }: Pick<SavingsTotals, 'usd' | 'tokens'>,
  { level, apiEquivalent }: Pick<StatusReport, 'level' | 'apiEquivalent'>,
  style: TextStyler,
): string {
  const { net, spent, wouldHaveSaved } = usd ?? tokens;
  const formatAmount = (amount: number): string =>
    usd ? formatTerminalUsd(amount) : `${formatCompactNumber(amount)} tokens`;
  const basis = usd && apiEquivalent ? ' at API prices' : '';
  if (level === 'observe') return `would have saved ${formatAmount(wouldHaveSaved)}${basis}`;
  if (net < 0) return `cost ${style('yellow', formatAmount(-net))}${basis}`;
  const share = spent > 0 ? ` (${Math.round((100 * net) / (spent + net))}%)` : '';
  return `saved ${style('green', formatAmount(net) + share)}${basis}`;
}

function formatCacheCountdown({ expiresAt, lapseUsd }: CacheExpiry, style: TextStyler, now: number): string {
  if (!expiresAt) return '';
  if (expiresAt <= now)
    return style('yellow', `cache expired${lapseUsd ? `, next request +${formatTerminalUsd(lapseUsd)}` : ''}`);
  const text = `cache ${formatDuration(expiresAt - now)} left`;
  return expiresAt - now < CACHE_WARNING_MS ? style('yellow', text) : text;
}

/** A window that has reset is omitted, because its usage is unknown until the next response. */
function formatQuotaUsage({ name, used, resetsAt }: QuotaUsage, style: TextStyler, now: number): string {
  if (used === null || (resetsAt !== null && resetsAt <= now)) return '';
  // Rounds as `formatQuotaPercent` does, which would load Intl's locale data.
  const text = `${name} ${Math.round(100 * (used < 1 ? Math.min(used, 0.99) : used))}% used`;
  if (used < QUOTA_WARNING_RATIO) return text;
  const reset = resetsAt === null ? '' : `, resets in ${formatDuration(resetsAt - now)}`;
  return style(used < QUOTA_CRITICAL_RATIO ? 'yellow' : 'red', text + reset);
}
