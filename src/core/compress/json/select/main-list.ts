import type { RecordColumn } from '../../summary/types.ts';
import type { RecordGroup } from './structure.ts';

const MIN_NESTED_SIZE_RATIO = 0.7;
/** A group with more records is the main list, even if each record is mostly a vector or a polygon. */
const MAX_WRAPPER_RECORDS = 5;

export const findLargestChildGroup = ({ childGroups }: RecordGroup): RecordGroup | undefined =>
  childGroups.toSorted((a, b) => b.size - a.size)[0];

/** Finds the document's main list: the largest group, or a nested group that makes up most of its size. */
export function findMainRecordGroup(rootGroup: RecordGroup): RecordGroup | undefined {
  let mainGroup = findLargestChildGroup(rootGroup);
  while (mainGroup) {
    const inner = findLargestChildGroup(mainGroup);
    if (!inner || inner.size < mainGroup.size * MIN_NESTED_SIZE_RATIO) break;
    if (mainGroup.rowCount > MAX_WRAPPER_RECORDS && inner.items[0]?.kind !== 'object') break;
    mainGroup = inner;
  }
  return mainGroup;
}

/** Returns the columns of `group`, followed by those of its nested lists with each record's values joined. */
export function flattenColumns(group: RecordGroup): RecordColumn[] {
  return [
    ...group.columns,
    ...group.childGroups.flatMap((inner) => flattenColumns(inner).map((column) => joinChildColumn(column, inner))),
  ];
}

function joinChildColumn(column: RecordColumn, inner: RecordGroup): RecordColumn {
  const path = column === inner.rootField.column ? [inner.name] : [inner.name, column.name];
  const { name, rows, cells }: RecordColumn = {
    name: path.filter(Boolean).join('.') || column.name,
    rows: [],
    cells: [],
  };
  for (const [index, row] of column.rows.entries()) {
    const parentRow = inner.parentRows[row] ?? 0;
    if (rows.at(-1) === parentRow) cells[cells.length - 1] += `, ${column.cells[index]}`;
    else {
      rows.push(parentRow);
      cells.push(column.cells[index] ?? '');
    }
  }
  return { name, rows, cells };
}
