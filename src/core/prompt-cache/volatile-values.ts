export type VolatileKind = 'time' | 'date' | 'uuid' | 'request-id';

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\\.?';
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?';
const DAY = '\\d{1,2}(?:st|nd|rd|th)?';
const DATE = `${WEEKDAY}(?:\\d{4}[-/]\\d\\d[-/]\\d\\d|\\d{1,2}[/.]\\d{1,2}[/.]\\d{4}|${MONTH} ${DAY},? \\d{4}|${DAY} ${MONTH},? \\d{4})`;
const TIME_OF_DAY = '\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?(?:Z|[+-]\\d\\d:?\\d\\d|\\s?[AP]M)?';
const EPOCH = '[12]\\d{9}(?:\\d{3})?';
const ID_LABEL = '(?:request|trace|session|correlation|run|span|conversation)[-_ ]?id["\']?\\s?[:=]\\s?["\']?';

/** Values that tend to change between requests. At each offset, the first matching pattern wins. */
const PATTERNS: [VolatileKind, string][] = [
  ['uuid', '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'],
  ['request-id', `${ID_LABEL}(?=[\\w-]{0,64}\\d)[\\w-]{1,64}|(?:req|run|sess|trace)_(?=[a-z]{0,64}\\d)[a-z0-9]{8,64}`],
  ['time', `(?:${DATE}(?:T|,? (?:at )?))?${TIME_OF_DAY}|${EPOCH}`],
  ['date', DATE],
];
const VOLATILE = new RegExp(`\\b(?:${PATTERNS.map(([, source]) => `(${source})`).join('|')})\\b`, 'gi');

/** Distinguishes the current date from a fixed date in a policy or an example. */
const CURRENT_TIME_HINT =
  /\b(today|now|currently|as of|generated)\b|\bcurrent[-_ ]?(date|time|day|local)|(date|time|timestamp)\W{0,3}[:=>]/i;

export interface VolatileValue {
  kind: VolatileKind;
  /** One-based line number. */
  line: number;
  value: string;
  /** The value is an id, or its line refers to the current time, and it is outside a code fence. */
  isLikelyToChange: boolean;
}

/** Finds the dates, times and ids in `text`. */
export function findVolatileValues(text: string): VolatileValue[] {
  let isInCodeFence = false;
  return text.split('\n').flatMap((line, index) => {
    if (line.trimStart().startsWith('```')) isInCodeFence = !isInCodeFence;
    const matches = [...line.matchAll(VOLATILE)];
    const refersToCurrentTime = matches.length > 0 && CURRENT_TIME_HINT.test(line);
    return matches.map(([value, ...groups]): VolatileValue => {
      const kind = PATTERNS[groups.findIndex(Boolean)]?.[0] ?? 'date';
      return {
        kind,
        line: index + 1,
        value,
        isLikelyToChange: !isInCodeFence && (refersToCurrentTime || kind === 'uuid' || kind === 'request-id'),
      };
    });
  });
}

export const removeVolatileValues = (text: string): string => text.replace(VOLATILE, '');
