// The wording of quota windows, shared by the dashboard, the tray and the terminal.
import { formatDuration, formatPercent, UNKNOWN_VALUE } from '../util/format.ts';
import { formatProviderName } from '../util/labels.ts';
import type { QuotaWindow } from './report-types.ts';

const WARNING_RATIO = 0.9;

/** Returns `window` without its readings if it has reset by `now`. A displayed report can outlast a reset. */
export const expireQuotaWindow = (window: QuotaWindow, now: number): QuotaWindow =>
  window.resetsAt !== null && now >= window.resetsAt
    ? { ...window, used: null, projected: null, exhaustedAt: null, spared: null }
    : window;

export const formatQuotaAccount = ({ provider, account }: QuotaWindow): string =>
  formatProviderName(provider) + (account ? ` (account ${account})` : '');

/** Never rounds up to 100%, which would mean that the limit is reached. */
export const formatQuotaPercent = (used: number | null): string =>
  formatPercent(used !== null && used < 1 ? Math.min(used, 0.99) : used);

export const formatWindowName = (name: string): string =>
  name
    .replace(/^(\d+)([hd])(?=$|[_ ])/, (_, count, unit) => `${count}-${unit === 'h' ? 'hour' : 'day'} window`)
    .replaceAll('_', ' ');

export function describeQuotaPace(
  { used, projected, exhaustedAt }: QuotaWindow,
  now: number,
): [text: string, tone: 'good' | 'warn' | 'bad'] {
  if (used !== null && used >= 1) return ['Limit reached', 'bad'];
  if (exhaustedAt !== null)
    return [exhaustedAt > now ? `Runs out in ${formatDuration(exhaustedAt - now)}` : 'May have run out', 'warn'];
  const tone = (used ?? 0) >= WARNING_RATIO ? 'warn' : 'good';
  return [projected === null ? UNKNOWN_VALUE : `On track for ${formatQuotaPercent(projected)} by the reset`, tone];
}
