import { selectRows } from '../../summary/index.ts';
import { createRowSegments, MIN_DATA_FILE_RECORDS } from '../../summary/row-segments.ts';
import { extractRecordSearchTerms } from '../../summary/select.ts';
import type { CharRange, CompressorContext, Segment } from '../../types.ts';
import { haveSimilarKeys } from '../compare.ts';
import type { DataDocument } from '../parse/document.ts';
import { createVerbatimSegments } from '../serialize/segment-builder.ts';
import { findLargestChildGroup, flattenColumns } from './main-list.ts';
import { analyzeStructure } from './structure.ts';
import { summarizeOmittedItems } from './summary.ts';

const MIN_LIST_RATIO = 0.7;

/** Selects records from a file that is one long list of similar records. All kept text is verbatim. */
export function selectDataFileRecords(
  text: string,
  { root }: DataDocument,
  { query, tokenBudget, allowedRules }: CompressorContext,
): Segment[] | undefined {
  const structure = analyzeStructure(root);
  const group = findLargestChildGroup(structure.groups[0]);
  if (!group || group.isEmbedded || group.rowCount < MIN_DATA_FILE_RECORDS) return undefined;
  const isOneList = group.lists.length === 1 && group.lists[0]?.kind === 'list';
  const areRecords = group.items.every(({ kind }) => kind === 'list') || haveSimilarKeys(group.items);
  if (!isOneList || !areRecords || group.size < root.size * MIN_LIST_RATIO) return undefined;

  const spans = group.items.map(
    ({ start, end }): CharRange => [findIndentStart(text, start), findSeparatorEnd(text, end)],
  );
  const formatRow = (row: number) => text.slice(...(spans[row] as CharRange));
  const table = { rowCount: group.rowCount, columns: flattenColumns(group) };
  const keptRows = selectRows(table, { query, tokenBudget, formatRow, hasMarkerPerRun: true });
  const omittedRows = new Map([[group, [...spans.keys()].filter((row) => !keptRows.has(row))]]);
  const terms = extractRecordSearchTerms(query);
  const { rule, notes } = summarizeOmittedItems(text, structure, omittedRows, { terms, tokenBudget });
  if (keptRows.size === group.rowCount || !allowedRules.includes(rule.name)) return undefined;
  return [
    ...createVerbatimSegments(text, 0, spans[0]?.[0] ?? 0),
    ...createRowSegments(spans, keptRows, formatRow, { unit: 'row', rule }),
    ...createVerbatimSegments(text, spans.at(-1)?.[1] ?? 0, text.length),
    ...notes,
  ];
}

function findIndentStart(text: string, start: number): number {
  let offset = start;
  while (text[offset - 1] === ' ' || text[offset - 1] === '\t') offset--;
  return offset;
}

function findSeparatorEnd(text: string, end: number): number {
  const offset = text[end] === ',' ? end + 1 : end;
  return text[offset] === '\r' ? offset + 1 : offset;
}
