// Numbers as people type them: "7 days", "1,000", "$5", "1,5", "10%".

/** What a numeric setting measures. */
export interface Quantity {
  /** Completes "Enter …". */
  description: string;
  example: string;
  /** Each accepted unit, with its size in the setting's own unit. */
  units: [pattern: RegExp, factor: number][];
  /** Whether three decimals are usual, so that "1.250" is not a grouped 1250. */
  hasFineDecimals?: boolean;
  formatValue?(value: number): string;
}

const QUANTITIES_BY_KEY: [keyPattern: RegExp, Quantity][] = [
  [
    /Days$/,
    {
      description: 'a number of days',
      example: '7 or 2 weeks',
      units: [
        [/^(h|hrs?|hours?)$/, 1 / 24],
        [/^(d|days?)$/, 1],
        [/^(w|wks?|weeks?)$/, 7],
        [/^(mo|months?)$/, 30],
        [/^(y|yrs?|years?)$/, 365],
      ],
    },
  ],
  [
    /Megabytes$/,
    {
      description: 'a size',
      example: '500 MB or 2 GB',
      units: [
        [/^(k|ki?b|kilobytes?)$/, 1 / 1024],
        [/^(m|mi?b|megabytes?)$/, 1],
        [/^(g|gi?b|gigabytes?)$/, 1024],
        [/^(t|ti?b|terabytes?)$/, 1024 ** 2],
      ],
    },
  ],
  [
    /Usd$|^prices\./,
    {
      description: 'an amount in US dollars',
      example: '$2.50',
      units: [
        [/^(\$|us\$|usd|\$usd|dollars?)$/, 1],
        [/^(¢|cents?)$/, 0.01],
      ],
      hasFineDecimals: true,
      formatValue: (usd) => `$${usd}`,
    },
  ],
  [
    /Holdout$/,
    {
      description: 'a percentage',
      example: '10%',
      units: [[/^(%|percent)$/, 0.01]],
      hasFineDecimals: true,
      formatValue: (ratio) => `${ratio * 100}%`,
    },
  ],
];

const COUNT: Quantity = { description: 'a whole number', example: '', units: [] };

export const getQuantity = (key: string): Quantity =>
  QUANTITIES_BY_KEY.find(([keyPattern]) => keyPattern.test(key))?.[1] ?? COUNT;

/** A sign, a unit before or after, and digits with their separators. */
const QUANTITY_PATTERN = /^([+-]?)([^\d.,+-]*)([.,]?\d[\d.,'’_ ]*(?:e[+-]?\d+)?)([^\d]*)$/;
/** Western or Indian groups with one separator, then decimals after a different one. */
const GROUPED_PATTERN = /^([1-9]\d{0,2}(?=([.,'’_ ]))(?:\2\d{2,3})*\2\d{3})(?:(?!\2)[.,](\d+))?$/;
const UNGROUPED_PATTERN = /^\d*[.,]?\d+(e[+-]?\d+)?$/;
/** Thousands in one locale, and decimals in another. */
const AMBIGUOUS_PATTERN = /^[1-9]\d{0,2}[.,]\d{3}$/;
/** Removes the rounding error of a unit's factor. */
const SIGNIFICANT_DIGITS = 12;

/**
 * Returns the values that `text` can mean, in the setting's own unit: none if it is not such a quantity, and two if
 * its separator is ambiguous.
 */
export function parseQuantity(text: string, { units, hasFineDecimals }: Quantity): number[] {
  const normalizedText = text.normalize('NFKC').toLowerCase().replaceAll('−', '-');
  const [, sign, prefix = '', digits = '', suffix = ''] = QUANTITY_PATTERN.exec(normalizedText) ?? [];
  const unit = (prefix + suffix).replaceAll(' ', '');
  const factor = unit ? units.find(([pattern]) => pattern.test(unit))?.[1] : 1;
  if (factor === undefined) return [];
  const number = digits.trim();
  const [, groups, , decimals = '0'] = GROUPED_PATTERN.exec(number) ?? [];
  const groupedValue = groups ? [Number(`${groups.replace(/\D/g, '')}.${decimals}`)] : [];
  const decimalValue = UNGROUPED_PATTERN.test(number) ? [Number(number.replace(',', '.'))] : [];
  let values = [...groupedValue, ...decimalValue];
  if (AMBIGUOUS_PATTERN.test(number)) {
    // The English reading is taken where it is also the plausible one: "1,000 days", "$1,000", "1.250" dollars.
    if (number.includes('.') && hasFineDecimals) values = decimalValue;
    if (number.includes(',') && (!hasFineDecimals || prefix || number.endsWith('000'))) values = groupedValue;
  }
  return values.map((value) => Number(((sign === '-' ? -value : value) * factor).toPrecision(SIGNIFICANT_DIGITS)));
}
