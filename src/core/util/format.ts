import { DAY_MS, HOUR_MS, MINUTE_MS } from './time.ts';

/** For text that a model reads, so without digit grouping: "1 line", "3 matches", "2000 entries". */
export function formatPlainCount(count: number, unit: string): string {
  if (count === 1) return `1 ${unit}`;
  return `${count} ${unit.replace(/(?<=[^aeiou])y$/, 'ie').replace(/(ch|sh|ss|x)$/, '$1e')}s`;
}

/** "a, b and 3 more". */
export const formatList = (items: readonly string[], maxItemCount: number): string =>
  items.slice(0, maxItemCount).join(', ') +
  (items.length > maxItemCount ? ` and ${items.length - maxItemCount} more` : '');

export const formatLocalDate = (timestamp: number): string => new Date(timestamp).toLocaleDateString('sv');

/** Displayed for a missing value, which must not look like zero. */
export const UNKNOWN_VALUE = '–';

type OptionalNumber = number | null | undefined;

/** `Intl` objects are created on first use, because loading their locale data would delay the service's start. */
function createNumberFormatter(options: Intl.NumberFormatOptions): (value: OptionalNumber) => string {
  let formatter: Intl.NumberFormat | undefined;
  return (value) => {
    if (value === null || value === undefined) return UNKNOWN_VALUE;
    formatter ??= new Intl.NumberFormat('en-US', { signDisplay: 'negative', ...options });
    return formatter.format(value).replace('-', '−');
  };
}

export const formatInteger = createNumberFormatter({ maximumFractionDigits: 0 });
export const formatCompactNumber = createNumberFormatter({ notation: 'compact', maximumSignificantDigits: 3 });
export const formatPercent = createNumberFormatter({ style: 'percent', maximumFractionDigits: 0 });
export const formatPrecisePercent = createNumberFormatter({
  style: 'percent',
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

/** Formats net savings as a `ratio` of the estimated bill without Headroom. */
export const formatBillChange = (ratio: number | null): string =>
  ratio === null
    ? UNKNOWN_VALUE
    : `about ${formatPrecisePercent(Math.abs(ratio))} ${ratio < 0 ? 'added to' : 'off'} the bill`;

const formatCents = createNumberFormatter({ style: 'currency', currency: 'USD' });
const formatFractionalCents = createNumberFormatter({ style: 'currency', currency: 'USD', minimumFractionDigits: 4 });

/** One request saves less than a cent, so small amounts get more digits. */
export const formatUsd = (usd: OptionalNumber): string =>
  usd && Math.abs(usd) < 1 ? formatFractionalCents(usd) : formatCents(usd);

/** Returns one format for all of `amounts`, so that a column's decimal points align: cents once any reaches $1. */
export function createUsdFormatter(amounts: readonly OptionalNumber[]): (usd: OptionalNumber) => string {
  if (amounts.every((usd) => Math.abs(usd ?? 0) < 1)) return formatFractionalCents;
  return (usd) => (usd && usd > 0 && usd < 0.005 ? '<$0.01' : formatCents(usd));
}

/** Formats `cost` in dollars, or in tokens if the model has no price. */
export function formatCost(cost: { usd: number | null; tokens: number } | null): string {
  if (!cost) return UNKNOWN_VALUE;
  return cost.usd === null ? `${formatCompactNumber(cost.tokens)} tokens` : formatUsd(cost.usd);
}

export const formatAxisUsd = createNumberFormatter({ style: 'currency', currency: 'USD', maximumFractionDigits: 4 });

const formatTwoDigits = createNumberFormatter({ maximumSignificantDigits: 2 });

export const formatMilliseconds = (ms: OptionalNumber): string =>
  ms === null || ms === undefined ? UNKNOWN_VALUE : `${formatTwoDigits(ms)} ms`;

export const formatBytes = (count: number): string =>
  count < 2 ** 20 ? `${formatInteger(count / 2 ** 10)} KB` : `${formatCompactNumber(count / 2 ** 20)} MB`;

export const formatCount = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatInteger(count)} ${count === 1 ? noun : plural}`;

/** States which requests a percentage of the bill covers. It excludes unpriced ones unless all are unpriced. */
export function formatCoverage({
  requests,
  unpricedRequests,
  usd,
}: {
  requests: number;
  unpricedRequests: number;
  usd: unknown;
}): string {
  const total = formatCount(requests, 'request');
  return usd && unpricedRequests > 0
    ? `over the ${formatInteger(requests - unpricedRequests)} of ${total} with a price`
    : `over ${total}`;
}

function createDateFormatter(options: Intl.DateTimeFormatOptions): (timestamp: number) => string {
  let formatter: Intl.DateTimeFormat | undefined;
  return (timestamp) => {
    formatter ??= new Intl.DateTimeFormat(undefined, options);
    return formatter.format(timestamp);
  };
}

export const formatHourMinute = createDateFormatter({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
export const formatMonthDay = createDateFormatter({ month: 'short', day: 'numeric' });
const formatTimeOfDay = createDateFormatter({ timeStyle: 'medium', hourCycle: 'h23' });

/** Formats `timestamp` as a time of day, preceded by the date unless it is today. */
export const formatTimestamp = (timestamp: number): string =>
  new Date(timestamp).toDateString() === new Date().toDateString()
    ? formatTimeOfDay(timestamp)
    : `${formatMonthDay(timestamp)}, ${formatHourMinute(timestamp)}`;

/** To two units: "3d 4h", "2h 5m", "40s". */
export function formatDuration(ms: number): string {
  const formatUnitPair = (large: number, largeUnit: string, small: number, smallUnit: string): string => {
    const rest = Math.floor((ms % large) / small);
    return `${Math.floor(ms / large)}${largeUnit}${rest > 0 ? ` ${rest}${smallUnit}` : ''}`;
  };
  if (ms >= DAY_MS) return formatUnitPair(DAY_MS, 'd', HOUR_MS, 'h');
  if (ms >= HOUR_MS) return formatUnitPair(HOUR_MS, 'h', MINUTE_MS, 'm');
  return ms >= MINUTE_MS ? `${Math.floor(ms / MINUTE_MS)}m` : `${Math.max(0, Math.floor(ms / 1000))}s`;
}

/** To the second within the hour: "4:07". */
export function formatCountdown(ms: number): string {
  if (ms >= HOUR_MS) return formatDuration(ms);
  return `${Math.floor(ms / MINUTE_MS)}:${String(Math.floor((ms % MINUTE_MS) / 1000)).padStart(2, '0')}`;
}

export function formatTimeAgo(timestamp: number | undefined, now: number): string {
  if (timestamp === undefined) return UNKNOWN_VALUE;
  return now - timestamp < 5000 ? 'just now' : `${formatDuration(now - timestamp)} ago`;
}
