/** The cells of one column as milliseconds since the epoch. A time without a zone is read as UTC. */
export interface DateColumn {
  /** `NaN` where a cell is unreadable or ambiguous. */
  values: Float64Array;
  /** The number of `NaN` values, blank cells included. */
  unreadableCount: number;
  /** Parses an operand to compare with `values`, in the column's day and month order. */
  parseValue(text: string): number;
}

interface DateParts {
  year?: number;
  month: number;
  day: number;
  /** Milliseconds since midnight UTC of that day. It may exceed one day. */
  time: number;
  /** The date is numeric with the year last, so `month` and `day` may be the other way round. */
  isOrderUnknown: boolean;
}

const MAX_DATE_CHARS = 64;
/** The common case, which `Date.parse` reads faster. It does not reject February 30, so it gets no such day. */
const ISO_DATE =
  /^\d{4}-(?:\d\d-(?:[01]\d|2[0-8])|(?!02)\d\d-(?:29|30))(?:T\d\d:\d\d:\d\d(?:\.\d{1,3})?(?:Z|[-+]\d\d:\d\d))?$/;
/** Text without a digit, or a plain number. Most cells are one of these, and no date is. */
const NOT_DATE = /^(?:\D*|\d*\.?\d*)$/;
const TIME =
  /(?:^|[T_:, ]+(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?\b)? ?(?:Z|UTC|GMT)? ?(?:([-+]\d\d):?(\d\d)?)? ?([a-z]{3,4}\b)?(?= \d{4}\b|$)/i;
const TRAILING_OFFSET = /(:\d\d)( \d{4})( [-+]\d{4})$/;
// biome-ignore format: a table
const ZONE_HOURS = new Map(Object.entries({
  UTC: 0, GMT: 0, CET: 1, CEST: 2, EET: 2, EEST: 3, MSK: 3, JST: 9, KST: 9, AEST: 10, AEDT: 11,
  EST: -5, EDT: -4, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7,
}));
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +/i;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?`;
const MONTH_NAME = String.raw`(?<name>\p{L}{3,10})\.?`;
/** For lowercase text, because `\p{L}` is slow to compile with the `i` flag. */
const DATE_PATTERNS = [
  String.raw`(?<year>\d{4})(?:[-/年]|\.(?=\d+\.)) ?(?<month>\d\d?)(?:月|[-/.月] ?(?<day>\d\d?)日?)?`,
  String.raw`(?<month>\d\d?)(?<separator>[-/]|\.(?=\d+\.\d{4}|\d\d\.\d\d$))(?<day>\d\d?)\k<separator>(?<year>\d{4}|\d\d)`,
  String.raw`${DAY}(?: de |[-/ ]*)${MONTH_NAME}(?:(?: de |[-/, ]*)(?<year>\d{4}|\d\d))?`,
  String.raw`${MONTH_NAME}[-/ ]+${DAY}(?:[-/, ]+(?<year>\d{4}))?`,
  String.raw`${MONTH_NAME}[-/, ]+(?<year>\d{4})`,
].map((source) => new RegExp(`^${source}$`, 'u'));
/** Twelve names per language. Loading them from `Intl` would block the thread for tens of milliseconds. */
const MONTH_NAMES = [
  'january february march april may june july august september october november december',
  'januar februar märz april mai juni juli august september oktober november dezember',
  'janvier février mars avril mai juin juillet août septembre octobre novembre décembre',
  'enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre',
  'gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre',
  'janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro',
  'januari februari maart april mei juni juli augustus september oktober november december',
].flatMap((names) => names.split(' '));
/** A leap year, so that "Feb 29" is valid without a year. */
const DEFAULT_YEAR = 2000;

/**
 * Parses `cells` as dates with optional times and zones. The column as a whole decides whether 03/04/2024 has the day
 * first. If no cell decides it, such cells are unreadable.
 */
export function parseDateColumn(cells: readonly string[]): DateColumn {
  const cellParts = cells.map(splitDate);
  const isDayFirst = cellParts.some((parts) => parts?.isOrderUnknown && parts.month > 12);
  const isMonthFirst = cellParts.some((parts) => parts?.isOrderUnknown && parts.day > 12);
  const hasYears = cellParts.some((parts) => parts?.year !== undefined);
  // A log without years that runs from December into January.
  const months = new Set(cellParts.map((parts) => parts?.month));
  const crossesNewYear = months.has(12) && months.has(1) && !months.has(6);

  const computeValue = (parts: DateParts | undefined): number => {
    if (!parts || (parts.year !== undefined) !== hasYears) return Number.NaN;
    let { month, day } = parts;
    if (parts.isOrderUnknown) {
      if (isDayFirst === isMonthFirst && month !== day && month <= 12 && day <= 12) return Number.NaN;
      if (month > 12 || (isDayFirst && day <= 12)) [month, day] = [day, month];
    }
    const year = parts.year ?? (crossesNewYear && month > 6 ? DEFAULT_YEAR - 1 : DEFAULT_YEAR);
    const midnight = Date.UTC(year, month - 1, day);
    const isValid = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || new Date(midnight).getUTCDate() === day);
    return isValid ? midnight + parts.time : Number.NaN;
  };
  const values = new Float64Array(cellParts.map(computeValue));
  return {
    values,
    unreadableCount: values.reduce((count, value) => count + Number(Number.isNaN(value)), 0),
    parseValue: (text) => computeValue(splitDate(text)),
  };
}

function splitDate(cell: string): DateParts | undefined {
  if (cell.length > MAX_DATE_CHARS) return undefined;
  if (ISO_DATE.test(cell)) return { year: 1970, month: 1, day: 1, time: Date.parse(cell), isOrderUnknown: false };
  if (NOT_DATE.test(cell)) return undefined;
  const text = cell.replace(/\s+/g, ' ').trim().replace(WEEKDAY, '').replace(TRAILING_OFFSET, '$1$3$2');
  const timeMatch = TIME.exec(text);
  const time = timeMatch ? computeTime(timeMatch) : 0;
  const dateText = timeMatch ? text.replace(timeMatch[0], '') : text;
  if (dateText !== lastDay.text) lastDay = { text: dateText, parts: splitDay(dateText.toLowerCase()) };
  return lastDay.parts && { ...lastDay.parts, time };
}

/** Consecutive timestamps mostly have the same day. */
let lastDay: { text: string; parts?: DateParts } = { text: '' };

function splitDay(dateText: string): DateParts | undefined {
  for (const pattern of DATE_PATTERNS) {
    const { year, month, name, day = '1', separator } = pattern.exec(dateText)?.groups ?? {};
    if (!month && !name) continue;
    return {
      year: year?.length === 2 ? Number(year) + (Number(year) < 69 ? 2000 : 1900) : year ? Number(year) : undefined,
      // Dates with dots have the day first in every locale.
      month: name ? parseMonthName(name) : Number(separator === '.' ? day : month),
      day: Number(separator === '.' ? month : day),
      time: 0,
      isOrderUnknown: separator !== undefined && separator !== '.',
    };
  }
  return undefined;
}

function computeTime([, hour, minute, second, fraction, meridiem, offsetHours, offsetMinutes, zone]: string[]): number {
  if (Number(hour) > (meridiem ? 12 : 24) || Number(minute) > 59) return Number.NaN;
  const hours = meridiem ? (Number(hour) % 12) + (meridiem.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  const offset = offsetHours
    ? Number(offsetHours) * 60 + Number(`${offsetHours[0]}${offsetMinutes ?? 0}`)
    : (ZONE_HOURS.get(zone ?? 'UTC') ?? Number.NaN) * 60;
  return (hours * 60 + Number(minute) - offset) * 60_000 + Number(`${second ?? 0}.${fraction ?? 0}`) * 1000;
}

/** Returns the month, from 1, of a lowercase name or its abbreviation, or `NaN`. */
function parseMonthName(prefix: string): number {
  const index = MONTH_NAMES.findIndex((name) => name.startsWith(prefix));
  return index === -1 ? Number.NaN : (index % 12) + 1;
}
