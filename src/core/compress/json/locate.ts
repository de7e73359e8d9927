import { decodeEscapes } from '../../text/escapes.ts';
import type { CharRange } from '../types.ts';
import { type ContainerNode, type JsonNode, type ScalarNode, unescapeJsonString } from './tree.ts';

/** What precedes a key. In data within a string, line breaks are escaped. */
const MEMBER_SEPARATOR = /(?:[\s,{]|\\+[nrt]){0,1000}/y;
const OPENING_QUOTE = /\\{0,15}["']/y;
const MAX_ESCAPE_DEPTH = 4;

function matchAtOffset(pattern: RegExp, text: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? '';
}

/** Returns the range in `text` of the item of `container` at `index`, including its key if it has one. */
export function locateItem(text: string, container: ContainerNode, index: number): CharRange {
  const { start, end, keyStart } = container.items[index] as JsonNode;
  if (container.kind !== 'object') return [start, end];
  const previousEnd = container.items[index - 1]?.end ?? container.start;
  return [keyStart ?? Math.min(start, previousEnd + matchAtOffset(MEMBER_SEPARATOR, text, previousEnd).length), end];
}

/** Returns the range in `text` of the value of `node`, without its quotes or tags. */
export function locateValue(text: string, node: JsonNode): CharRange {
  const { start, end } = node;
  if (node.kind !== 'scalar') return [start, end];
  if (node.valueRange) return node.valueRange;
  const quote = node.isQuoted ? matchAtOffset(OPENING_QUOTE, text, start) : '';
  const isClosed = end - start >= 2 * quote.length && text.endsWith(quote, end);
  return [start + quote.length, isClosed ? end - quote.length : end];
}

/**
 * Returns the source text of `node`, then each decoding of its escapes, up to the string's content. Returns `undefined`
 * if the content has another encoding, such as a YAML block or XML entities.
 */
export function listDecodings(text: string, node: ScalarNode): string[] | undefined {
  const content = unescapeJsonString(node.text);
  const decodings = [text.slice(...locateValue(text, node))];
  while (decodings.at(-1) !== content) {
    if (decodings.length > MAX_ESCAPE_DEPTH) return undefined;
    decodings.push(decodeEscapes(decodings.at(-1) ?? ''));
  }
  return decodings;
}

/** Moves `node` and its descendants, in place, to the offsets of the text from which theirs was decoded. */
export function relocateTree(node: JsonNode, mapRange: (range: CharRange) => CharRange): void {
  [node.start, node.end] = mapRange([node.start, node.end]);
  if ('items' in node) for (const item of node.items) relocateTree(item, mapRange);
}
