import { decodeEscapes } from '../../../text/escapes.ts';
import { alignToCodePoint } from '../../../text/lines.ts';
import { createNoteSegment, embedSegments } from '../../segments.ts';
import type { CompressorContext, Embedding, Segment } from '../../types.ts';
import { listDecodings, locateValue } from '../locate.ts';
import { createReplacedNode, escapeJsonString, isContainerNode, type JsonNode, type ScalarNode } from '../tree.ts';

const BASE64_START = /^(?:data:[\w/+.-]{1,60};base64,)?(?=[^a-z]*[a-z])(?=[^A-Z]*[A-Z])(?=\D*\d)[A-Za-z\d+/_-]{60}/;
const MIN_BLOB_CHARS = 400;
const BLOB_PREVIEW_CHARS = 24;
const NOT_BASE64 = /[^\w+/=\\-]/;
/** Allows for a prefix such as `data:image/png;base64,`. */
const MAX_DATA_URI_PREFIX_CHARS = 80;
/** Omitting fewer characters saves no more than the marker costs. */
const MIN_OMITTED_CHARS = 80;
/** An incomplete escape, or half of an escaped surrogate pair. */
const TRAILING_ESCAPE = /(?:\\+u[dD][89abAB]\w\w)?(?:\\+(?:[ux]\w{0,3})?)?$/;

const MIN_COMPRESSED_STRING_CHARS = 1500;
/** A longer list is serialized as a table, whose rows must each stay on one line. */
const MAX_TRAVERSED_ARRAY_LENGTH = 4;

const isBlob = (text: string): boolean =>
  text.length >= MIN_BLOB_CHARS &&
  BASE64_START.test(text.slice(0, MIN_BLOB_CHARS / 2)) &&
  !NOT_BASE64.test(text.slice(MAX_DATA_URI_PREFIX_CHARS));

/** Omits what follows the first `maxChars` characters of `node` in `text`, or all but the start of base64 data. */
export function truncateString(text: string, node: ScalarNode, maxChars: number): JsonNode {
  const keptCharCount = isBlob(node.text) ? BLOB_PREVIEW_CHARS : Math.floor(maxChars);
  if (node.text.length < keptCharCount + MIN_OMITTED_CHARS) return node;
  const [start, end] = locateValue(text, node);
  const keptSource = text.slice(start, alignToCodePoint(text, start + keptCharCount)).replace(TRAILING_ESCAPE, '');
  const tailStart = start + keptSource.length;
  if (tailStart >= end) return node;
  const keptText = (listDecodings(text, node) ?? []).slice(1).reduce((encoded) => decodeEscapes(encoded), keptSource);
  const segments: Segment[] = [
    { type: 'shown', text: `"${escapeJsonString(keptText)}"`, span: [node.start, tailStart] },
    { type: 'gap', rule: { name: 'ranked' }, count: end - tailStart, unit: 'character', span: [tailStart, end] },
  ];
  return createReplacedNode(segments, node.start, node.end);
}

/** Returns a copy of `node` in which long strings, such as a log, are compressed according to their content kind. */
export async function compressLongStrings(text: string, node: JsonNode, context: CompressorContext): Promise<JsonNode> {
  if (node.size < MIN_COMPRESSED_STRING_CHARS) return node;
  if (node.kind === 'scalar') return compressString(text, node, context);
  if (!isContainerNode(node) || (node.kind === 'list' && node.items.length > MAX_TRAVERSED_ARRAY_LENGTH)) return node;
  const items: JsonNode[] = [];
  for (const item of node.items) items.push(await compressLongStrings(text, item, context));
  return { ...node, items } as JsonNode;
}

async function compressString(text: string, node: ScalarNode, context: CompressorContext): Promise<JsonNode> {
  const decodings = node.isQuoted ? listDecodings(text, node) : undefined;
  const compressed = decodings && (await context.compressNested(decodings.at(-1) ?? ''));
  if (!decodings || !compressed) return node;
  // A string without escapes is its own decoding.
  const [source = '', ...decodedTexts] = decodings;
  if (decodedTexts.length === 0 && source.includes('\\')) return node;
  const embeddings = (decodedTexts.length > 0 ? decodedTexts : [source]).map(
    (decodedText, depth): Embedding => ({
      encoding: 'json-string',
      span: depth === 0 ? locateValue(text, node) : [0, decodings[depth]?.length ?? 0],
      text: decodedText,
    }),
  );
  const lines = embeddings
    .reduceRight((segments, embedding) => embedSegments(segments, embedding), compressed.segments)
    .map((segment) => ({ ...segment, inline: segment.inline ?? false }));
  const segments = [createNoteSegment('text'), ...lines, { ...createNoteSegment('end of text'), inline: false }];
  return createReplacedNode(segments, node.start, node.end);
}
