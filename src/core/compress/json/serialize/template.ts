import { areNodesEqual, getDiscriminator } from '../compare.ts';
import { type ContainerNode, createObjectNode, isContainerNode, type JsonNode, type ObjectNode } from '../tree.ts';

/** A position at which records differ, serialized as a table column. */
export interface TemplateColumn {
  kind: 'column';
  path: string[];
  /** One value per record, or `undefined` if the record lacks the field. */
  cells: (JsonNode | undefined)[];
  /** The number of template positions that use this column. */
  referenceCount: number;
}

/** A list or object that every record has at this position. */
export interface TemplateContainer {
  kind: 'container';
  prototype: ContainerNode;
  keys: string[];
  children: TemplateNode[];
  /** Collects the fields that are too rare to get their own columns. */
  restColumn?: TemplateColumn;
}

/** A `JsonNode` is a constant: every record has that value. */
export type TemplateNode = TemplateColumn | TemplateContainer | JsonNode;

/** The structure that all records share, and the columns in which they differ. */
export interface RecordTemplate {
  root: TemplateNode;
  columns: TemplateColumn[];
}

/** The path key for the item of a single-item list, or for the data embedded in a string. */
export const SINGLE_ITEM_KEY = '';

const MIN_COLUMN_FILL_RATIO = 0.2;
/** Longer lists would add more column overhead than they save. */
const MAX_TUPLE_LENGTH = 24;
const MIN_SHARED_CELL_CHARS = 8;

export function inferRecordTemplate(records: JsonNode[]): RecordTemplate {
  const columns: TemplateColumn[] = [];
  const columnsByFirstCell = new Map<string, TemplateColumn>();

  function getOrCreateColumn(cells: TemplateColumn['cells'], path: string[]): TemplateColumn {
    const [first] = cells;
    const text = first?.kind === 'scalar' && first.size > MIN_SHARED_CELL_CHARS ? first.text : undefined;
    const duplicate = text === undefined ? undefined : columnsByFirstCell.get(text);
    if (duplicate?.cells.every((cell, row) => areNodesEqual(cell, cells[row]))) {
      duplicate.referenceCount++;
      return duplicate;
    }
    const column: TemplateColumn = { kind: 'column', path, cells, referenceCount: 1 };
    if (text !== undefined) columnsByFirstCell.set(text, column);
    columns.push(column);
    return column;
  }

  function inferNode(cells: TemplateColumn['cells'], path: string[]): TemplateNode {
    const [prototype] = cells;
    if (prototype && path.length > 0 && cells.every((cell) => areNodesEqual(prototype, cell))) return prototype;
    if (!prototype || !isContainerNode(prototype) || !cells.every((cell) => hasSameShape(prototype, cell)))
      return getOrCreateColumn(cells, path);
    if (prototype.kind === 'object') return inferObject(cells as ObjectNode[], path) ?? getOrCreateColumn(cells, path);
    if (prototype.items.length > Math.min(MAX_TUPLE_LENGTH, cells.length * 2)) return getOrCreateColumn(cells, path);
    return inferTuple(cells as ContainerNode[], prototype, path) ?? getOrCreateColumn(cells, path);
  }

  /**
   * Infers a template per index for equal-length lists, if enough indexes have the same discriminator in every list.
   */
  function inferTuple(lists: ContainerNode[], prototype: ContainerNode, path: string[]): TemplateContainer | undefined {
    const cellsByIndex = prototype.items.map((_, index) => lists.map(({ items }) => items[index]));
    if (cellsByIndex.some((cells) => cells.some((cell) => cell?.kind === 'replaced'))) return undefined;
    if (cellsByIndex.length === 1)
      return {
        kind: 'container',
        prototype,
        keys: [],
        children: cellsByIndex.map((cells) => inferNode(cells, [...path, SINGLE_ITEM_KEY])),
      };
    const hasSameDiscriminator = cellsByIndex.map((cells) =>
      cells.every((cell) => getDiscriminator(cell) === getDiscriminator(cells[0])),
    );
    if (hasSameDiscriminator.filter(Boolean).length < cellsByIndex.length / 3) return undefined;
    const children = cellsByIndex.map((cells, index) =>
      hasSameDiscriminator[index]
        ? inferNode(cells, [...path, getDiscriminator(cells[0]) ?? String(index)])
        : getOrCreateColumn(cells, [...path, String(index)]),
    );
    return { kind: 'container', prototype, keys: [], children };
  }

  function inferObject(objects: ObjectNode[], path: string[]): TemplateContainer | undefined {
    const fields = collectCommonFields(objects);
    if (!fields?.size) return undefined;
    const children = [...fields].map(([key, cells]) => inferNode(cells, [...path, key]));
    const restObjects = objects.map((object) => omitKeys(object, fields));
    const restColumn = restObjects.some(Boolean) ? getOrCreateColumn(restObjects, [...path, 'more']) : undefined;
    return { kind: 'container', prototype: objects[0] as ObjectNode, keys: [...fields.keys()], children, restColumn };
  }

  return { root: inferNode(records, []), columns };
}

function hasSameShape(prototype: ContainerNode, node: JsonNode | undefined): boolean {
  if (prototype.kind === 'object') return node?.kind === 'object';
  if (prototype.kind === 'embedded') return node?.kind === 'embedded' && node.format === prototype.format;
  return node?.kind === 'list' && node.items.length === prototype.items.length;
}

/** Collects the values of each key that is frequent enough for a column. Returns `undefined` on a duplicate key. */
function collectCommonFields(objects: ObjectNode[]): Map<string, TemplateColumn['cells']> | undefined {
  const keyStats = new Map<string, { count: number; last: ObjectNode }>();
  for (const object of objects) {
    for (const key of object.keys) {
      const known = keyStats.get(key);
      if (known?.last === object) return undefined;
      if (!known) keyStats.set(key, { count: 1, last: object });
      else {
        known.count++;
        known.last = object;
      }
    }
  }
  const fields = new Map<string, TemplateColumn['cells']>();
  for (const [key, { count }] of keyStats) {
    if (count >= Math.max(2, objects.length * MIN_COLUMN_FILL_RATIO))
      fields.set(key, new Array(objects.length).fill(undefined));
  }
  for (const [row, { keys, items }] of objects.entries()) {
    for (let index = 0; index < keys.length; index++) {
      const cells = fields.get(keys[index] ?? '');
      if (cells) cells[row] = items[index];
    }
  }
  return fields;
}

function omitKeys({ keys, items, start, end }: ObjectNode, known: ReadonlyMap<string, unknown>): JsonNode | undefined {
  if (keys.every((key) => known.has(key))) return undefined;
  const isRestKey = (_: unknown, index: number) => !known.has(keys[index] ?? '');
  return createObjectNode(keys.filter(isRestKey), items.filter(isRestKey), start, end);
}
