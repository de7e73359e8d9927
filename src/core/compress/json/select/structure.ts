import type { ColumnarTable, RecordColumn } from '../../summary/types.ts';
import { getDiscriminator, isKeyedMap } from '../compare.ts';
import type { ContainerNode, JsonNode, ObjectNode } from '../tree.ts';

export interface JsonColumn extends RecordColumn {
  /** The node of each cell. For the keys of a map, the node that has the key. */
  nodes: JsonNode[];
}

/** The items of all lists at one path, such as the spans of every batch or the tests of every file. */
export interface RecordGroup extends ColumnarTable {
  /** The path of the lists, relative to the parent record. */
  name: string;
  parent?: RecordGroup;
  childGroups: RecordGroup[];
  columns: JsonColumn[];
  lists: ContainerNode[];
  items: JsonNode[];
  /** For each item, the row in `parent` that contains it. */
  parentRows: number[];
  size: number;
  /** Whether the items were parsed from a string, in which case their source text is escaped. */
  isEmbedded: boolean;
  /** Whether some text of the items is in no column: a duplicate key's value, or the keys of tags. */
  hasUnlistedValues?: boolean;
  rootField: RecordField;
}

/** A path inside the records of a group. */
export interface RecordField {
  name: string;
  children?: Map<string, RecordField>;
  /** The scalars at this path. */
  column?: JsonColumn;
  /** The lists at this path. */
  group?: RecordGroup;
}

export interface JsonStructure {
  /** Parents precede their children. The first group is the entire document as a single record. */
  groups: [RecordGroup, ...RecordGroup[]];
  /** For each list, the row of its first item in its group. */
  firstRows: Map<JsonNode, number>;
}

export const KEY_COLUMN_NAME = '(key)';

const MAX_TUPLE_ROW_LENGTH = 40;
const MAX_POINT_DIMENSIONS = 4;
/** An object with this many keys is a dictionary, regardless of its values. */
const MIN_DICTIONARY_KEYS = 200;

/** Groups every scalar under `root` into columns, so that JSON and tables share one row selection. */
export function analyzeStructure(root: JsonNode): JsonStructure {
  const groups: RecordGroup[] = [];
  const firstRows = new Map<JsonNode, number>();

  function visitNode(node: JsonNode, field: RecordField, group: RecordGroup, row: number, isEmbedded: boolean): void {
    if (node.kind === 'scalar') addCell(field, group, row, node, node.text);
    else if (node.kind === 'replaced') return;
    else if (node.items.length === 0) addCell(field, group, row, node, node.kind === 'list' ? '[]' : '{}');
    else if (node.kind === 'embedded') visitNode(node.items[0], field, group, row, true);
    else if (field !== group.rootField && group.parent && isKeyValueList(node)) {
      group.hasUnlistedValues = true;
      for (const pair of node.items as ObjectNode[])
        visitNode(
          pair.items[1] as JsonNode,
          getOrCreateChildField(field, getDiscriminator(pair) ?? ''),
          group,
          row,
          isEmbedded,
        );
    } else if (isCollection(node, field === group.rootField && group.parent !== undefined)) {
      field.group ??= createGroup(field.name, group, isEmbedded);
      addItems(node, field.group, row, isEmbedded);
    } else {
      for (let index = 0; index < node.items.length; index++) {
        visitNode(
          node.items[index] as JsonNode,
          getOrCreateChildField(field, getItemKey(node, index)),
          group,
          row,
          isEmbedded,
        );
      }
    }
  }

  function addItems(node: ContainerNode, group: RecordGroup, parentRow: number, isEmbedded: boolean): void {
    firstRows.set(node, group.rowCount);
    group.lists.push(node);
    group.isEmbedded ||= isEmbedded;
    for (let index = 0; index < node.items.length; index++) {
      const item = node.items[index] as JsonNode;
      const row = group.rowCount++;
      group.items.push(item);
      group.parentRows.push(parentRow);
      group.size += item.size;
      if (node.kind === 'object')
        addCell(getOrCreateChildField(group.rootField, KEY_COLUMN_NAME), group, row, item, getItemKey(node, index));
      visitNode(item, group.rootField, group, row, isEmbedded);
    }
  }

  function createGroup(name: string, parent: RecordGroup | undefined, isEmbedded: boolean): RecordGroup {
    const group = {
      name,
      parent,
      childGroups: [],
      rowCount: 0,
      columns: [],
      lists: [],
      items: [],
      parentRows: [],
      size: 0,
      isEmbedded,
      rootField: { name: '' },
    };
    groups.push(group);
    parent?.childGroups.push(group);
    return group;
  }

  const rootGroup = Object.assign(createGroup('', undefined, false), { rowCount: 1, items: [root], size: root.size });
  visitNode(root, rootGroup.rootField, rootGroup, 0, false);
  return { groups: [rootGroup, ...groups.slice(1)], firstRows };
}

export const getItemKey = (node: ContainerNode, index: number): string =>
  node.kind === 'object' ? (node.keys[index] ?? '') : String(index);

/** Whether `node` is a list of `{key, value}` pairs, such as tags. They are treated as fields of the parent record. */
export const isKeyValueList = (node: ContainerNode): boolean =>
  node.kind === 'list' &&
  node.items.length <= MAX_TUPLE_ROW_LENGTH &&
  node.items.every(
    (item) => item.kind === 'object' && item.keys.length === 2 && /^(key|name),value$/i.test(item.keys.join()),
  );

/** Whether the items of `node` are records. A short list of scalars is instead a tuple: a result row or a point. */
function isCollection(node: ContainerNode, isRecord: boolean): boolean {
  if (node.kind === 'object') return node.items.length >= MIN_DICTIONARY_KEYS || isKeyedMap(node);
  if (node.items.length > (isRecord ? MAX_TUPLE_ROW_LENGTH : MAX_POINT_DIMENSIONS)) return true;
  return !node.items.every((item) => item.kind === 'scalar' && (isRecord || !item.isQuoted));
}

function getOrCreateChildField(field: RecordField, key: string): RecordField {
  field.children ??= new Map();
  let child = field.children.get(key);
  if (!child) {
    child = { name: field.name ? `${field.name}.${key}` : key };
    field.children.set(key, child);
  }
  return child;
}

function addCell(field: RecordField, group: RecordGroup, row: number, node: JsonNode, text: string): void {
  if (!field.column) {
    // A list of scalars has one column, named after the list.
    field.column = {
      name: field.name || (group.name.split('.').at(-1) ?? '') || 'value',
      rows: [],
      cells: [],
      nodes: [],
    };
    group.columns.push(field.column);
  }
  // For a duplicate key, only the first value is used.
  if (field.column.rows.at(-1) === row) {
    group.hasUnlistedValues = true;
    return;
  }
  field.column.nodes.push(node);
  field.column.rows.push(row);
  field.column.cells.push(text);
}
