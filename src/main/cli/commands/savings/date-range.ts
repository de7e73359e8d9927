// Parses the `--since` and `--until` options. Days are computed as UTC dates, so that no clock change affects them.
import { HeadroomError } from '../../../../core/errors.ts';
import type { DateRange } from '../../../../core/ledger/periods.ts';
import { parseDateColumn } from '../../../../core/text/dates.ts';
import { formatLocalDate } from '../../../../core/util/format.ts';
import { DAY_MS } from '../../../../core/util/time.ts';

/** The first and the last day that a value names, as UTC timestamps. */
type DaySpan = [first: number, last: number];

const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_OFFSET = /^(\d{1,4}) ?(?:(d|days?)|w|weeks?)(?: ago)?$/;
const COMPACT_DATE = /^(\d{4})(\d\d)(\d\d)$/;
const MONTH_WITH_YEAR = /^(\d{4}[-/]\d\d?|\p{L}+\.?[-/, ]+\d{4})$/u;
const NUMERIC_DATE_WITH_YEAR_LAST = /^(\d\d?)[-/](\d\d?)[-/]\d+$/;
const TIME_OF_DAY = /\d:\d/;
/** The year that `parseDateColumn` gives a date without one. */
const MISSING_YEAR = 2000;
const FORMAT_HINT = 'Use a form such as 2027-01-09, 20270109, "9 Jan", 2027-01, yesterday, monday or "7 days ago".';

/** Converts the options to local calendar days. A month or a year stands for its first day in `since`, else its last. */
export function parseDateRange(options: DateRange, now: number): DateRange {
  const today = Date.parse(formatLocalDate(now));
  const parseOption = (name: keyof DateRange, spanIndex: 0 | 1): string | undefined => {
    const value = options[name];
    if (value === undefined) return undefined;
    const text = value.trim().toLowerCase().replace(/\s+/g, ' ');
    const day = (parseRelativeDate(text, today) ?? parseCalendarDate(text, today))[spanIndex];
    if (Number.isNaN(day))
      throw new HeadroomError('invalid_request', `--${name} "${value}" ${describeInvalidDate(text)}`);
    return new Date(day).toISOString().slice(0, 'YYYY-MM-DD'.length);
  };
  const [since, until] = [parseOption('since', 0), parseOption('until', 1)];
  if (since && until && since > until)
    throw new HeadroomError('invalid_request', `--since ${since} is after --until ${until}.`);
  return { since, until };
}

function parseRelativeDate(text: string, today: number): DaySpan | undefined {
  const date = new Date(today);
  if (text === 'this month' || text === 'last month')
    return getMonthSpan(date.getUTCFullYear(), date.getUTCMonth() - Number(text === 'last month'));
  const getDaySpan = (daysAgo: number): DaySpan => [today - daysAgo * DAY_MS, today - daysAgo * DAY_MS];
  if (text === 'today' || text === 'yesterday') return getDaySpan(Number(text === 'yesterday'));
  const [, count, dayUnit] = DAY_OFFSET.exec(text) ?? [];
  if (count) return getDaySpan(Number(count) * (dayUnit ? 1 : 7));
  const weekday = text.length >= 3 ? WEEKDAYS.findIndex((name) => name.startsWith(text)) : -1;
  return weekday === -1 ? undefined : getDaySpan((date.getUTCDay() - weekday + 7) % 7);
}

/** A date without a year is the latest one up to `today`. Returns `NaN`s for an invalid or ambiguous `text`. */
function parseCalendarDate(text: string, today: number): DaySpan {
  if (/^20\d\d$/.test(text)) return [Date.UTC(Number(text), 0, 1), Date.UTC(Number(text), 11, 31)];
  const isMonthName = /^\p{L}+$/u.test(text);
  const [timestamp = Number.NaN] = parseDateColumn([
    isMonthName ? `1 ${text}` : text.replace(COMPACT_DATE, '$1-$2-$3'),
  ]).values;
  if (TIME_OF_DAY.test(text)) return [Number.NaN, Number.NaN];
  const date = new Date(timestamp);
  if (date.getUTCFullYear() === MISSING_YEAR && !text.includes(`${MISSING_YEAR}`)) {
    const currentYear = new Date(today).getUTCFullYear();
    date.setUTCFullYear(currentYear - Number(new Date(timestamp).setUTCFullYear(currentYear) > today));
    // February 29 has become March 1.
    if (date.getUTCDate() !== new Date(timestamp).getUTCDate()) return [Number.NaN, Number.NaN];
  }
  if (isMonthName || MONTH_WITH_YEAR.test(text)) return getMonthSpan(date.getUTCFullYear(), date.getUTCMonth());
  return [date.getTime(), date.getTime()];
}

const getMonthSpan = (year: number, month: number): DaySpan => [Date.UTC(year, month, 1), Date.UTC(year, month + 1, 0)];

function describeInvalidDate(text: string): string {
  if (TIME_OF_DAY.test(text)) return `has a time of day, but reports cover whole days. ${FORMAT_HINT}`;
  const [, first, second] = NUMERIC_DATE_WITH_YEAR_LAST.exec(text) ?? [];
  if ([first, second].every((part) => Number(part) >= 1 && Number(part) <= 12))
    return `is ambiguous: the month could be ${first} or ${second}. ${FORMAT_HINT}`;
  return `is not a date. ${FORMAT_HINT}`;
}
