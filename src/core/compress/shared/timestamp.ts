const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?';
const TIME_OF_DAY = String.raw`\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?`;
const ZONE = String.raw`(?:Z| ?[-+]\d\d:?\d\d| UTC| GMT)?`;

/** A time of day, with the date before it if that is unambiguous. `17/06/09` could be in any order. */
export const TIMESTAMP_SOURCE = `${[
  String.raw`\d{4}[-/.年]\d\d?[-/.月]\d\d?日?[T _]${TIME_OF_DAY}${ZONE}`, // ISO 8601 and its variants
  String.raw`\d{4}-\d\d-\d\d-\d\d\.\d\d\.\d\d(?:\.\d{1,9})?`, // Db2 and other IBM systems
  String.raw`${WEEKDAY}\d\d?[-/ ]${MONTH}[-/ ]\d{4}[: ]${TIME_OF_DAY}${ZONE}`, // access logs, Tomcat, Redis
  String.raw`${WEEKDAY}${MONTH} {1,2}\d\d?,? (?:\d{4} )?${TIME_OF_DAY}(?: (?:[AP]M|(?:19|20)\d\d(?=\]| *$)))?`, // syslog, ctime
  `${TIME_OF_DAY}(?: [AP]M)?`,
]
  .map((source) => `(?:${source})`)
  .join('|')}`;

/** A date without a time that has a month name, and would otherwise be several tokens. */
export const NAMED_DATE_SOURCE = String.raw`\d\d? ${MONTH}[a-z]{0,6} \d{4}|${MONTH}[a-z]{0,6} \d\d?, \d{4}`;

const LOG_TIMESTAMP = new RegExp(
  [
    String.raw`(?<![\d:])(?:${TIMESTAMP_SOURCE})(?!\d)`,
    String.raw`^\d{6} [0-2]\d[0-5]\d[0-5]\d\b`,
    String.raw`(?<![\w.-])[12]\d{9}(?:\d{3})?\b`, // Unix time
    String.raw`^\[ *\d+\.\d{6}\]`, // dmesg
  ].join('|'),
);
const TIMESTAMP_SCAN_CHARS = 100;

/** Returns the end offset of a timestamp near the start of `line`, or `undefined` if there is none. */
export function findTimestampEnd(line: string): number | undefined {
  const match = LOG_TIMESTAMP.exec(line.slice(0, TIMESTAMP_SCAN_CHARS));
  return match ? match.index + match[0].length : undefined;
}
