import { type DataDocument, expandEmbeddedData, parseJsonDocument } from '../../compress/json/parse/document.ts';
import { parseYamlOrXmlRecords } from '../../compress/json/parse/record-list.ts';
import { findMainRecordGroup } from '../../compress/json/select/main-list.ts';
import { zipParallelArrays } from '../../compress/json/select/parallel-arrays.ts';
import { analyzeStructure, type RecordGroup } from '../../compress/json/select/structure.ts';
import { unescapeJsonString } from '../../compress/json/tree.ts';
import type { RecordColumn } from '../../compress/summary/types.ts';
import { findTextTables } from '../../compress/table/find.ts';
import type { CharRange } from '../../compress/types.ts';
import { Lines } from '../../text/lines.ts';
import { formatList, formatPlainCount } from '../../util/format.ts';
import { createRecordTable, type ParsedRecords } from './table.ts';

type FieldColumn = Pick<RecordColumn, 'name' | 'rows' | 'cells'>;

const EMPTY_LIST = '[]';
const MAX_NAMED_LISTS = 5;
/** Less text after the data is a shell prompt or a status line. */
const MIN_UNREAD_CHARS = 200;

/** Parses the main record list of JSON, JSON lines, YAML, XML or a table. Returns `undefined` if there is none. */
export async function parseRecords(text: string): Promise<ParsedRecords | undefined> {
  const document = parseJsonDocument(text) ?? (await parseYamlOrXmlRecords(text));
  if (!document) return parseTableRecords(text);
  expandEmbeddedData(text, document.root);
  zipParallelArrays(text, document.root);
  const mainGroup = findMainRecordGroup(analyzeStructure(document.root).groups[0]);
  if (!mainGroup) return undefined;
  const spans = mainGroup.items.map(({ start, end }): CharRange | undefined =>
    mainGroup.isEmbedded ? undefined : [start, end],
  );
  const columns = listFieldColumns(mainGroup).map(({ name, rows, cells }) => ({
    name: unescapeJsonString(name),
    rows,
    cells: cells.map((cell) => (cell === EMPTY_LIST ? '' : unescapeJsonString(cell))),
  }));
  return {
    ...createRecordTable(columns, spans),
    scope: describeScope(text, document, mainGroup),
    decimalSeparator: '.',
  };
}

/** Returns the columns of `group` and of its nested lists, whose cells belong to the row that contains the list. */
function listFieldColumns(group: RecordGroup): FieldColumn[] {
  const nestedColumns = group.childGroups.flatMap((list) =>
    listFieldColumns(list).flatMap((column) => {
      const { cells } = column;
      const rows = column.rows.map((row) => list.parentRows[row] ?? 0);
      if (column === list.rootField.column) return { name: list.name || column.name, rows, cells };
      // Empty lists form a column under the list's name, in which the other records must not look empty.
      const hasEmptyLists = group.columns.some(({ name }) => name === list.name);
      const names = [[list.name, column.name].filter(Boolean).join('.'), ...(hasEmptyLists ? [list.name] : [])];
      return names.map((name) => ({ name, rows, cells }));
    }),
  );
  return [...group.columns, ...nestedColumns];
}

/** A count must say so if the original has data that it does not cover. */
function describeScope(text: string, document: DataDocument, { name, parent }: RecordGroup): string {
  const otherLists = (parent?.childGroups ?? []).filter((list) => list.name !== name && list.columns.length > 1);
  const otherNames = otherLists.map((list) => list.name);
  const isPartial = document.isTruncated || text.length - document.end >= MIN_UNREAD_CHARS;
  return [
    otherLists.length > 0 && `of ${name} (not searched: ${formatList(otherNames, MAX_NAMED_LISTS)})`,
    isPartial && `in the part that could be read, the first ${document.end} of ${text.length} characters`,
  ]
    .filter(Boolean)
    .join(' ');
}

function parseTableRecords(text: string): ParsedRecords | undefined {
  const lines = new Lines(text.includes('\n') ? text : text.replaceAll('\r', '\n'));
  const tables = findTextTables(lines).sort((a, b) => b.rows.length - a.rows.length);
  const [table] = tables;
  if (!table) return undefined;
  const hasUnreadText = text.length - (lines.startOffsets[table.to] ?? text.length) >= MIN_UNREAD_CHARS;
  const scope = `in lines ${table.from + 1}-${table.to} of ${lines.length}`;
  return {
    fields: table.columnNames,
    records: table.rows.map(({ cells, span }) => ({ values: cells, span })),
    scope:
      tables.length > 1
        ? `${scope}, the largest of ${formatPlainCount(tables.length, 'table')}`
        : hasUnreadText
          ? scope
          : '',
  };
}
