import { computeEncodedOffsets } from '../../../text/escapes.ts';
import { listDecodings, locateValue, relocateTree } from '../locate.ts';
import { createListNode, isContainerNode, type JsonNode, type ScalarNode } from '../tree.ts';
import { JsonTreeParser, MAX_JSON_DEPTH } from './parser.ts';
import { convertPythonReprToJson } from './python.ts';

/** Structured data parsed from a text. */
export interface DataDocument {
  root: JsonNode;
  /** The format name that the model reads, such as "JSON" or "YAML as JSON". */
  format: string;
  /** The range of the text that `root` covers. Anything outside it is plain text. */
  start: number;
  end: number;
  /** Whether the data ends before its brackets are closed. */
  isTruncated: boolean;
  /** Whether parsing stopped at the character limit or the value limit. */
  exceedsParseLimit?: boolean;
}

/** An array or object at the start of a line, or after a label such as "Result:". */
const JSON_START = /(?<=^\uFEFF?|^[\w ]{1,40}: )(?:\{\s*"|\[\s*[[{"\d-])/gm;
/** Allows for a warning or HTTP headers before the data. */
const MAX_PREAMBLE_CHARS = 3000;
const MAX_PARSE_ATTEMPTS = 5;
const MIN_COVERAGE_RATIO = 0.4;
const MIN_STRICT_COVERAGE_RATIO = 0.9;
const MIN_EMBEDDED_CHARS = 80;
/** Bounds the parse time of one result. The remaining text is not parsed. */
export const MAX_PARSED_CHARS = 16_000_000;

/** Parses JSON, JSON lines or Python `repr` output. Returns `undefined` if the data covers too little of `text`. */
export function parseJsonDocument(text: string): DataDocument | undefined {
  const parsedText = text.slice(0, MAX_PARSED_CHARS);
  for (const { index } of [...text.slice(0, MAX_PREAMBLE_CHARS).matchAll(JSON_START)].slice(0, MAX_PARSE_ATTEMPTS)) {
    const document = parseDocumentAtOffset(parsedText, index);
    if (!document) continue;
    if (document.exceedsParseLimit) return document;
    const coverageRatio = (document.end - document.start) / parsedText.length;
    // JSON lines among other lines are a log, and a code block among other text is an example in a document.
    const isStrict = document.format !== 'JSON' || text.slice(0, index).includes('```');
    if (coverageRatio >= (isStrict ? MIN_STRICT_COVERAGE_RATIO : MIN_COVERAGE_RATIO))
      return { ...document, exceedsParseLimit: text.length > MAX_PARSED_CHARS };
  }
  const python = parseEntireText(text);
  if (!python) return undefined;
  return { ...python, root: createEmbeddedNode(python, 0, text.length), start: 0, end: text.length };
}

function parseDocumentAtOffset(text: string, start: number): DataDocument | undefined {
  const parser = new JsonTreeParser(text, start);
  const values: JsonNode[] = [];
  for (let value = parser.parseNext(); value; value = parser.parseNext()) values.push(value);
  let { end, isTruncated } = parser;
  // A trailing fragment that only starts like a value, such as "[1] done", is plain text.
  if (isTruncated && values.length > 1) {
    values.pop();
    end = values.at(-1)?.end ?? start;
    isTruncated = false;
  }
  const [first] = values;
  if (!first) return undefined;
  const extent = { start, end, isTruncated, exceedsParseLimit: parser.exceedsValueLimit };
  if (values.length === 1) return { root: first, format: 'JSON', ...extent };
  return { root: createListNode(values, start, end), format: 'JSON lines', ...extent };
}

/** Parses data that covers all of `text`, although it may be truncated at the end. */
function parseEntireText(text: string): DataDocument | undefined {
  const parseExact = (json: string) => {
    const document = parseDocumentAtOffset(json, 0);
    return document?.end === json.length ? document : undefined;
  };
  const trimmed = text.trim();
  const json = parseExact(text.trimEnd());
  const converted = json ? undefined : convertPythonReprToJson(trimmed);
  const python = converted && parseExact(converted.json);
  if (!python) return json;
  const indent = text.length - text.trimStart().length;
  const { tokenRanges } = converted;
  relocateTree(python.root, ([start, end]) => [
    indent + (tokenRanges[start]?.[0] ?? 0),
    indent + (tokenRanges[end - 1]?.[1] ?? trimmed.length),
  ]);
  return { ...python, format: 'Python data' };
}

function createEmbeddedNode({ root, format, isTruncated }: DataDocument, start: number, end: number): JsonNode {
  return {
    kind: 'embedded',
    format: isTruncated ? `cut-off ${format}` : format,
    items: [root],
    start,
    end,
    size: root.size,
  };
}

/** Replaces, in place, each string of `text` that contains serialized data with its tree, as in MCP result wrappers. */
export function expandEmbeddedData(text: string, node: JsonNode, depth = 0): void {
  if (!isContainerNode(node) || node.size < MIN_EMBEDDED_CHARS || depth > MAX_JSON_DEPTH) return;
  for (let index = 0; index < node.items.length; index++) {
    let item = node.items[index] as JsonNode;
    const { size } = item;
    if (item.kind === 'scalar') node.items[index] = item = parseEmbeddedString(text, item, depth + 1) ?? item;
    else expandEmbeddedData(text, item, depth + 1);
    node.size += item.size - size;
  }
}

function parseEmbeddedString(text: string, node: ScalarNode, depth: number): JsonNode | undefined {
  if (node.size <= MIN_EMBEDDED_CHARS || !/^(?:[[{]|\w{1,60}[=(])/.test(node.text)) return undefined;
  const [source = '', content = source, ...furtherDecodings] = listDecodings(text, node) ?? [];
  const inner = furtherDecodings.length === 0 ? parseEntireText(content) : undefined;
  if (!inner) return undefined;
  expandEmbeddedData(content, inner.root, depth + 1);
  const [sourceStart] = locateValue(text, node);
  const offsets = content === source ? undefined : computeEncodedOffsets(source);
  const mapOffset = (offset: number) => sourceStart + (offsets?.[offset] ?? offset);
  relocateTree(inner.root, ([start, end]) => [mapOffset(start), mapOffset(end)]);
  return { ...createEmbeddedNode(inner, node.start, node.end), keyStart: node.keyStart };
}
