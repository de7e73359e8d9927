import { DAY_MS, HOUR_MS, MINUTE_MS } from '../util/time.ts';
import type { Period } from './report-types.ts';

/** The interval lengths by which totals are aggregated. */
export type TimeGranularity = 'hour' | 'day' | 'all';

/** Selects the totals of one granularity whose start is in [`since`, `until`). */
export interface TotalsRange {
  granularity: TimeGranularity;
  since: number;
  until: number;
}

/** Local calendar days as `YYYY-MM-DD`, both inclusive. An absent bound is open. */
export interface DateRange {
  since?: string;
  until?: string;
}

export type ReportPeriod = Period | DateRange;

/** Returns the fields by which a report states its period. */
export const describePeriod = (period: ReportPeriod): DateRange & { period: Period | 'custom' } =>
  typeof period === 'string' ? { period } : { period: 'custom', ...period };

const PERIOD_DAYS = { today: 1, '7d': 7, '30d': 30 };

/** Returns the start of the interval containing `timestamp`, in local time. UTC offsets may be fractional hours. */
export function getIntervalStart(granularity: TimeGranularity, timestamp: number): number {
  if (granularity === 'all') return 0;
  if (granularity === 'day') return new Date(timestamp).setHours(0, 0, 0, 0);
  return timestamp - ((timestamp - new Date(timestamp).getTimezoneOffset() * MINUTE_MS) % HOUR_MS);
}

function addCalendarDays(timestamp: number, dayCount: number): number {
  const date = new Date(timestamp);
  return getIntervalStart('day', date.setDate(date.getDate() + dayCount));
}

const parseLocalDate = (date: string): number => new Date(`${date}T00:00`).getTime();

export function getPeriodStart(period: ReportPeriod, now: number): number {
  if (typeof period === 'object') return period.since ? parseLocalDate(period.since) : 0;
  return period === 'all' ? 0 : addCalendarDays(now, 1 - PERIOD_DAYS[period]);
}

/** Returns the last millisecond of `period`, or `now` if that is earlier. */
export const getPeriodEnd = (period: ReportPeriod, now: number): number =>
  typeof period === 'object' && period.until
    ? Math.min(now, addCalendarDays(parseLocalDate(period.until), 1) - 1)
    : now;

/** Maps a stored day `start`, possibly from another time zone, to the local day that contains its noon. */
export const toLocalDayStart = (start: number): number => getIntervalStart('day', start + DAY_MS / 2);

/** Covers the days from `day` through today. Later days were recorded while the system clock was ahead. */
export const createDailyRange = (day: number, now: number): TotalsRange => ({
  granularity: 'day',
  since: day - DAY_MS / 2,
  until: addCalendarDays(now, 1) - DAY_MS / 2,
});

export const createHourlyRange = (timestamp: number, now: number): TotalsRange => ({
  granularity: 'hour',
  since: getIntervalStart('hour', timestamp),
  until: now + 1,
});

export const createPeriodDayRange = (period: ReportPeriod, now: number): TotalsRange =>
  createDailyRange(getPeriodStart(period, now), getPeriodEnd(period, now));

export const createPeriodRange = (period: ReportPeriod, now: number): TotalsRange =>
  period === 'all' ? { granularity: 'all', since: 0, until: 1 } : createPeriodDayRange(period, now);

/** Lists the start timestamp of every hour or day between `from` and `to`. */
export function listIntervalStarts(step: 'hour' | 'day', from: number, to: number): number[] {
  const starts: number[] = [];
  for (
    let timestamp = getIntervalStart(step, from);
    timestamp <= to;
    timestamp = step === 'hour' ? timestamp + HOUR_MS : addCalendarDays(timestamp, 1)
  )
    starts.push(timestamp);
  return starts;
}
