import type { Lines } from '../../text/lines.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import { formatPipeRow } from '../summary/cells.ts';
import type { Segment } from '../types.ts';
import type { TextTable } from './text-table.ts';

/** Formats the header and the rows of a table for output. */
export interface TableFormatter {
  header: Segment[];
  formatRow(row: number): string;
}

const MIN_ROWS_FOR_CONSTANTS = 5;

export function createVerbatimFormatter({ from, bodyStart, rows }: TextTable, lines: Lines): TableFormatter {
  return {
    header: bodyStart > from ? [createTextSegment(lines, from, bodyStart)] : [],
    formatRow: (row) => lines.text.slice(...(rows[row]?.span ?? [0, 0])),
  };
}

/** Replaces padding and separator lines with pipes, and states each constant column once. */
export function createCompactFormatter(
  { columnNames, from, bodyStart, rows }: TextTable,
  lines: Lines,
): TableFormatter {
  const firstRow = rows[0]?.cells ?? [];
  const isConstant = columnNames.map(
    (_, index) =>
      index > 0 && rows.length >= MIN_ROWS_FOR_CONSTANTS && rows.every(({ cells }) => cells[index] === firstRow[index]),
  );
  const formatVaryingCells = (cells: readonly string[]) =>
    formatPipeRow(cells.filter((_, index) => !isConstant[index]));
  const constants = columnNames.flatMap((name, index) =>
    isConstant[index] ? `${name}=${firstRow[index] || '""'}` : [],
  );
  const span = lines.getRange(from, bodyStart);
  const heading: Segment[] =
    constants.length > 0
      ? [
          createNoteSegment('padding removed; every row also has:'),
          { type: 'shown', text: formatPipeRow(constants), span },
        ]
      : [createNoteSegment('padding removed')];
  return {
    header: [...heading, { type: 'shown', text: formatVaryingCells(columnNames), span }],
    formatRow: (row) => formatVaryingCells(rows[row]?.cells ?? []),
  };
}
