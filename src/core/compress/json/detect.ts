import { createAlternation } from '../../text/word-list.ts';
import { isSourceOrDocumentName } from '../../tool-call/file-class.ts';
import type { ToolCallInfo } from '../../tool-call/types.ts';
import { hasSourceHeader } from '../shared/source-detection.ts';
import { isKeyedMap } from './compare.ts';
import type { DataDocument } from './parse/document.ts';
import { isContainerNode, type JsonNode, type ObjectNode } from './tree.ts';

/** Top-level keys of manifests, schemas and settings files. */
const SETTINGS_KEY =
  /^(\$schema|\$defs|openapi|swagger|asyncapi|compilerOptions|devDependencies|peerDependencies|scripts|exports|manifest_version|AWSTemplateFormatVersion|mcpServers)$/;
/** Keys of registry responses and analyzer reports, which can also match `SETTINGS_KEY`. */
const REPORT_KEY = /^(dist|dist-tags|runs)$/;
/** Values typical of program output and rare in handwritten files: timestamps, ids and statuses. */
const RUNTIME_VALUE = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d|"(?:_?id|uu?id|status|state|error|success|total|count)" ?:/i;
/** A comment or trailing comma at the offset where parsing stopped. Only handwritten JSON has them. */
const JSONC_SYNTAX = /^[\s,]*\/[/*]|^\s*,\s*[}\]]/;
const SAMPLE_CHARS = 20_000;
const LOOKAHEAD_CHARS = 200;
/** A smaller API response is more likely a single record than a configuration file. */
const MIN_CONFIG_FILE_CHARS = 1000;
const MIN_RECORD_COUNT = 8;
const MIN_DATA_ARRAY_LENGTH = 50;
const MIN_DATA_STRING_CHARS = 1000;

const PATH_KEY = /^(path|file|file_?path|file_?name|name|uri)$/i;
const CONTENT_KEY = /^(contents?|text|source|code|data)$/;
const MIN_FILE_LINES = 10;
const MIN_FILE_CHARS = 100;
const MIN_FILE_CONTENT_RATIO = 0.25;

/** Keys that contain lists in configuration files. */
export const SETTINGS_LIST_KEY = new RegExp(
  `^(${createAlternation(`
    tasks steps jobs hooks repos rules groups plugins? dependenc(y|ies) modules? bean propert(y|ies) services routes
    updates PackageReference string configurations overrides packageRules redirects rewrites Statement \\w+Presets`)})$`,
);

/** Whether the document is a configuration file: it has typical keys, or contains only settings or messages. */
export function isJsonConfigFile(
  { root, start, end, isTruncated }: DataDocument,
  text: string,
  callInfo: ToolCallInfo,
): boolean {
  if (hasSourceHeader(text) || (isTruncated && JSONC_SYNTAX.test(text.slice(end, end + LOOKAHEAD_CHARS)))) return true;
  if (root.kind !== 'object') return false;
  const hasKey = (pattern: RegExp): boolean => root.keys.some((key) => pattern.test(key));
  if (hasKey(SETTINGS_KEY)) return !hasKey(REPORT_KEY);
  const sample = text.slice(start, start + SAMPLE_CHARS);
  if (!/^\{\r?\n\s/.test(sample)) return false;
  const isApiResponse = callInfo.provenance === 'lookup' || RUNTIME_VALUE.test(sample);
  return (!isApiResponse || root.size >= MIN_CONFIG_FILE_CHARS) && !containsData(root, isApiResponse);
}

/** Whether named source files or documents make up at least `MIN_FILE_CONTENT_RATIO` of `root`. */
export const containsSourceFiles = (root: JsonNode): boolean =>
  sumFileContentSize(root) >= root.size * MIN_FILE_CONTENT_RATIO;

/** Whether `node` contains records, series or long strings. A keyed map of only strings is a translation table. */
function containsData(node: JsonNode, isApiResponse: boolean): boolean {
  if (!isContainerNode(node)) return node.size >= MIN_DATA_STRING_CHARS;
  if (node.kind === 'object') {
    const isSettingsList = (item: JsonNode, key = ''): boolean =>
      !isApiResponse &&
      SETTINGS_LIST_KEY.test(key) &&
      isContainerNode(item) &&
      item.items.length < MIN_DATA_ARRAY_LENGTH;
    const otherItems = node.items.filter((item, index) => !isSettingsList(item, node.keys[index]));
    return (isKeyedMap(node) && !hasOnlyStrings(node)) || otherItems.some((item) => containsData(item, isApiResponse));
  }
  // Settings also have short lists of objects, but in an API response two objects count as records.
  const areRecords = node.items.filter(isContainerNode).length >= (isApiResponse ? 2 : MIN_RECORD_COUNT);
  return (
    areRecords ||
    node.items.length >= MIN_DATA_ARRAY_LENGTH ||
    node.items.some((item) => containsData(item, isApiResponse))
  );
}

const hasOnlyStrings = (node: JsonNode): boolean =>
  isContainerNode(node) ? node.items.every(hasOnlyStrings) : node.kind === 'scalar' && node.isQuoted;

function sumFileContentSize(node: JsonNode): number {
  if (!isContainerNode(node) || node.size < MIN_FILE_CHARS) return 0;
  let size = 0;
  for (const [index, item] of node.items.entries()) {
    size += node.kind === 'object' && isFileContent(node, index) ? item.size : sumFileContentSize(item);
  }
  return size;
}

function isFileContent({ keys, items }: ObjectNode, index: number): boolean {
  const [key = '', item] = [keys[index], items[index]];
  if (item?.kind !== 'scalar' || item.size < MIN_FILE_CHARS) return false;
  if (item.text.split('\\n', MIN_FILE_LINES).length < MIN_FILE_LINES) return false;
  if (!CONTENT_KEY.test(key)) return isSourceOrDocumentName(key);
  return items.some(
    (sibling, siblingIndex) =>
      sibling.kind === 'scalar' && PATH_KEY.test(keys[siblingIndex] ?? '') && isSourceOrDocumentName(sibling.text),
  );
}
