/** Numbers can be compared only if their units have the same `dimension`. Counts and byte sizes have the empty one. */
export interface NumberUnit {
  dimension: string;
  multiplier: number;
}

export const TIME_DIMENSION = 'time';

const createUnitTable = (multipliers: Record<string, number>): Map<string, number> =>
  new Map(Object.entries(multipliers).flatMap(([names, factor]) => names.split(' ').map((name) => [name, factor])));

// biome-ignore format: a table
const SECONDS_PER_UNIT = createUnitTable({
  ns: 1e-9, 'us µs μs': 1e-6, 'ms msec': 1e-3, 's sec secs second seconds': 1, 'm min mins minute minutes': 60,
  'h hr hrs hour hours': 3600, 'd day days': 86_400, 'w week weeks': 604_800, 'month months': 2_629_800,
  'y year years': 31_557_600,
});
// biome-ignore format: a table
const SIZE_MULTIPLIERS = createUnitTable({
  m: 1e-3, 'B byte bytes': 1, 'k K kB KB kb': 1e3, 'M MB': 1e6, 'G GB': 1e9, 'T TB': 1e12, 'P PB': 1e15,
  'Ki KiB': 2 ** 10, 'Mi MiB': 2 ** 20, 'Gi GiB': 2 ** 30, 'Ti TiB': 2 ** 40, 'Pi PiB': 2 ** 50,
});

const CLOCK_DURATION = /^(?:(\d+)(?:-| days?,? ))?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)$/;
const DURATION_TERM = /(\d+(?:\.\d+)?) ?([a-zµμ]+),? ?/gy;

/**
 * Resolves the unit `name`. "m" means minutes if `isTimeColumn`, and otherwise thousandths, as in a CPU quota. An unknown
 * unit is its own dimension.
 */
export function resolveUnit(name: string, isTimeColumn: boolean): NumberUnit {
  const seconds = name === 'm' && !isTimeColumn ? undefined : SECONDS_PER_UNIT.get(name);
  if (seconds) return { dimension: TIME_DIMENSION, multiplier: seconds };
  const [, currency = '', size = '', rate = ''] = /^(\p{Sc}?)(.*?)(\/s)?$/u.exec(name) ?? [];
  const multiplier = currency && /^[mB]$/.test(size) ? undefined : SIZE_MULTIPLIERS.get(size);
  return multiplier ? { dimension: currency + rate, multiplier } : { dimension: name, multiplier: 1 };
}

/** Parses "4m12s", "1h 30min", "PT1H30M", "01:02:03" and "2-03:04:05" into seconds. "12:30" is minutes and seconds. */
export function parseDuration(text: string): number | undefined {
  if (text.startsWith('-') && text[1] !== '-') {
    const seconds = parseDuration(text.slice(1));
    return seconds && -seconds;
  }
  const clock = CLOCK_DURATION.exec(text)?.map((part) => Number(part?.replace(',', '.') ?? 0));
  if (clock) return [86_400, 3600, 60, 1].reduce((total, factor, index) => total + factor * (clock[index + 1] ?? 0), 0);
  const terms = /^P(?:\d+D)?T\d/.test(text) ? text.replace(/[PT]/g, '').toLowerCase() : text;
  let seconds = 0;
  let parsedChars = 0;
  for (const [term, amount, unit = ''] of terms.matchAll(DURATION_TERM)) {
    seconds += Number(amount) * (SECONDS_PER_UNIT.get(unit) ?? Number.NaN);
    parsedChars += term.length;
  }
  return parsedChars > 0 && parsedChars === terms.length && !Number.isNaN(seconds) ? seconds : undefined;
}
