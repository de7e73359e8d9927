import { isBlankCell } from '../../compress/summary/cells.ts';
import { HeadroomError } from '../../errors.ts';
import { type DateColumn, parseDateColumn } from '../../text/dates.ts';
import { type NumberColumn, parseNumberColumn } from '../../text/number-column.ts';
import { DAY_MS } from '../../util/time.ts';

const INTEGER = /^-?\d+$/;
const ISO_DATE = /^\d{4}-\d\d(?:-\d\d(?:[T ]\d\d(?::\d\d){0,2})?)?/;

export interface CellComparison {
  scale: 'number' | 'date' | 'text';
  /** Negative if the cell at `index` sorts before the operand, and `NaN` if it cannot be read on this scale. */
  compareCell(index: number): number;
}

/**
 * Compares the `cells` of the field `name` with `operand`, as numbers, dates or text. With `isOrdering`, an operand
 * that does not fit a field of numbers or dates is an error, since a comparison as text would give a wrong count.
 */
export function createCellComparison(
  name: string,
  cells: readonly string[],
  operand: string,
  isOrdering: boolean,
  decimalSeparator?: '.',
): CellComparison {
  const numbers = parseNumberColumn(cells, decimalSeparator);
  const filledCount = cells.reduce((count, cell) => count + Number(!isBlankCell(cell)), 0);
  const fitsMostCells = ({ unreadableCount }: DateColumn): boolean =>
    (cells.length - unreadableCount) * 2 > filledCount;
  const dates = fitsMostCells(numbers) ? undefined : parseDateColumn(cells);
  const hasDates = dates !== undefined && fitsMostCells(dates);
  const comparison = hasDates ? compareDates(cells, dates, operand) : compareNumbers(cells, numbers, operand);
  if (comparison) return comparison;
  if (isOrdering && (hasDates || !dates)) {
    const example = cells[(hasDates ? dates : numbers).values.findIndex((value) => !Number.isNaN(value))];
    throw new HeadroomError(
      'invalid_request',
      `Cannot compare ${name} with "${operand}". Write the value as the field does, such as "${example}".`,
    );
  }
  return {
    scale: 'text',
    compareCell: (index) => compareText(cells[index]?.toLowerCase() ?? '', operand.toLowerCase()),
  };
}

function compareNumbers(cells: readonly string[], numbers: NumberColumn, operand: string): CellComparison | undefined {
  const value = numbers.parseValue(operand);
  if (Number.isNaN(value)) return undefined;
  const compareCell = (index: number): number => {
    const cell = cells[index] ?? '';
    // Integer ids often exceed the precision of a double.
    if (!Number.isSafeInteger(value) && INTEGER.test(cell) && INTEGER.test(operand))
      return Number(BigInt(cell) - BigInt(operand));
    return (numbers.values[index] ?? Number.NaN) - value;
  };
  return { scale: 'number', compareCell };
}

/** An operand without a time stands for its whole day. */
function compareDates(cells: readonly string[], dates: DateColumn, operand: string): CellComparison | undefined {
  const isIsoPrefix = ISO_DATE.exec(operand)?.[0] === operand;
  const start = dates.parseValue(operand);
  if (Number.isNaN(start) && !(isIsoPrefix && cells.some((cell) => ISO_DATE.test(cell)))) return undefined;
  const compareCell = (index: number): number => {
    const cell = cells[index] ?? '';
    // An operand without a zone means the time as the cell states it.
    if (isIsoPrefix && ISO_DATE.test(cell))
      return compareText(cell.slice(0, operand.length).replace(' ', 'T'), operand.replace(' ', 'T'));
    const elapsedMs = (dates.values[index] ?? Number.NaN) - start;
    return elapsedMs >= 0 && elapsedMs < computeOperandSpanMs(operand, start) ? 0 : elapsedMs;
  };
  return { scale: 'date', compareCell };
}

function computeOperandSpanMs(operand: string, start: number): number {
  if (operand.includes(':')) return 1;
  const isMonth = /^(?:\d{4}[-/]\d\d?|\p{L}+\.?,? \d{4})$/u.test(operand);
  return isMonth ? new Date(start).setUTCMonth(new Date(start).getUTCMonth() + 1) - start : DAY_MS;
}

const compareText = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1);
