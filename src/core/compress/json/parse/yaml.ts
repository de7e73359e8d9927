import type { Node as YamlNode } from 'yaml';
import { createListNode, createObjectNode, createScalarNode, escapeJsonString, type JsonNode } from '../tree.ts';
import type { DataDocument } from './document.ts';
import { MAX_JSON_DEPTH } from './parser.ts';

/** The `yaml` package parses about 1 MB per second. */
const MAX_INPUT_CHARS = 1_000_000;
const YAML_START = /^\uFEFF?(?:---\r?\n)?(?:- )?[\w."/-]{1,80}:\s/;
const RECORD_START = /^ {0,2}- [\w."/-]{1,80}:\s/gm;
/** Comments indicate a handwritten file, not program output. */
const COMMENT = /^ {0,4}#/m;

/** Parses YAML with at least `minRecordCount` records. Returns `undefined` for anchors, tags or multiple documents. */
export async function parseYamlDocument(text: string, minRecordCount: number): Promise<DataDocument | undefined> {
  if (text.length > MAX_INPUT_CHARS || !YAML_START.test(text) || COMMENT.test(text)) return undefined;
  if ((text.match(RECORD_START)?.length ?? 0) < minRecordCount) return undefined;
  const { parseDocument, isMap, isScalar, isSeq } = await import('yaml');
  const { contents, errors } = parseDocument(text, { uniqueKeys: false, prettyErrors: false });

  function convertNode(node: unknown, depth: number): JsonNode | undefined {
    const { range, tag, anchor, comment, commentBefore } = (node ?? {}) as Partial<YamlNode>;
    if (!range || tag || anchor || comment || commentBefore || depth > MAX_JSON_DEPTH) return undefined;
    const [start, end] = range;
    if (isScalar(node)) {
      const { value, source = '' } = node;
      if (typeof value === 'string') return createScalarNode(escapeJsonString(value), true, start, end);
      return createScalarNode(value === null ? 'null' : source, false, start, end);
    }
    if (!isSeq(node) && !isMap(node)) return undefined;
    const values = isMap(node) ? node.items.map(({ value }) => value) : node.items;
    const items = values.flatMap((value) => convertNode(value, depth + 1) ?? []);
    if (items.length < values.length) return undefined;
    if (!isMap(node)) return createListNode(items, start, end);
    const keys = node.items.flatMap(({ key }) => (isScalar(key) ? escapeJsonString(key.source ?? '') : []));
    return keys.length === items.length ? createObjectNode(keys, items, start, end) : undefined;
  }

  const root = errors.length === 0 ? convertNode(contents, 0) : undefined;
  return root && { root, format: 'YAML as JSON', start: 0, end: text.length, isTruncated: false };
}
