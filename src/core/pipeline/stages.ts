import { isRoutable, type RouterInput, routeContent } from '../compress/router.ts';
import {
  createNoteSegment,
  createPassthroughContent,
  embedSegments,
  hasOmittedSegment,
  hasRewrittenSegment,
} from '../compress/segments.ts';
import { joinRows, splitIntoRows } from '../compress/shared/content-rows.ts';
import { isSourceOrDocument } from '../compress/shared/source-detection.ts';
import type { CompressedContent, ContentKind, Segment } from '../compress/types.ts';
import { deduplicateLines } from '../dedupe/index.ts';
import { deduplicateSelfRepeats } from '../dedupe/self-repeats.ts';
import { deduplicateSubstrings } from '../dedupe/substrings.ts';
import type { DedupeContext } from '../dedupe/types.ts';
import { findAgentNotices, splitEnvelope, unwrapPayload } from '../envelope/index.ts';
import type { UnwrappedPayload } from '../envelope/types.ts';
import { Lines } from '../text/lines.ts';
import { detectNumberPrefix, isFullyNumbered } from '../text/numbered-lines.ts';
import type { ToolAction, ToolCallInfo } from '../tool-call/types.ts';
import { NO_YIELD } from '../util/async.ts';
import { sumBy } from '../util/collections.ts';
import { verifyLineReferences, verifySubstringReferences } from '../verify/back-references.ts';
import { verifyContent } from '../verify/index.ts';
import { Rejection } from '../verify/rejection.ts';
import { compressNumberedFile, sparsifyLineNumbers } from './line-numbers.ts';
import { containsMarker } from './markers.ts';
import { resolveEmbeddings } from './nested-text-spans.ts';

/** The kind reported for a result that no compressor accepted, but that a later stage changed. */
export const KIND_BY_ACTION: Partial<Record<ToolAction, ContentKind>> = {
  read: 'read',
  edit: 'read',
  search: 'search',
  list: 'listing',
  diff: 'diff',
  history: 'git',
  build: 'build',
  log: 'log',
};

/** No model's context holds more, and the stages that work line by line need about twenty times the text in memory. */
const MAX_ROW_STAGE_CHARS = 5_000_000;
const DATA_ACTIONS: ToolAction[] = ['run', 'build', 'log', 'fetch', 'unknown'];
const EMPTY_DEDUPE_CONTEXT: DedupeContext = { sources: [], yieldControl: NO_YIELD };

export interface DeduplicatedContent extends CompressedContent {
  reliesOn: string[];
}

/**
 * Runs all stages on `payload`: the routed compressor, the verifier, line back-references, sparse line numbers and
 * substring back-references, which are verified too. Returns `undefined` if none changes it, and the verifier's rejection if there is one.
 */
