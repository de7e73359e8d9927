import { extendToNextRange } from '../../summary/row-segments.ts';
import type { RecordColumn } from '../../summary/types.ts';
import type { CharRange } from '../../types.ts';
import { locateItem } from '../locate.ts';
import {
  type ContainerNode,
  createListNode,
  createObjectNode,
  createOmittedItemsNode,
  isContainerNode,
  type JsonNode,
} from '../tree.ts';
import { truncateString } from './strings.ts';
import { getItemKey, isKeyValueList, type JsonStructure, type RecordField, type RecordGroup } from './structure.ts';

export interface PrunePlan {
  /** The rows to keep in each group, with the reason. If absent, all rows are kept. */
  pickedRows?: Map<RecordGroup, Map<number, string>>;
  omittedColumns: ReadonlySet<RecordColumn>;
  /** A list of up to this many items keeps all of them, provided that its parent record is kept. */
  getMaxUnprunedLength(group: RecordGroup): number;
  /** The length to which strings in the records of `group` are truncated. If absent, even base64 data is kept. */
  getMaxStringChars?(group: RecordGroup): number;
  /** Skips the ranges of omitted items, which take linear time and do not affect the size of the output. */
  isEstimate?: boolean;
}

export interface PrunedTree {
  root: JsonNode;
  /** The ascending rows that were omitted from the lists that are shown. */
  omittedRows: Map<RecordGroup, number[]>;
  omittedFields: { key: string; depth: number; range: CharRange }[];
}

/** Multiplies the string limit of a record that matches the query. Strings in error records are never truncated. */
const QUERY_MATCH_LENGTH_FACTOR = 4;

/** Returns a copy of the tree of `text` in which everything that `plan` does not keep is replaced by omitted segments. */
export function pruneJsonTree(text: string, { groups, firstRows }: JsonStructure, plan: PrunePlan): PrunedTree {
  const omittedRows = new Map(groups.map((group): [RecordGroup, number[]] => [group, []]));
  const omittedFields: PrunedTree['omittedFields'] = [];

  function copyNode(node: JsonNode, field: RecordField, maxStringChars: number): JsonNode {
    if (node.kind === 'scalar') return plan.getMaxStringChars ? truncateString(text, node, maxStringChars) : node;
    if (node.kind === 'replaced') return node;
    if (node.kind === 'embedded') {
      const inner = copyNode(node.items[0], field, maxStringChars);
      return { ...node, items: [inner], size: inner.size };
    }
    const firstRow = firstRows.get(node);
    if (field.group && firstRow !== undefined) return copyItems(node, field.group, firstRow, maxStringChars);
    if (isKeyValueList(node)) return node;
    const keys: string[] = [];
    const items: JsonNode[] = [];
    for (const [index, item] of node.items.entries()) {
      const key = getItemKey(node, index);
      const child = field.children?.get(key) ?? field;
      const previousFieldCount = omittedFields.length;
      const isLeaf = !isContainerNode(item) || item.items.length === 0;
      const isExcluded = node.kind === 'object' && isLeaf && child.column && plan.omittedColumns.has(child.column);
      const copiedItem = isExcluded ? undefined : copyNode(item, child, maxStringChars);
      const wasEmptied = node.kind === 'object' && !isLeaf && copiedItem?.kind === 'object' && !copiedItem.items[0];
      if (copiedItem && !wasEmptied) {
        keys.push(key);
        items.push(copiedItem);
        continue;
      }
      // An object that lost all of its fields is one omitted field.
      omittedFields.length = previousFieldCount;
      omittedFields.push({ key, depth: child.name.split('.').length, range: locateItem(text, node, index) });
    }
    return rebuildContainer(node, keys, items);
  }

  function copyItems(node: ContainerNode, group: RecordGroup, firstRow: number, outerMaxChars: number): JsonNode {
    const pickedRows = plan.pickedRows?.get(group);
    const keepsAllItems = !plan.pickedRows || node.items.length <= plan.getMaxUnprunedLength(group);
    const pickedIndexes = [...(pickedRows?.keys() ?? [])]
      .map((row) => row - firstRow)
      .filter((index) => index >= 0 && index < node.items.length);
    const keptIndexes = keepsAllItems ? [...node.items.keys()] : pickedIndexes.sort((a, b) => a - b);
    const items: JsonNode[] = [];
    const omittedEntries: CharRange[][] = [];
    let nextIndex = 0;
    for (const index of [...keptIndexes, node.items.length]) {
      if (index > nextIndex) {
        const ranges = plan.isEstimate ? [] : locateRun(text, node, nextIndex, index);
        for (let row = nextIndex; row < index && !plan.isEstimate; row++) omittedRows.get(group)?.push(firstRow + row);
        if (node.kind === 'list') items.push(createOmittedItemsNode(index - nextIndex, ranges));
        else omittedEntries.push(ranges);
      }
      nextIndex = index + 1;
      const item = node.items[index];
      const reason = pickedRows?.get(firstRow + index);
      if (item)
        items.push({ ...copyNode(item, group.rootField, getStringLimit(group, reason, outerMaxChars)), reason });
    }
    const keys = keptIndexes.map((index) => getItemKey(node, index));
    if (omittedEntries.length === 0) return rebuildContainer(node, keys, items);
    // A map is unordered, so one segment at its end represents all omitted entries.
    const omittedNode = createOmittedItemsNode(node.items.length - keys.length, omittedEntries.flat());
    return rebuildContainer(node, [...keys, '…'], [...items, omittedNode]);
  }

  function getStringLimit(group: RecordGroup, reason: string | undefined, outerMaxChars: number): number {
    if (reason === 'error' || !plan.getMaxStringChars) return Number.POSITIVE_INFINITY;
    const factor = reason === 'matches question' ? QUERY_MATCH_LENGTH_FACTOR : 1;
    return Math.min(outerMaxChars, plan.getMaxStringChars(group)) * factor;
  }

  const root = copyNode(groups[0].items[0] as JsonNode, groups[0].rootField, Number.POSITIVE_INFINITY);
  return { root, omittedRows, omittedFields };
}

/** Returns one range per item of `node` from `from` up to `to`. For zipped arrays, it returns one per value. */
function locateRun(text: string, node: ContainerNode, from: number, to: number): CharRange[] {
  const items = node.items.slice(from, to) as ContainerNode[];
  if (node.kind !== 'list' || !node.isZipped)
    return extendToNextRange(items.map((_, index) => locateItem(text, node, from + index)));
  return (items[0]?.items ?? []).flatMap((_, series) =>
    extendToNextRange(items.map((item) => locateItem(text, item, series))),
  );
}

const rebuildContainer = ({ kind, start, end }: ContainerNode, keys: string[], items: JsonNode[]): JsonNode =>
  kind === 'object' ? createObjectNode(keys, items, start, end) : createListNode(items, start, end);
