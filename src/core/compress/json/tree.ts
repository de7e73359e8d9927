import type { CharRange, Segment } from '../types.ts';

interface JsonNodeBase {
  /** Offsets into the payload, also inside an `EmbeddedNode`. */
  start: number;
  end: number;
  /** The offset of the node's key, if that does not simply follow the previous member. */
  keyStart?: number;
  /** The character count of keys and values, excluding whitespace. */
  size: number;
  /** The reason for which the row selection kept this node. */
  reason?: string;
}

/** `text` is the source text, including escapes, so that 1.10 and 9007199254740993 stay exact. */
export interface ScalarNode extends JsonNodeBase {
  kind: 'scalar';
  text: string;
  isQuoted: boolean;
  /** The range of the value, if the node's range has more than quotes around it. */
  valueRange?: CharRange;
}

export interface ListNode extends JsonNodeBase {
  kind: 'list';
  items: JsonNode[];
  /** Each item combines the values of several arrays at one index, so it has no contiguous range. */
  isZipped?: boolean;
}

/** `keys` and `items` are parallel arrays, which preserves duplicate keys. */
export interface ObjectNode extends JsonNodeBase {
  kind: 'object';
  keys: string[];
  items: JsonNode[];
}

/** A string that contains serialized data. */
interface EmbeddedNode extends JsonNodeBase {
  kind: 'embedded';
  /** The format name that the model reads. */
  format: string;
  items: [JsonNode];
}

/** Replaces omitted items, or a string that was truncated or compressed. */
export interface ReplacedNode extends JsonNodeBase {
  kind: 'replaced';
  segments: Segment[];
  /** Set instead of `segments` for list items, whose marker is created when the list is serialized. */
  omittedItems?: OmittedItems;
}

export interface OmittedItems {
  count: number;
  ranges: CharRange[];
}

export type ContainerNode = ListNode | ObjectNode | EmbeddedNode;
export type JsonNode = ScalarNode | ContainerNode | ReplacedNode;

export function createScalarNode(text: string, isQuoted: boolean, start: number, end: number): ScalarNode {
  return { kind: 'scalar', start, end, size: text.length + 1, text, isQuoted };
}

export function createListNode(items: JsonNode[], start: number, end: number): ListNode {
  let size = 2;
  for (const item of items) size += item.size;
  return { kind: 'list', start, end, size, items };
}

export function createObjectNode(keys: string[], items: JsonNode[], start: number, end: number): ObjectNode {
  let size = 2;
  for (const item of items) size += item.size;
  for (const key of keys) size += key.length + 1;
  return { kind: 'object', start, end, size, keys, items };
}

export function createReplacedNode(segments: Segment[], start: number, end: number): ReplacedNode {
  return { kind: 'replaced', start, end, size: 20, segments };
}

export const createOmittedItemsNode = (count: number, ranges: CharRange[]): ReplacedNode => ({
  ...createReplacedNode([], ranges[0]?.[0] ?? 0, ranges.at(-1)?.[1] ?? 0),
  omittedItems: { count, ranges },
});

export const isContainerNode = (node: JsonNode): node is ContainerNode =>
  node.kind !== 'scalar' && node.kind !== 'replaced';

/** Escapes `text` as the content of a JSON string, without the quotes. */
export const escapeJsonString = (text: string): string => JSON.stringify(text).slice(1, -1);
export const unescapeJsonString = (text: string): string => (text.includes('\\') ? JSON.parse(`"${text}"`) : text);
