import { groupMatchesByFile } from '../../compress/search/group-by-file.ts';
import { getDirectoryPrefix } from '../../compress/shared/paths.ts';
import { extractLogFields } from '../../compress/templates/index.ts';
import { Lines } from '../../text/lines.ts';
import { sumBy } from '../../util/collections.ts';
import { createRecordTable, type ParsedRecords } from './table.ts';

const MIN_LINE_COUNT = 3;
/** Data that covers less of the text is a part of a log, such as a dumped request. */
const MIN_STRUCTURED_RATIO = 0.2;
const MIN_SEARCH_LINE_RATIO = 0.6;

/** Returns `structuredTable` if it is the text's main content, and otherwise its search hits or log records. */
export function parseLineRecords(text: string, structuredTable: ParsedRecords | undefined): ParsedRecords | undefined {
  const lines = new Lines(text);
  const { records = [] } = structuredTable ?? {};
  const structuredChars = (records.at(-1)?.span?.[1] ?? text.length) - (records[0]?.span?.[0] ?? 0);
  const isMainContent = structuredTable?.decimalSeparator || structuredChars >= text.length * MIN_STRUCTURED_RATIO;
  if (lines.length < MIN_LINE_COUNT || (structuredTable && isMainContent)) return structuredTable;
  return parseSearchHits(lines) ?? { ...parseLogRecords(lines), isSelfDescribing: true };
}

/** Context lines are not hits. */
function parseSearchHits(lines: Lines): ParsedRecords | undefined {
  const files = groupMatchesByFile(lines, true);
  if (sumBy(files, ({ from, to }) => to - from) < lines.length * MIN_SEARCH_LINE_RATIO) return undefined;
  if (!files.some(({ path }) => path)) return undefined;
  const records = files.flatMap(({ path, rows }) =>
    rows
      .filter(({ isMatch }) => isMatch)
      .map(({ number, text }) => ({ values: [path, getDirectoryPrefix(path), number || undefined, text.trimEnd()] })),
  );
  return { fields: ['path', 'directory', 'line', 'text'], records };
}

function parseLogRecords(lines: Lines): ParsedRecords {
  const { records, columns } = extractLogFields(lines);
  return createRecordTable(
    columns,
    records.map(({ from, to }) => lines.getRange(from, to)),
  );
}
