import { incrementCount } from '../util/collections.ts';
import { type NumberUnit, parseDuration, resolveUnit, TIME_DIMENSION } from './units.ts';

type DecimalSeparator = '.' | ',';

/** The cells of one column as numbers in their base unit: seconds, bytes, cores. */
export interface NumberColumn {
  /** `NaN` where a cell is unreadable, ambiguous, or in a unit that cannot be compared with the column's. */
  values: Float64Array;
  /** The number of `NaN` values, blank cells included. */
  unreadableCount: number;
  /** Parses an operand to compare with `values`. A bare number takes the column's unit if there is only one. */
  parseValue(text: string): number;
}

/** A cell split into its parts, before the column's conventions are applied. */
interface NumberParts {
  sign: number;
  digits: string;
  unit: string;
}

/** The parts of `count` equal cells, and the `value` that they have in their column. */
interface SharedParts extends NumberParts {
  count: number;
  value: number;
}

const MAX_SHARED_CELLS = 2000;
const MAX_NUMBER_CHARS = 48;
const PLAIN_NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;
const CURRENCY = String.raw`(?:[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|zł)(?!\p{L}))`;
const SIGN = '[-+−–]';
const FORMATTED_NUMBER = new RegExp(
  String.raw`^(${SIGN})? ?(${CURRENCY})? ?(${SIGN})?(\d(?:[\d.,'’ _]*\d)?|[.,]\d+)([eE][-+]?\d+)? ?` +
    String.raw`(${CURRENCY}|%|[\p{L}°][\p{L}/²³]{0,11})?(-)?$`,
  'u',
);
const DIGIT_PATTERNS: Record<DecimalSeparator, RegExp> = {
  '.': /^(?:\d*|[1-9]\d{0,2}([,'’ _])(?:\d{2,3}\1)*\d{3})(?:\.\d*)?(?:[eE].+)?$/,
  ',': /^(?:\d*|[1-9]\d{0,2}([.'’ _])(?:\d{3}\1)*\d{3})(?:,\d+)?(?:[eE].+)?$/,
};
const IPV4_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}$/;
/** "1.234" and "1,234" are valid with either decimal separator. */
const AMBIGUOUS_DIGITS = /^[1-9]\d{0,2}[.,]\d{3}$/;

/**
 * Parses `cells` with signs, currencies, accounting negatives, digit grouping, percentages, durations and units. The
 * column as a whole decides the decimal separator, unless `decimalSeparator` is given, and the meaning of "m".
 */
export function parseNumberColumn(cells: readonly string[], decimalSeparator?: DecimalSeparator): NumberColumn {
  const { distinctParts, cellParts } = splitCells(cells);
  const separator = decimalSeparator ?? detectDecimalSeparator(distinctParts);
  const unitCounts = new Map<string, number>();
  for (const { unit, count } of distinctParts) incrementCount(unitCounts, unit, count);
  const unitNames = [...unitCounts.keys()];
  const hasTimeUnit = unitNames.some((name) => resolveUnit(name, false).dimension === TIME_DIMENSION);
  const units = new Map(unitNames.map((name) => [name, resolveUnit(name, hasTimeUnit)]));
  const dimension = findMainDimension(unitCounts, units);

  const computeValue = (parts: NumberParts | undefined, digitSeparator = separator): number => {
    if (!parts) return Number.NaN;
    const unit = units.get(parts.unit) ?? resolveUnit(parts.unit, hasTimeUnit);
    const value = parts.sign * parseDigits(parts.digits, digitSeparator) * unit.multiplier;
    const isComparable = unit.dimension === dimension || (parts.unit === '' && (value === 0 || isCurrency(dimension)));
    // Rounding makes "1100ms" equal "1.1s".
    return isComparable ? (unit.multiplier === 1 ? value : Number(value.toPrecision(15))) : Number.NaN;
  };
  for (const parts of distinctParts) parts.value = computeValue(parts);
  const values = new Float64Array(cells.length);
  let unreadableCount = 0;
  for (let index = 0; index < values.length; index++) {
    values[index] = cellParts[index]?.value ?? Number.NaN;
    if (Number.isNaN(values[index])) unreadableCount++;
  }
  const parseValue = (text: string) => {
    const parts = splitNumber(text);
    if (parts?.unit === '' && unitNames.length === 1) parts.unit = unitNames[0] ?? '';
    return computeValue(parts, PLAIN_NUMBER.test(text) && !AMBIGUOUS_DIGITS.test(text) ? '.' : (separator ?? '.'));
  };
  return { values, unreadableCount, parseValue };
}

/** Equal cells share their parts, since a measurement has few distinct values. Only the first few are remembered. */
function splitCells(cells: readonly string[]) {
  const partsByCell = new Map<string, SharedParts>();
  const distinctParts: SharedParts[] = [];
  const cellParts = cells.map((cell): SharedParts | undefined => {
    const knownParts = partsByCell.get(cell);
    if (knownParts) {
      knownParts.count++;
      return knownParts;
    }
    const split = splitNumber(cell);
    if (!split) return undefined;
    const parts = { sign: split.sign, digits: split.digits, unit: split.unit, count: 1, value: Number.NaN };
    distinctParts.push(parts);
    if (partsByCell.size < MAX_SHARED_CELLS) partsByCell.set(cell, parts);
    return parts;
  });
  return { distinctParts, cellParts };
}

function splitNumber(cell: string): NumberParts | undefined {
  if (cell.length > MAX_NUMBER_CHARS) return undefined;
  if (PLAIN_NUMBER.test(cell))
    return {
      sign: cell[0] === '-' ? -1 : 1,
      digits: cell[0] === '-' || cell[0] === '+' ? cell.slice(1) : cell,
      unit: '',
    };
  if (!/\d/.test(cell)) return undefined;
  // kubectl appends the time of the last restart to the count: "3 (2m ago)".
  const text = cell
    .replace(/\s/g, ' ')
    .replace(/ \(\w+ ago\)$| ago$/, '')
    .trim();
  const [, currency = '', accountingAmount] = /^(\p{Sc}?) ?\((.+)\)$/u.exec(text) ?? [];
  const match = FORMATTED_NUMBER.exec(accountingAmount ? currency + accountingAmount : text);
  if (!match) {
    const seconds = parseDuration(text);
    // The exponent keeps the digits from counting as evidence of a grouping convention.
    return seconds === undefined
      ? undefined
      : { sign: Math.sign(seconds) || 1, digits: Math.abs(seconds).toExponential(), unit: 's' };
  }
  const [, outerSign, prefix = '', innerSign, digits = '', exponent = '', suffix = '', trailingSign] = match;
  const signs = [outerSign, innerSign, trailingSign, accountingAmount && '-'].filter(Boolean);
  if (signs.length > 1 || IPV4_ADDRESS.test(digits)) return undefined;
  return { sign: signs.length === 0 || signs[0] === '+' ? 1 : -1, digits: digits + exponent, unit: prefix + suffix };
}

/** Returns `undefined` if the cells contradict each other, or do not decide what "1,234" or "1.234" means. */
function detectDecimalSeparator(cellParts: readonly NumberParts[]): DecimalSeparator | undefined {
  const provenSeparators = new Set<DecimalSeparator>();
  const ambiguousSeparators = new Set<string>();
  let hasInteger = false;
  let hasEnglishCurrency = false;
  for (const { digits, unit } of cellParts) {
    hasEnglishCurrency ||= unit === '$' || unit === '£';
    if (!digits.includes('.') && !digits.includes(',')) hasInteger = true;
    else if (AMBIGUOUS_DIGITS.test(digits)) ambiguousSeparators.add(digits.at(-4) ?? '');
    else if (DIGIT_PATTERNS['.'].test(digits)) provenSeparators.add('.');
    else if (DIGIT_PATTERNS[','].test(digits)) provenSeparators.add(',');
  }
  if (provenSeparators.size > 0) return provenSeparators.size === 1 ? [...provenSeparators][0] : undefined;
  if (hasEnglishCurrency) return '.';
  // A writer of three decimals does not write "999" next to "1,234", so that comma groups digits. Next to "999",
  // "1.234" stays ambiguous, because programs also print the shortest form of each number.
  if (ambiguousSeparators.has(',')) return hasInteger && ambiguousSeparators.size === 1 ? '.' : undefined;
  return hasInteger && ambiguousSeparators.has('.') ? undefined : '.';
}

function parseDigits(digits: string, separator: DecimalSeparator | undefined): number {
  if (!separator) {
    if (AMBIGUOUS_DIGITS.test(digits)) return Number.NaN;
    return parseDigits(digits, DIGIT_PATTERNS['.'].test(digits) ? '.' : ',');
  }
  const plainValue = separator === '.' ? Number(digits) : Number.NaN;
  if (!Number.isNaN(plainValue)) return plainValue;
  if (!DIGIT_PATTERNS[separator].test(digits)) return Number.NaN;
  return Number(digits.replace(separator === '.' ? /[,'’ _]/g : /[.'’ _]/g, '').replace(',', '.'));
}

const CURRENCY_NAME = new RegExp(`^${CURRENCY}$`, 'u');
const isCurrency = (dimension: string): boolean => CURRENCY_NAME.test(dimension);

/** Returns the dimension of most cells. Bare amounts belong to the currency of the other cells. */
function findMainDimension(unitCounts: ReadonlyMap<string, number>, units: ReadonlyMap<string, NumberUnit>): string {
  const totals = new Map<string, number>();
  for (const [name, { dimension }] of units)
    totals.set(dimension, (totals.get(dimension) ?? 0) + (unitCounts.get(name) ?? 0));
  const [first = '', second = ''] = [...totals].sort((a, b) => b[1] - a[1]).map(([dimension]) => dimension);
  return first === '' && isCurrency(second) ? second : first;
}
