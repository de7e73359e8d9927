import { IP_ADDRESS, OPAQUE_ID } from './column-names.ts';
import type { LogTemplate, TemplateColumn } from './mine.ts';

const INCIDENTAL_NAME = /^(?:pid|tid|thread|port|remotePort|time(?:stamp)?|ts)(?:_\d+)?$/i;
const UNIX_TIME = /^[12]\d{9}(?:\d{3})?(?:\.\d+)?$/;
const MEASUREMENT = /^[-+$]?\d+(?:[.,]\d+[A-Za-z%]{0,3}|[A-Za-z%]{1,3})$/;
/** A package, a host or a file that has a digit in its name. */
const NAME_WITH_DIGIT = /^[A-Za-z]{2}/;

export const isMeasurementColumn = ({ cells: [cell = ''] }: TemplateColumn): boolean => MEASUREMENT.test(cell);

/** Whether a column says only when, or in which process or request, a record was printed. */
export function isIncidentalColumn(column: TemplateColumn): boolean {
  const { kind, name, cells, isBeforeLevel } = column;
  if (kind === 'time' || kind === 'bar' || UNIX_TIME.test(cells[0] ?? '')) return true;
  if (kind !== 'value' || IP_ADDRESS.test(cells[0] ?? '')) return false;
  if (isBeforeLevel || cells.slice(0, 3).some((cell) => OPAQUE_ID.test(cell))) return true;
  return INCIDENTAL_NAME.test(name) && !isMeasurementColumn(column);
}

/** Whether a column names who or what a record is about, or what failed, so that a reader may need each value. */
export function isSubjectColumn(column: TemplateColumn, { severity }: LogTemplate): boolean {
  const [cell = ''] = column.cells;
  if (column.kind === 'word' || IP_ADDRESS.test(cell)) return true;
  if (isIncidentalColumn(column) || isMeasurementColumn(column)) return false;
  return severity === 'error' || column.kind === 'path' || NAME_WITH_DIGIT.test(cell);
}
