import { parseJsonDocument } from '../../compress/json/parse/document.ts';
import { isContainerNode, type JsonNode, type ObjectNode } from '../../compress/json/tree.ts';
import type { Lines } from '../../text/lines.ts';
import { extractLinePassages, type SearchPassage, splitLongPassage } from './passages.ts';

/** A record up to this size is one passage. The limit is in bytes, so that it fits on a page in any script. */
const MAX_RECORD_BYTES = 2400;
/** In a larger record, a field above this size is a separate passage. */
const MAX_GROUPED_FIELD_CHARS = 500;
/** An object with more fields is a map of records, not a record. */
const MAX_RECORD_FIELDS = 150;
const MAX_PATH_CHARS = 120;

const fitsRecordLimit = (text: string): boolean => Buffer.byteLength(text) <= MAX_RECORD_BYTES;

/** Joins the lines of `json` without otherwise changing its source text. */
export const collapseJsonLines = (json: string): string => json.replace(/\r?\n\s*/g, ' ');

/** Extracts the records of JSON or JSON lines, plus the surrounding lines. Returns `undefined` for other text. */
export function extractJsonPassages(lines: Lines): SearchPassage[] | undefined {
  const document = parseJsonDocument(lines.text);
  if (!document || document.root.kind === 'embedded') return undefined;
  const getSourceText = ({ start, end }: JsonNode) => collapseJsonLines(lines.text.slice(start, end));
  const locateNode = ({ start }: JsonNode, path: string) => ({
    line: lines.findLineIndex(start),
    path: path.slice(-MAX_PATH_CHARS),
  });

  function extractNodePassages(node: JsonNode, path: string): SearchPassage[] {
    if (node.size <= MAX_RECORD_BYTES && fitsRecordLimit(getSourceText(node)))
      return [{ ...locateNode(node, path), text: getSourceText(node) }];
    if (!isContainerNode(node)) return splitLongPassage({ ...locateNode(node, path), text: getSourceText(node) });
    if (node.kind === 'object') return extractFieldPassages(node, path);
    return node.items.flatMap((item, index) => extractNodePassages(item, `${path}[${index}]`));
  }

  /** Groups the small fields of a large record, so that a match on its name also returns its id. */
  function extractFieldPassages({ keys, items }: ObjectNode, path: string): SearchPassage[] {
    let group: SearchPassage | undefined;
    return items.flatMap((item, index) => {
      if (items.length > MAX_RECORD_FIELDS || item.size > MAX_GROUPED_FIELD_CHARS)
        return extractNodePassages(item, `${path}.${keys[index]}`);
      const text = `"${keys[index]}": ${getSourceText(item)}`;
      if (group && fitsRecordLimit(group.text + text)) {
        group.text += `, ${text}`;
        return [];
      }
      group = { ...locateNode(item, path), text };
      return fitsRecordLimit(text) ? group : splitLongPassage(group);
    });
  }

  const { root, start, end } = document;
  const extractSurroundingPassages = (from: number, to?: number) =>
    extractLinePassages(lines.text.slice(from, to).split('\n'), lines.findLineIndex(from));
  return [
    ...extractSurroundingPassages(0, start),
    ...extractNodePassages(root, ''),
    ...extractSurroundingPassages(end),
  ];
}
