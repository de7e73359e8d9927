import type { Lines } from '../../text/lines.ts';
import { parseAlignedTable } from './aligned.ts';
import { parseBorderedTable } from './bordered.ts';
import { parseDelimitedTable } from './delimited.ts';
import type { TextTable } from './text-table.ts';

const TABLE_PARSERS = [parseBorderedTable, parseAlignedTable, parseDelimitedTable];
/** Allows for a title or warning before a table, and for a footer between two tables. */
const MAX_NON_TABLE_LINES = 12;
const MIN_ROW_COUNT = 3;
/** Below this ratio, the text is a document or log that merely contains a table. */
const MIN_COVERAGE_RATIO = 0.8;

/** Finds the tables in `lines`, in order. Returns `[]` if they cover less than `MIN_COVERAGE_RATIO` of the text. */
export function findTextTables(lines: Lines): TextTable[] {
  const tables: TextTable[] = [];
  let coveredChars = 0;
  for (
    let from = 0, nonTableLineCount = 0;
    from < lines.length && nonTableLineCount <= getMaxNonTableLines(tables, lines);
  ) {
    const table = parseTable(lines, from);
    if (table) {
      tables.push(table);
      const [start, end] = lines.getRange(table.from, table.to);
      coveredChars += end - start;
    }
    from = table?.to ?? from + 1;
    nonTableLineCount = table ? 0 : nonTableLineCount + 1;
  }
  return coveredChars >= lines.text.length * MIN_COVERAGE_RATIO ? tables : [];
}

/** After the first table the limit is higher, because a multiline cell or the agent's truncation may interrupt it. */
const getMaxNonTableLines = (tables: TextTable[], lines: Lines): number =>
  Math.max(MAX_NON_TABLE_LINES, tables.length > 0 ? lines.length * (1 - MIN_COVERAGE_RATIO) : 0);

function parseTable(lines: Lines, from: number): TextTable | undefined {
  for (const parser of TABLE_PARSERS) {
    const table = parser(lines, from);
    if (table && table.rows.length >= MIN_ROW_COUNT) return table;
  }
  return undefined;
}