export async function runCompressionStages(
  payload: string,
  routerInput: RouterInput,
  dedupeContext: DedupeContext,
): Promise<DeduplicatedContent | Rejection | undefined> {
  const unwrapped = unwrapPayload(payload);
  if (unwrapped)
    return containsMarker(unwrapped.output)
      ? undefined
      : compressUnwrappedPayload(payload, unwrapped, routerInput, dedupeContext);
  const { actions, numbering } = routerInput.callInfo;
  const isFile = actions.includes('read') || actions.includes('edit');
  const lines = new Lines(payload);
  const prefix = detectNumberPrefix(lines.all, numbering);
  const compressPayload = () =>
    prefix && (numbering === 'tool' || (isFile && isFullyNumbered(lines.all, prefix)))
      ? compressNumberedFile(lines, prefix, (file) => routeContent(file, routerInput))
      : routeContent(payload, routerInput);
  const routedContent = isRoutable(routerInput) ? await compressPayload() : undefined;
  // The lossless pass has already produced any form without an omission.
  if (routerInput.allowedRules.length > 0 && !hasOmittedSegment(routedContent?.segments ?? [])) return undefined;
  const rejection = routedContent && verifyContent(payload, routedContent, routerInput.allowedRules);
  if (rejection) return rejection;
  const segments = routedContent
    ? restoreAgentNotices(resolveEmbeddings(routedContent.segments, payload), payload)
    : createPassthroughContent(payload).segments;

  if (sumBy(segments, (segment) => (segment.type === 'shown' ? segment.text.length : 0)) > MAX_ROW_STAGE_CHARS)
    return routedContent && { kind: routedContent.kind, segments, reliesOn: [] };

  const originalRows = splitIntoRows(segments, prefix);
  const sources = selectLineSources(routerInput.callInfo, dedupeContext.sources);
  const isDiff = actions.includes('diff');
  const linePass = await deduplicateLines(originalRows, { ...dedupeContext, sources }, { isFile, isDiff });
  // The compressors collapse the repeats within any other output.
  const deduplicatedRows = isFile && !routedContent ? deduplicateSelfRepeats(linePass.rows) : linePass.rows;
  const lineRejection = verifyLineReferences(originalRows, deduplicatedRows, sources, getPayload);
  if (lineRejection) return lineRejection;

  const lineSegments = joinRows(prefix ? sparsifyLineNumbers(deduplicatedRows, prefix) : deduplicatedRows);
  const isEditable = () => routedContent?.kind !== 'json' && isSourceOrDocument(payload);
  const inlinePass = await deduplicateSubstrings(
    lineSegments,
    isDataOutput(actions, routedContent?.kind) ? dedupeContext : EMPTY_DEDUPE_CONTEXT,
    isEditable,
  );
  const inlineRejection =
    inlinePass.reliesOn.length > 0 && verifySubstringReferences(lineSegments, inlinePass.segments, sources);
  if (inlineRejection) return inlineRejection;
  if (!routedContent && !hasRewrittenSegment(inlinePass.segments)) return undefined;
  const kind = routedContent?.kind ?? KIND_BY_ACTION[actions[0] ?? 'run'] ?? 'text';
  return {
    kind,
    segments: inlinePass.segments,
    reliesOn: [...new Set([...linePass.reliesOn, ...inlinePass.reliesOn])],
  };
}

const getPayload = (result: string): string => splitEnvelope(result).payload;

/** Instructions are sent in full even if they repeat earlier ones, except for a plan that the agent wrote itself. */
function selectLineSources(
  { tool, actions }: ToolCallInfo,
  sources: DedupeContext['sources'],
): DedupeContext['sources'] {
  if (!actions.includes('instruct')) return sources;
  return tool === 'ExitPlanMode' ? sources.filter(({ isWrite }) => isWrite) : [];
}

/** An edit quotes complete lines, so substring back-references are not used in output that may come from a file. */
const isDataOutput = (actions: ToolAction[], kind: ContentKind | undefined): boolean =>
  kind !== 'search' && kind !== 'diff' && actions.every((action) => DATA_ACTIONS.includes(action));

async function compressUnwrappedPayload(
  payload: string,
  { fields, output, outputSpan }: UnwrappedPayload,
  routerInput: RouterInput,
  dedupeContext: DedupeContext,
): Promise<DeduplicatedContent | Rejection> {
  const compressedContent = (await runCompressionStages(output, routerInput, dedupeContext)) ?? {
    ...createPassthroughContent(output),
    reliesOn: [],
  };
  if (compressedContent instanceof Rejection) return compressedContent;
  const embedding = { encoding: 'json-string', span: outputSpan, text: output } as const;
  const header: Segment[] = [
    { type: 'shown', text: fields, span: [0, payload.length] },
    createNoteSegment('its output field, unescaped:'),
  ];
  // The compression of `output` is verified, which leaves the unescaping and the other fields.
  const unescapedSegments = [...header, ...embedSegments(createPassthroughContent(output).segments, embedding)];
  const rejection = verifyContent(payload, { kind: 'text', segments: unescapedSegments }, []);
  const outputSegments = resolveEmbeddings(embedSegments(compressedContent.segments, embedding), payload);
  return rejection ?? { ...compressedContent, segments: [...header, ...outputSegments] };
}

/** Reinserts the agent's notices that a compressor omitted. */
function restoreAgentNotices(segments: Segment[], payload: string): Segment[] {
  const restored = [...segments];
  for (const { text, offset } of findAgentNotices(payload)) {
    if (segments.some((segment) => segment.type === 'shown' && segment.text.includes(text))) continue;
    const insertIndex = restored.findIndex(
      (segment) => !segment.inline && segment.span !== undefined && segment.span[0] > offset,
    );
    restored.splice(insertIndex === -1 ? restored.length : insertIndex, 0, { type: 'shown', text, reason: 'notice' });
  }
  return restored;
}
