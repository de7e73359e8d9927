import { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { createTextSegment, hasRewrittenSegment } from '../segments.ts';
import { applyRewrites } from '../shared/line-ranges.ts';
import { sampleIndexes } from '../shared/sampling.ts';
import { hasDocumentHeader, hasSourceHeader } from '../shared/source-detection.ts';
import { summarizeRecords } from '../summary/index.ts';
import { createRowSegments, MIN_DATA_FILE_RECORDS } from '../summary/row-segments.ts';
import { MAX_LOSSLESS_BUDGET_MULTIPLE } from '../summary/select.ts';
import type { Compressor, CompressorContext, Segment } from '../types.ts';
import { findTextTables } from './find.ts';
import { createCompactFormatter, createVerbatimFormatter } from './format.ts';
import { locateColumns, type TextTable } from './text-table.ts';

const MIN_ROWS_FOR_SELECTION = 20;
const SAMPLE_ROW_COUNT = 50;

/** Removes the padding of tables. If a table still exceeds the budget, summarizes all but its notable rows. */
export const compressTable: Compressor = (payload, context) => {
  if (context.isVerbatim && !context.allowedRules.includes('group')) return undefined;
  const isFile = hasSourceHeader(payload) || (context.callInfo.command && hasDocumentHeader(payload));
  if (isFile && !context.isVerbatim) return undefined;
  const lines = new Lines(payload);
  const tables = findTextTables(lines);
  const rewrites = tables.map((table) => ({
    ...table,
    segments: compressTextTable(table, lines, context),
  }));
  const segments = applyRewrites(lines, rewrites);
  // CSV has no shorter lossless form. Declining it would pass its rows on as log lines, without their column names.
  const isDataTable = tables.some(
    ({ from, bodyStart, rows }) => bodyStart > from && rows.length >= MIN_ROWS_FOR_SELECTION,
  );
  return hasRewrittenSegment(segments) || (isDataTable && !context.isVerbatim)
    ? { kind: 'table', segments }
    : undefined;
};

function compressTextTable(table: TextTable, lines: Lines, context: CompressorContext): Segment[] {
  const { rows, isPadded } = table;
  const { isVerbatim, allowedRules, tokenBudget } = context;
  const { header, formatRow } = (isPadded && !isVerbatim ? createCompactFormatter : createVerbatimFormatter)(
    table,
    lines,
  );
  const sampleRows = sampleIndexes(rows.length, SAMPLE_ROW_COUNT);
  const tokenCount = (estimateTokens(sampleRows.map(formatRow).join('\n')) * rows.length) / sampleRows.length;
  const minRowCount = isVerbatim ? MIN_DATA_FILE_RECORDS : MIN_ROWS_FOR_SELECTION;
  const isLarge = rows.length >= minRowCount && tokenCount > tokenBudget * MAX_LOSSLESS_BUDGET_MULTIPLE;
  if (isLarge && allowedRules.includes('group'))
    return [...header, ...summarizeTable(table, lines.text, formatRow, context)];
  if (!isPadded || isVerbatim) return [createTextSegment(lines, table.from, table.to)];
  return [
    ...header,
    {
      type: 'shown',
      text: rows.map((_, row) => formatRow(row)).join('\n'),
      span: lines.getRange(table.bodyStart, table.to),
    },
  ];
}

function summarizeTable(
  table: TextTable,
  text: string,
  formatRow: (row: number) => string,
  { query, tokenBudget }: CompressorContext,
): Segment[] {
  const spans = table.rows.map(({ span }) => span);
  // The cells of a row with a wrong cell count may be in the wrong columns.
  const requiredRows = new Map<number, string>();
  for (const [row, { cells }] of table.rows.entries())
    if (cells.length !== table.columnNames.length) requiredRows.set(row, 'irregular');
  const { keptRows, group } = summarizeRecords(
    { unit: 'row', spans, columns: locateColumns(text, table) },
    { query, tokenBudget, requiredRows, formatRow, hasMarkerPerRun: true },
  );
  const segments = createRowSegments(spans, keptRows, formatRow, { unit: 'row', rule: { name: 'group' } });
  return group ? [...segments, { type: 'note', text: '', group }] : segments;
}
