import type { Lines } from '../../text/lines.ts';
import type { LocatedColumn } from '../summary/types.ts';
import type { CharRange } from '../types.ts';

/** A table parsed from lines of text. */
export interface TextTable {
  /** The header cells, or 1-based positions if there is no header. */
  columnNames: string[];
  /** Line indexes: the table is [`from`, `to`), and its first data row is at `bodyStart`. */
  from: number;
  bodyStart: number;
  to: number;
  rows: TableRow[];
  /** Whether cells are aligned with spaces, which can be removed losslessly. CSV has no padding. */
  isPadded: boolean;
}

export interface TableRow {
  cells: string[];
  span: CharRange;
}

/** Parses the table that starts at line `from`. Returns `undefined` if it is not in this parser's format. */
export type TextTableParser = (lines: Lines, from: number) => TextTable | undefined;

/** Parses consecutive rows from `bodyStart` until a line is blank or `splitLine` returns `undefined`. */
export function parseTableRows(
  lines: Lines,
  bodyStart: number,
  splitLine: (line: string) => string[] | undefined,
): Pick<TextTable, 'bodyStart' | 'to' | 'rows'> {
  const rows: TableRow[] = [];
  for (let index = bodyStart; index < lines.length; index++) {
    const line = lines.all[index]?.trimEnd();
    const cells = line ? splitLine(line) : undefined;
    if (!cells) break;
    rows.push({ cells, span: lines.getRange(index) });
  }
  return { bodyStart, to: bodyStart + rows.length, rows };
}

/** Returns the columns of a table in `text`. Their cells are source text, so quotes in a CSV cell stay doubled. */
export function locateColumns(text: string, { columnNames, rows }: TextTable): LocatedColumn[] {
  const rowIndexes = [...rows.keys()];
  const columns = columnNames.map((name) => ({
    name,
    rows: rowIndexes,
    cells: [] as string[],
    cellOffsets: new Int32Array(2 * rows.length),
  }));
  // Iterates in row-major order for memory locality.
  for (const [row, { cells, span }] of rows.entries()) {
    const rowText = text.slice(...span);
    let offset = 0;
    for (const [index, column] of columns.entries()) {
      let cell = cells[index]?.trim() ?? '';
      const escapedCell = cell.includes('"') ? cell.replaceAll('"', '""') : cell;
      if (escapedCell !== cell && rowText.includes(`"${escapedCell}"`, offset)) cell = escapedCell;
      const start = rowText.indexOf(cell, offset);
      offset = start + cell.length;
      column.cells.push(cell);
      column.cellOffsets[2 * row] = span[0] + start;
      column.cellOffsets[2 * row + 1] = span[0] + offset;
    }
  }
  return columns;
}
