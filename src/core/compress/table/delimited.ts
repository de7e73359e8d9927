import type { Lines } from '../../text/lines.ts';
import { stripCarriageReturn } from '../../text/lines.ts';
import type { TableRow, TextTableParser } from './text-table.ts';

const SEPARATORS = ['\t', ',', ';', '|'];
const COLUMN_NAME = /^[\p{L}_#@%][^{}=;<>"']{0,59}$/u;
const LOG_LEVEL = /^\[?(trace|debug|info|warn(ing)?|error)\]?$/i;
const MIN_HEADERLESS_COLUMNS = 4;
const MAX_LINES_PER_ROW = 100;
/** One row with a wrong cell count is tolerated per this many rows. */
const ROWS_PER_RAGGED_ROW = 10;

/** Parses CSV, TSV and similar formats with RFC 4180 quoting. Empty rows are skipped. */
export const parseDelimitedTable: TextTableParser = (lines, from) => {
  const firstLine = lines.all[from]?.replace(/^\uFEFF/, '').trimEnd() ?? '';
  const [best] = SEPARATORS.map((separator) => ({ separator, cells: splitRow(firstLine, separator) ?? [] })).sort(
    (a, b) => b.cells.length - a.cells.length,
  );
  if (!best || best.cells.length < 2) return undefined;
  const { separator, cells } = best;
  const hasHeader = isHeader(cells);
  if (!hasHeader && !isDataRow(cells, separator)) return undefined;

  const bodyStart = hasHeader ? from + 1 : from;
  const columnCount = splitRow(lines.all[from]?.replace(/^\uFEFF|\r$/g, '') ?? '', separator)?.length ?? 0;
  const { rows, to } = parseRows(lines, bodyStart, separator, columnCount);
  const names = Array.from(
    { length: columnCount },
    (_, index) => (hasHeader && cells[index]?.trim()) || String(index + 1),
  );
  return { columnNames: names, from, bodyStart, to, rows, isPadded: false };
};

/** Whether `cells` are distinct column names. The first may be empty, and later ones may be years. */
function isHeader(cells: readonly string[]): boolean {
  // Exports may end each row with a separator. So do lists in source code, but those have a space after each one.
  const headerCells = cells.at(-1) === '' && !cells.some((cell) => cell.startsWith(' ')) ? cells.slice(0, -1) : cells;
  const names = headerCells.map((cell) => cell.trim()).filter((cell, index) => index > 0 || cell !== '');
  const isColumnName = (name: string, index: number) =>
    COLUMN_NAME.test(name) || (index > 0 && names.length > 4 && /^(19|20)\d\d$/.test(name));
  const isSentence =
    cells.slice(1).every((cell) => cell.startsWith(' ')) && names.some((name) => name.split(' ').length > 3);
  return names.length >= 2 && new Set(names).size === names.length && names.every(isColumnName) && !isSentence;
}

/** Without a header, only tab separators or mostly numeric cells distinguish data from code, prose and logs. */
function isDataRow(cells: readonly string[], separator: string): boolean {
  if (cells.length < MIN_HEADERLESS_COLUMNS || cells[0] === '' || cells.some((cell) => LOG_LEVEL.test(cell)))
    return false;
  return separator === '\t' || cells.filter((cell) => /^-?[\d.]+$/.test(cell)).length >= cells.length / 2;
}

function parseRows(
  lines: Lines,
  bodyStart: number,
  separator: string,
  columnCount: number,
): { rows: TableRow[]; to: number } {
  const rows: TableRow[] = [];
  let to = bodyStart;
  let raggedRowCount = 0;
  for (let from = bodyStart, next = bodyStart + 1; from < lines.length; from = next++) {
    let text = lines.all[from] ?? '';
    let cells = splitRow(stripCarriageReturn(text), separator);
    while (!cells && next < Math.min(lines.length, from + MAX_LINES_PER_ROW)) {
      const line = lines.all[next++] ?? '';
      text += `\n${line}`;
      if (line.includes('"')) cells = splitRow(stripCarriageReturn(text), separator);
    }
    if (cells?.every((cell) => cell.trim() === '')) continue;
    const isRagged = cells?.length !== columnCount;
    const isNextRowComplete = () => splitRow(lines.all[next] ?? '', separator)?.length === columnCount;
    if (!cells || (isRagged && (++raggedRowCount * ROWS_PER_RAGGED_ROW > rows.length || !isNextRowComplete()))) break;
    rows.push({ cells, span: lines.getRange(from, next) });
    to = next;
  }
  return { rows, to };
}

/** Splits `row` into cells. Returns `undefined` if a quoted cell is unterminated. */
function splitRow(row: string, separator: string): string[] | undefined {
  if (!row.includes('"')) return row.split(separator);
  const cells: string[] = [];
  for (let offset = 0; offset <= row.length;) {
    const closingQuoteOffset = row[offset] === '"' ? findClosingQuote(row, offset) : undefined;
    if (closingQuoteOffset === -1) return undefined;
    const next = row.indexOf(separator, closingQuoteOffset ?? offset);
    const end = next === -1 ? row.length : next;
    cells.push(
      closingQuoteOffset === end - 1
        ? row.slice(offset + 1, closingQuoteOffset).replaceAll('""', '"')
        : row.slice(offset, end),
    );
    offset = end + 1;
  }
  return cells;
}

function findClosingQuote(row: string, openingQuoteOffset: number): number {
  let offset = row.indexOf('"', openingQuoteOffset + 1);
  while (offset !== -1 && row[offset + 1] === '"') offset = row.indexOf('"', offset + 2);
  return offset;
}
