import { HeadroomError } from '../../errors.ts';
import { countByFrequency } from '../../util/collections.ts';
import { formatPlainCount } from '../../util/format.ts';
import { compileMatchPattern, findOccurrences } from '../match.ts';
import { parseRetrievalRange } from '../range.ts';
import type { Retrieval } from '../schema.ts';
import { collapseJsonLines } from '../search/json.ts';
import { rankPassages } from '../search/passages.ts';
import { evaluateRecordFilter, resolveFieldIndex } from './filter.ts';
import { parseLineRecords } from './line-records.ts';
import { parseRecords } from './parser.ts';
import { getFieldMembers, type ParsedRecords, type TableRecord } from './table.ts';

type NumberedRecord = TableRecord & { number: number };

/** Formats the records that `retrieval` selects, or their group counts, under a heading with the row count. */
export async function queryRecords(text: string, retrieval: Retrieval): Promise<string> {
  const table = parseLineRecords(text, await parseRecords(text));
  if (!table) {
    throw new HeadroomError(
      'invalid_request',
      'This text holds no list of records. Use match="text", query="words" or lines="40-80".',
    );
  }
  const { fields, records, scope } = table;
  const { rows, warnings } = filterRecords(text, table, retrieval);
  const heading = [
    `${rows.length} of ${formatPlainCount(records.length, 'row')}${scope ? ` ${scope}` : ''}`,
    ...warnings,
  ];
  if (rows.length === 0) return heading.join('\n');

  const resolveFieldIndexes = (names: string) =>
    (fields.includes(names) ? [names] : names.split(',')).map((name) => resolveFieldIndex(fields, name));
  const body = retrieval.count_by
    ? formatGroupCounts(rows, fields, resolveFieldIndexes(retrieval.count_by))
    : retrieval.columns
      ? formatRecordTable(rows, fields, resolveFieldIndexes(retrieval.columns))
      : (formatSourceRecords(rows, text, table) ?? formatRecordTable(rows, fields, [...fields.keys()]));
  return heading.concat(body).join('\n');
}

function filterRecords(
  text: string,
  table: ParsedRecords,
  retrieval: Retrieval,
): { rows: NumberedRecord[]; warnings: string[] } {
  const { records } = table;
  const [from, to] = retrieval.rows ? parseRetrievalRange('rows', retrieval.rows, records.length) : [0, records.length];
  const { matches, warnings = [] } = retrieval.where ? evaluateRecordFilter(retrieval.where, table) : {};
  let rows = records
    .slice(from, to)
    .map((record, index) => ({ ...record, number: from + index + 1 }))
    .filter(({ number }) => matches?.[number - 1] ?? true);

  const pattern = compileMatchPattern(retrieval);
  if (pattern) {
    const texts = rows.map(({ span, values }) => (span ? text.slice(...span) : values.join(' ')));
    const occurrences = findOccurrences(texts, pattern);
    rows = rows.filter((_, index) => occurrences[index]?.length);
  }
  const query = retrieval.query?.trim();
  if (!query) return { rows, warnings };
  const passages = rows.map(({ values, number }) => ({ text: values.join(' '), line: number }));
  return { rows: rankPassages(passages, query).map((index) => rows[index] as NumberedRecord), warnings };
}

/** Formats JSON records and log lines from their source text. Returns `undefined` for rows that need a header. */
function formatSourceRecords(
  rows: readonly NumberedRecord[],
  text: string,
  table: ParsedRecords,
): string[] | undefined {
  if (table.isSelfDescribing) return rows.map(({ number, span = [] }) => `${number}: ${text.slice(...span)}`);
  if (!rows.every(({ span }) => span && text[span[0]] === '{')) return undefined;
  return rows.map(({ number, span = [] }) => `${number}: ${collapseJsonLines(text.slice(...span))}`);
}

function formatRecordTable(
  rows: readonly NumberedRecord[],
  fields: readonly string[],
  indexes: readonly number[],
): string[] {
  const formatCells = (values: TableRecord['values']) => indexes.map((index) => formatCell(values[index])).join('\t');
  return [`row\t${formatCells(fields)}`, ...rows.map(({ number, values }) => `${number}\t${formatCells(values)}`)];
}

/** Formats the row count of each group, most frequent first. A row counts once for each distinct member of a list. */
function formatGroupCounts(
  rows: readonly NumberedRecord[],
  fields: readonly string[],
  indexes: readonly number[],
): string[] {
  const groups = rows.flatMap((row) =>
    indexes
      .map((index) => [...new Set(getFieldMembers(row, index).map(formatCell))])
      .reduce((keys, cells) => keys.flatMap((key) => cells.map((cell) => `${key}\t${cell}`))),
  );
  return [
    ...(groups.length > rows.length ? ['A row with a list counts once for each member.'] : []),
    `count\t${indexes.map((index) => formatCell(fields[index])).join('\t')}`,
    ...countByFrequency(groups).map(([group, count]) => `${count}\t${group}`),
  ];
}

/** A missing value is left blank. A value that is empty, starts with a quote, or has a tab or line break is quoted. */
const formatCell = (value: string | undefined): string =>
  value === undefined ? '' : /^$|^"|[\t\r\n]/.test(value) ? JSON.stringify(value) : value;
