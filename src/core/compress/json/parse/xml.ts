import type { CharRange } from '../../types.ts';
import { createListNode, createObjectNode, createScalarNode, escapeJsonString, type JsonNode } from '../tree.ts';
import { type DataDocument, MAX_PARSED_CHARS } from './document.ts';
import { MAX_JSON_DEPTH } from './parser.ts';

interface XmlElement {
  name: string;
  start: number;
  contentStart: number;
  /** Attributes and child elements, by name. */
  fields: Map<string, JsonNode[]>;
  lastChildName?: string;
  text: string;
}

const PROLOG = /^\uFEFF?\s*(?:<\?[^>]{0,300}\?>\s*){0,3}(?=<(?!html|svg|div|table|ul|template)[a-z_])/i;
const TOKEN =
  /([^<]+)|<!\[CDATA\[(.*?)\]\]>|<\/([^\s<>]+)\s*>|<([^\s<>!?/]+)((?:\s+[^\s<>=]+=(?:"[^"<]*"|'[^'<]*'))*)\s*(\/?)>/sy;
const ATTRIBUTE = /\s([^\s=]+)=(?:"([^"]*)"|'([^']*)')/g;
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/**
 * Parses XML data into a tree: attributes become `@name` keys, and repeated elements a list. Returns `undefined` for
 * what the tree cannot represent: comments, mixed content and interleaved elements.
 */
export function parseXmlDocument(text: string): DataDocument | undefined {
  const start = text.length <= MAX_PARSED_CHARS ? PROLOG.exec(text.slice(0, 2000))?.[0].length : undefined;
  if (start === undefined) return undefined;
  const openElements: XmlElement[] = [];
  for (TOKEN.lastIndex = start; openElements.length < MAX_JSON_DEPTH / 2;) {
    const match = TOKEN.exec(text);
    if (!match) return undefined;
    const [, characters, cdata, closingName, name, attributes = '', selfClosingSlash] = match;
    if (name) {
      const fields = parseAttributes(attributes, match.index + name.length + 1);
      openElements.push({ name, start: match.index, contentStart: TOKEN.lastIndex, fields, text: '' });
    }
    const element = openElements.at(-1);
    if (!element || (closingName && closingName !== element.name)) return undefined;
    element.text += cdata ?? decodeEntities(characters ?? '');
    if (!closingName && !selfClosingSlash) continue;

    openElements.pop();
    const end = TOKEN.lastIndex;
    const node = convertElement(element, closingName ? match.index : end, end);
    const parent = openElements.at(-1);
    if (node && !parent) {
      const root = createObjectNode([element.name], [node], start, end);
      return { root, format: 'XML as JSON (@ marks an attribute)', start, end, isTruncated: false };
    }
    if (!node || !parent || !appendChild(parent, element.name, node)) return undefined;
  }
  return undefined;
}

function decodeEntities(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(
    /&(?:(lt|gt|amp|quot|apos)|#(x[\da-fA-F]{1,5}|\d{1,6}));/g,
    (_, name, code) => ENTITIES[name] ?? String.fromCodePoint(Number(`0${code}`)),
  );
}

/** XML values are untyped, so numbers and booleans are serialized without quotes. */
const createTextNode = (text: string, [start, end]: CharRange, valueRange: CharRange): JsonNode => ({
  ...createScalarNode(escapeJsonString(text), !/^(-?\d+(\.\d+)?|true|false)$/.test(text), start, end),
  valueRange,
});

function parseAttributes(source: string, offset: number): XmlElement['fields'] {
  if (!source) return new Map();
  return new Map(
    [...source.matchAll(ATTRIBUTE)].map(({ index, 0: attribute, 1: name, 2: doubleQuoted, 3: singleQuoted }) => {
      const value = doubleQuoted ?? singleQuoted ?? '';
      const end = offset + index + attribute.length;
      const node = createTextNode(decodeEntities(value), [offset + index + 1, end], [end - 1 - value.length, end - 1]);
      return [`@${name}`, [node]];
    }),
  );
}

function appendChild(parent: XmlElement, name: string, child: JsonNode): boolean {
  const siblings = parent.fields.get(name);
  if (siblings && parent.lastChildName !== name) return false;
  if (siblings) siblings.push(child);
  else parent.fields.set(name, [child]);
  parent.lastChildName = name;
  return true;
}

function convertElement(element: XmlElement, contentEnd: number, end: number): JsonNode | undefined {
  const { start, contentStart, fields, lastChildName, text } = element;
  const contentRange: CharRange = [contentStart, contentEnd];
  if (fields.size === 0) return createTextNode(text, [start, end], contentRange);
  if (lastChildName && text.trim()) return undefined;
  if (!lastChildName && text) fields.set('#text', [createTextNode(text, contentRange, contentRange)]);
  const items = [...fields.values()].flatMap((nodes) =>
    nodes.length === 1 ? nodes : createListNode(nodes, nodes[0]?.start ?? start, nodes.at(-1)?.end ?? end),
  );
  for (const item of items) item.keyStart = item.start;
  return createObjectNode([...fields.keys()].map(escapeJsonString), items, start, end);
}
