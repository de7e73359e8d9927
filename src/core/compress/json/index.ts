import { findAgentNotices } from '../../envelope/index.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { createNoteSegment, MARKER_TOKENS, shiftSpans } from '../segments.ts';
import { MAX_LOSSLESS_BUDGET_MULTIPLE } from '../summary/select.ts';
import type { Compressor, CompressorContext, Segment } from '../types.ts';
import { containsSourceFiles, isJsonConfigFile } from './detect.ts';
import { type DataDocument, expandEmbeddedData, parseJsonDocument } from './parse/document.ts';
import { parseYamlOrXmlOutput } from './parse/record-list.ts';
import { parseJsonTail } from './parse/tail.ts';
import { selectDataFileRecords } from './select/data-file.ts';
import { zipParallelArrays } from './select/parallel-arrays.ts';
import { CHARS_PER_TOKEN, JsonRecordSelector, type JsonSelection } from './select/selector.ts';
import { compressLongStrings } from './select/strings.ts';
import { serializeJsonTrees } from './serialize/index.ts';
import { createVerbatimSegments } from './serialize/segment-builder.ts';

/** Larger data cannot fit the budget without omitting records, so the fuller forms are not attempted. */
const MAX_CHARS_PER_BUDGET_TOKEN = 60;
const MIN_NESTED_TEXT_CHARS = 1000;

/** Serializes JSON with record lists as tables. If that exceeds the budget, summarizes all but the notable records. */
export const compressJson: Compressor = async (payload, context) => {
  const { isVerbatim, allowedRules, tokenBudget } = context;
  const isLarge = payload.length >= tokenBudget * MAX_LOSSLESS_BUDGET_MULTIPLE * CHARS_PER_TOKEN;
  if (isVerbatim && !(isLarge && allowedRules.includes('group'))) return undefined;

  // A notice inside a string is valid JSON, and would join the halves of two records.
  const cutOffset = Math.min(...findAgentNotices(payload).map(({ offset }) => offset));
  const head = cutOffset < payload.length ? parseJsonDocument(payload.slice(0, cutOffset)) : undefined;
  const isCut = head?.isTruncated || head?.format === 'JSON lines';
  const document =
    (isCut ? head : parseJsonDocument(payload)) ??
    (isVerbatim ? undefined : await parseYamlOrXmlOutput(payload, context));
  if (!document || (document.exceedsParseLimit && (isVerbatim || !allowedRules.includes('ranked')))) return undefined;
  if (document.format === 'JSON' && isJsonConfigFile(document, payload, context.callInfo)) return undefined;
  if (isVerbatim) {
    const segments = selectDataFileRecords(payload, document, context);
    return segments && { kind: 'json', segments };
  }
  expandEmbeddedData(payload, document.root);
  const isIncomplete = isCut || (document.isTruncated && !document.exceedsParseLimit);
  const segments = [
    ...(await compressSurroundingText(payload, 0, document.start, context)),
    ...(await (isIncomplete ? serializeIncompleteData : compressCompleteData)(payload, document, context)),
  ];
  return { kind: 'json', segments };
};

async function compressCompleteData(
  payload: string,
  document: DataDocument,
  context: CompressorContext,
): Promise<Segment[]> {
  const { end, exceedsParseLimit } = document;
  const segments = await serializeWithinBudget(payload, document, context);
  if (!exceedsParseLimit) return segments.concat(await compressSurroundingText(payload, end, payload.length, context));
  return segments.concat([
    createNoteSegment('the rest of the data is too long to have been examined'),
    {
      type: 'gap',
      rule: { name: 'ranked' },
      count: payload.length - end,
      unit: 'character',
      span: [end, payload.length],
    },
  ]);
}

/** Serializes data that breaks off, and its end if only the middle was cut. A summary would understate the whole. */
async function serializeIncompleteData(
  payload: string,
  { root, format, end, isTruncated }: DataDocument,
  context: CompressorContext,
): Promise<Segment[]> {
  const head = [
    ...serializeJsonTrees([await compressLongStrings(payload, root, context)], format),
    ...(isTruncated ? [createNoteSegment('the data breaks off here, and its last item may be incomplete')] : []),
  ];
  const tail = format === 'JSON' ? parseJsonTail(payload, end) : [];
  const [first, last] = [tail[0], tail.at(-1)];
  if (!first || !last) return head.concat(await compressSurroundingText(payload, end, payload.length, context));
  for (const part of tail) expandEmbeddedData(payload, part);
  return [
    ...head,
    ...createVerbatimSegments(payload, end, first.start),
    createNoteSegment('the data resumes: the ends of the lists and objects that were cut, innermost first'),
    ...serializeJsonTrees(tail, format),
    ...createVerbatimSegments(payload, last.end, payload.length),
  ];
}

/** Returns the first form that fits the budget: lossless, without boilerplate, or a selection of records. */
async function serializeWithinBudget(
  payload: string,
  { root, format }: DataDocument,
  context: CompressorContext,
): Promise<Segment[]> {
  const { allowedRules, tokenBudget } = context;
  if (containsSourceFiles(root)) return serializeJsonTrees([root], format);
  const serializeSelection = async ({ root, trailingSegments, itemRule }: JsonSelection) =>
    serializeJsonTrees([await compressLongStrings(payload, root, context)], format, itemRule).concat(trailingSegments);
  // Zipping replaces the members of objects, so the lossless form is built first.
  const canFit = !allowedRules.includes('ranked') || root.size < tokenBudget * MAX_CHARS_PER_BUDGET_TOKEN;
  const lossless = canFit ? await serializeSelection({ root, trailingSegments: [] }) : undefined;
  const fitsBudget = (segments: Segment[]) =>
    estimateSegmentTokens(segments) <= tokenBudget * MAX_LOSSLESS_BUDGET_MULTIPLE;
  if (lossless && (!allowedRules.includes('group') || fitsBudget(lossless))) return lossless;

  zipParallelArrays(payload, root);
  const selector = new JsonRecordSelector(payload, root, context);
  if (canFit && allowedRules.includes('ranked')) {
    const withoutBoilerplate = await serializeSelection(selector.omitBoilerplate());
    if (fitsBudget(withoutBoilerplate)) return withoutBoilerplate;
  }
  const selection = selector.selectRecords((pruned) => estimateSegmentTokens(serializeJsonTrees([pruned], format)));
  return lossless && !allowedRules.includes(selection.itemRule.name) ? lossless : serializeSelection(selection);
}

const estimateSegmentTokens = (segments: readonly Segment[]): number =>
  segments.reduce(
    (total, segment) => total + (segment.type === 'gap' ? MARKER_TOKENS : estimateTokens(segment.text) + 1),
    0,
  );

/** Compresses the text before or after the data. */
async function compressSurroundingText(
  payload: string,
  start: number,
  end: number,
  context: CompressorContext,
): Promise<Segment[]> {
  const text = payload.slice(start, end);
  const compressed = text.length >= MIN_NESTED_TEXT_CHARS ? await context.compressNested(text) : undefined;
  return compressed ? shiftSpans(compressed.segments, start) : createVerbatimSegments(payload, start, end);
}
