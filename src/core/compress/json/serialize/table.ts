import { isKeyedMap } from '../compare.ts';
import { isContainerNode, type JsonNode, type ListNode, type ObjectNode, type OmittedItems } from '../tree.ts';
import { assignColumnNames, computeSharedTemplate } from './header.ts';
import { inferRecordTemplate, type TemplateColumn, type TemplateNode } from './template.ts';

/** A list or keyed map, prepared for serialization as a header and rows. */
export interface JsonTable {
  records: JsonNode[];
  /** Each record's key in a map, or its 1-based position in a list with omitted records. */
  rowLabels?: string[];
  omittedItems: OmittedItems;
  columns: TemplateColumn[];
  columnNames: Map<TemplateColumn, string>;
  /** The constants and nesting that all rows share. A column that it does not reference is named by its field path. */
  sharedTemplate?: TemplateNode;
}

/** Below this size, the table heading costs more than the repeated keys that it replaces. */
const MIN_TABLE_CHARS = 150;
const MIN_NESTED_ROWS = 4;
const MAX_NESTED_RATIO = 0.6;

export function buildJsonTable(node: ListNode | ObjectNode): JsonTable | undefined {
  const records: JsonNode[] = [];
  const positions: string[] = [];
  let omittedCount = 0;
  for (const item of node.items) {
    const omitted = getOmittedItems(item);
    omittedCount += omitted?.count ?? 0;
    if (omitted) continue;
    records.push(item);
    positions.push(
      node.kind === 'object' ? (node.keys[positions.length] ?? '') : String(records.length + omittedCount),
    );
  }
  if (records.length < 2 || (omittedCount === 0 && node.size < MIN_TABLE_CHARS)) return undefined;
  if (node.kind === 'object' && !isKeyedMap({ ...node, items: records })) return undefined;

  const { root, columns } = inferRecordTemplate(records);
  const rowLabels = omittedCount > 0 || node.kind === 'object' ? positions : undefined;
  const savesTokens = root.kind === 'container' ? columns.length > 0 || rowLabels : omittedCount > 0;
  if (!savesTokens || isMostlyNestedLists(columns)) return undefined;
  const columnNames = assignColumnNames(columns);
  const ranges = node.items.flatMap((item) => getOmittedItems(item)?.ranges ?? []);
  return {
    records,
    rowLabels,
    omittedItems: { count: omittedCount, ranges },
    columns,
    columnNames,
    sharedTemplate: computeSharedTemplate(root, columnNames),
  };
}

const getOmittedItems = (node: JsonNode): OmittedItems | undefined =>
  node.kind === 'replaced' ? node.omittedItems : undefined;

/** Whether most of the data is in nested lists, which compress better as separate tables. */
function isMostlyNestedLists(columns: readonly TemplateColumn[]): boolean {
  let totalSize = 0;
  let nestedSize = 0;
  for (const { cells } of columns) {
    for (const cell of cells) {
      totalSize += cell?.size ?? 0;
      nestedSize += cell ? sumNestedListSize(cell) : 0;
    }
  }
  return nestedSize > totalSize * MAX_NESTED_RATIO;
}

function sumNestedListSize(node: JsonNode): number {
  if (!isContainerNode(node)) return 0;
  if (node.kind === 'list' && node.items.length >= MIN_NESTED_ROWS && node.items.some(isContainerNode))
    return node.size;
  return node.items.reduce((totalSize, item) => totalSize + sumNestedListSize(item), 0);
}
