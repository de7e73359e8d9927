import { locateItem } from '../locate.ts';
import {
  createListNode,
  createObjectNode,
  isContainerNode,
  type JsonNode,
  type ListNode,
  type ObjectNode,
} from '../tree.ts';

const MIN_SERIES_LENGTH = 50;

const isSeries = (node: JsonNode): node is ListNode =>
  node.kind === 'list' && node.items.length >= MIN_SERIES_LENGTH && node.items.every(({ kind }) => kind === 'scalar');

/**
 * Zips, in place, each object's equal-length scalar arrays into one list of records. `{time: […], load: […]}` is a
 * columnar table, so a selection must keep the same indexes of each array.
 */
export function zipParallelArrays(text: string, node: JsonNode): void {
  if (!isContainerNode(node) || node.size < MIN_SERIES_LENGTH * 4) return;
  if (node.kind === 'object') zipObjectSeries(text, node);
  for (const item of node.items) zipParallelArrays(text, item);
}

function zipObjectSeries(text: string, node: ObjectNode): void {
  const first = node.items.find(isSeries);
  if (!first) return;
  const series = node.items.filter(
    (item): item is ListNode => isSeries(item) && item.items.length === first.items.length,
  );
  if (series.length < 2) return;
  // The members change neighbors, from which the offsets of their keys would otherwise be derived.
  for (const [index, item] of node.items.entries()) [item.keyStart] = locateItem(text, node, index);
  for (const { items } of series) for (const item of items) item.keyStart = item.start;
  const isZipped = node.items.map((item) => series.includes(item as ListNode));
  const keys = node.keys.filter((_, index) => isZipped[index]);
  const getRowValues = (row: number) => series.map(({ items }) => items[row] as JsonNode);
  const records = first.items.map(({ start, end }, row) => createObjectNode(keys, getRowValues(row), start, end));
  node.keys = [...node.keys.filter((_, index) => !isZipped[index]), `${series.length} lists side by side`];
  node.items = [
    ...node.items.filter((_, index) => !isZipped[index]),
    { ...createListNode(records, first.start, series.at(-1)?.end ?? first.end), isZipped: true },
  ];
}
