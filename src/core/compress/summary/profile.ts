import { parseDateColumn } from '../../text/dates.ts';
import { parseNumberColumn } from '../../text/number-column.ts';
import { sampleItems } from '../shared/sampling.ts';
import { isBlankCell } from './cells.ts';
import type { RecordColumn } from './types.ts';

/** The inferred type and value distribution of a column. */
export interface ColumnProfile {
  column: RecordColumn;
  /** The last key of the column name as lowercase words: `status.restartCount` gives "restart count". */
  label: string;
  /** Whether the query names this column. */
  isQueried: boolean;
  /** Whether the name suggests ids or codes, whose order means nothing. */
  isIdentifier: boolean;
  /** The rows of each distinct value. Set only for low-cardinality columns. */
  categories?: Map<string, number[]>;
  /** Each cell as a number or timestamp, or `NaN` if it does not parse. Set only for numeric and date columns. */
  numbers?: Float64Array;
  isTime: boolean;
}

/** Cells as numbers or timestamps, with `NaN` for each of the `unreadableCount` others. */
export interface OrderedCells {
  scale: 'number' | 'date';
  values: Float64Array;
  unreadableCount: number;
}

export const STATE_FIELD_LABEL = /\b(status|state|level|severity|phase|type|conclusion|result|outcome|reason|ready)\b/;

const MAX_CATEGORIES = 64;
const SAMPLE_SIZE = 40;
const MIN_READABLE_RATIO = 0.7;
const IDENTIFIER_LABEL = /\b(id|uid|pid|port|number|version|index|code|status|zip)$/;
/** In a column that is named like a time, a larger number is a Unix timestamp. */
const MIN_UNIX_TIME_SECONDS = 1e9;

export function profileColumn(column: RecordColumn, terms: readonly string[]): ColumnProfile {
  const description = describeColumn(column.name, terms);
  const orderedCells = parseOrderedCells(column.cells, description.label);
  return {
    column,
    ...description,
    categories: groupRowsByCategory(column),
    numbers: orderedCells?.values,
    isTime: orderedCells?.scale === 'date',
  };
}

export function describeColumn(
  name: string,
  terms: readonly string[],
): Pick<ColumnProfile, 'label' | 'isQueried' | 'isIdentifier'> {
  const label = convertKeyToLabel(name.split('.').findLast((key) => !/^\d+$/.test(key)) ?? '');
  const isQueried = label.split(' ').some((word) => terms.some((term) => matchesTerm(word, term)));
  return { label, isQueried, isIdentifier: IDENTIFIER_LABEL.test(label) };
}

/** Parses `cells` if most that are not blank are numbers, or dates. Versions are neither: 1.10 follows 1.9. */
export function parseOrderedCells(cells: readonly string[], label: string): OrderedCells | undefined {
  if (label.endsWith('version')) return undefined;
  const sample = sampleItems(
    cells.filter((cell) => !isBlankCell(cell)),
    SAMPLE_SIZE,
  );
  const isReadable = ({ unreadableCount }: { unreadableCount: number }) =>
    sample.length - unreadableCount > sample.length * MIN_READABLE_RATIO;
  for (const [scale, parseColumn] of [
    ['date', parseDateColumn],
    ['number', parseNumberColumn],
  ] as const) {
    const parsed = isReadable(parseColumn(sample)) ? parseColumn(cells) : undefined;
    if (parsed && parsed.unreadableCount < cells.length) return { scale, ...parsed };
  }
  return undefined;
}

/** Groups rows by `getCategory` of their cell. Returns `undefined` as soon as there are too many categories. */
export function groupRowsByCategory(
  { rows, cells }: RecordColumn,
  getCategory = (cell: string) => cell,
): ColumnProfile['categories'] {
  const categories = new Map<string, number[]>();
  const maxCategories = Math.min(MAX_CATEGORIES, Math.max(2, cells.length / 2));
  for (let index = 0; index < cells.length; index++) {
    const category = getCategory(cells[index] ?? '');
    const categoryRows = categories.get(category);
    if (categoryRows) categoryRows.push(rows[index] ?? 0);
    else if (categories.set(category, [rows[index] ?? 0]).size > maxCategories) return undefined;
  }
  return categories;
}

export const estimateMeanCellLength = ({ cells }: RecordColumn): number =>
  sampleItems(cells, SAMPLE_SIZE).reduce((total, cell) => total + cell.length, 0) / Math.min(cells.length, SAMPLE_SIZE);

const convertKeyToLabel = (key: string): string =>
  key
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
    .toLowerCase();

/**
 * Prefixes match in both directions, because field names are abbreviated ("mag") and query terms inflected ("delays").
 */
const matchesTerm = (word: string, term: string): boolean =>
  word === term || (word.length >= 3 && term.startsWith(word)) || (term.length >= 4 && word.startsWith(term));

/** Whether the column is a numeric measurement, as opposed to an identifier or a timestamp. */
export const isMetricColumn = ({ numbers, isTime, isIdentifier, label }: ColumnProfile): boolean =>
  numbers !== undefined &&
  !isTime &&
  !isIdentifier &&
  !(Math.abs(numbers[0] ?? 0) > MIN_UNIX_TIME_SECONDS && /time|date|stamp|\bat$|^$/.test(label));

/** Whether all `rowCount` records have the same value. */
export const isConstantColumn = ({ column, categories }: ColumnProfile, rowCount: number): boolean =>
  categories?.size === 1 && column.rows.length === rowCount;

/** Counts the keys in a dotted field path. */
export const getPathDepth = (name: string): number => name.split('.').length;
