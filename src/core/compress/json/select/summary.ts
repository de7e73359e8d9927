import type { GroupSummary, OmissionRule } from '../../omission.ts';
import { summarizeOmittedRows } from '../../summary/claims.ts';
import { describeColumn } from '../../summary/profile.ts';
import { extendToNextRange } from '../../summary/row-segments.ts';
import type { LocatedColumn, RecordSet } from '../../summary/types.ts';
import type { CharRange, Segment } from '../../types.ts';
import { locateItem, locateValue } from '../locate.ts';
import { computeColumnRank } from './columns.ts';
import { findMainRecordGroup } from './main-list.ts';
import { type JsonColumn, type JsonStructure, KEY_COLUMN_NAME, type RecordGroup } from './structure.ts';

export interface OmittedItemSummary {
  /** `group` if the notes describe every field of every omitted item, and otherwise `ranked`. */
  rule: OmissionRule;
  notes: Segment[];
}

/** If the omitted items have more fields or lists, only the most useful fields are summarized. */
const MAX_COMPLETE_COLUMNS = 40;
const MAX_COMPLETE_LISTS = 6;
const MAX_PARTIAL_COLUMNS = 20;
/** Ranks the columns of other lists below those of the main list, in levels of nesting. */
const MINOR_LIST_RANK = 1.5;
/** Ranks a column by how few of the document's records have it, up to this many levels of nesting. */
const SPARSE_COLUMN_RANK = 5;

/**
 * Summarizes the ascending `omittedRows` of each group, and the lists nested in those rows. `excludedColumns` are not
 * worth a summary unless it can be complete.
 */
export function summarizeOmittedItems(
  text: string,
  { groups }: JsonStructure,
  omittedRows: ReadonlyMap<RecordGroup, readonly number[]>,
  options: { terms: readonly string[]; tokenBudget: number; excludedColumns?: ReadonlySet<unknown> },
): OmittedItemSummary {
  const { terms, tokenBudget, excludedColumns } = options;
  const rowsByGroup = addNestedRows(groups, omittedRows);
  const mainGroup = findMainRecordGroup(groups[0]);
  const candidates = [...rowsByGroup.keys()].flatMap((group) => group.columns.map((column) => ({ group, column })));
  const isComplete =
    candidates.length <= MAX_COMPLETE_COLUMNS &&
    rowsByGroup.size <= MAX_COMPLETE_LISTS &&
    ![...rowsByGroup.keys()].some((group) => group.hasUnlistedValues);
  const rankedColumns = candidates
    .filter(({ column }) => isComplete || !excludedColumns?.has(column))
    .map(({ group, column }) => ({
      column,
      rank:
        computeColumnRank({ column, ...describeColumn(column.name, terms) }) +
        (group === mainGroup ? 0 : MINOR_LIST_RANK) +
        SPARSE_COLUMN_RANK * Math.max(0, 1 - column.rows.length / (mainGroup?.rowCount ?? 1)),
    }))
    .sort((a, b) => a.rank - b.rank);
  const summarizedColumns = new Set(
    rankedColumns.slice(0, isComplete ? undefined : MAX_PARTIAL_COLUMNS).map(({ column }) => column),
  );

  const notes = [...rowsByGroup].flatMap(([group, rows]) => {
    const columns = group.columns.filter((column) => summarizedColumns.has(column));
    if (columns.length === 0 && !isComplete) return [];
    const groupBudget = group === mainGroup ? tokenBudget : tokenBudget / rowsByGroup.size;
    return createRecordSets(text, group, columns).flatMap((records): Segment | [] => {
      const summary = summarizeOmittedRows(records, rows, terms, groupBudget);
      if (!summary) return [];
      const shownSummary = isComplete ? summary : createPartialSummary(summary);
      return shownSummary.columns.length > 0 || isComplete
        ? { type: 'note', text: group.name, group: shownSummary }
        : [];
    });
  });
  return { rule: { name: isComplete ? 'group' : 'ranked' }, notes };
}

function addNestedRows(
  groups: readonly RecordGroup[],
  omittedRows: ReadonlyMap<RecordGroup, readonly number[]>,
): Map<RecordGroup, number[]> {
  const rowsByGroup = new Map<RecordGroup, number[]>();
  for (const group of groups) {
    const ownRows = new Set(omittedRows.get(group));
    const parentRows = new Set(group.parent && rowsByGroup.get(group.parent));
    const rows = [...group.parentRows.keys()].filter(
      (row) => ownRows.has(row) || parentRows.has(group.parentRows[row] ?? 0),
    );
    if (rows.length > 0) rowsByGroup.set(group, rows);
  }
  return rowsByGroup;
}

/** Returns one set for a list of records. The values of zipped arrays lie apart, so each array is a set of its own. */
function createRecordSets(text: string, group: RecordGroup, columns: readonly JsonColumn[]): RecordSet[] {
  if (group.lists.some((list) => list.kind === 'list' && list.isZipped)) {
    return columns.map((column) => {
      const spans: CharRange[] = new Array(group.rowCount).fill([0, 0]);
      for (const [index, { start, end }] of column.nodes.entries()) {
        const row = column.rows[index] ?? 0;
        const next = group.parentRows[row + 1] === group.parentRows[row] ? column.nodes[index + 1] : undefined;
        spans[row] = [start, next?.start ?? end];
      }
      return { unit: 'value', spans, columns: [locateColumn(text, column, spans)] };
    });
  }
  const spans = group.lists.flatMap((list) =>
    extendToNextRange(list.items.map((_, index) => locateItem(text, list, index))),
  );
  return [{ unit: 'row', spans, columns: columns.map((column) => locateColumn(text, column, spans)) }];
}

/** The cells are source text, so a summary spells each value as the original does. */
function locateColumn(text: string, { name, rows, cells, nodes }: JsonColumn, spans: CharRange[]): LocatedColumn {
  const ranges = nodes.map((node, index): CharRange => {
    if (name !== KEY_COLUMN_NAME) return locateValue(text, node);
    const [itemStart = 0, key = ''] = [spans[rows[index] ?? 0]?.[0], cells[index]];
    const keyOffset = text.slice(itemStart, node.start).indexOf(key);
    return keyOffset === -1 ? [itemStart, node.start] : [itemStart + keyOffset, itemStart + keyOffset + key.length];
  });
  return { name, rows, cells: ranges.map((range) => text.slice(...range)), cellOffsets: ranges.flat() };
}

/** Leaves out the columns about which the summary would state nothing but a distinct count. */
const createPartialSummary = (summary: GroupSummary): GroupSummary => ({
  ...summary,
  isPartial: true,
  columns: summary.columns.filter(({ claim }) => claim.type === 'range' || claim.counts.length > 0),
});
