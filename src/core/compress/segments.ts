import type { Lines } from '../text/lines.ts';
import type { GroupSummary, OmissionRule } from './omission.ts';
import type {
  CharRange,
  CompressedContent,
  Embedding,
  NoteSegment,
  OmittedSegment,
  Segment,
  TextSegment,
} from './types.ts';

/** Approximate token cost of an omission marker without a summary. */
export const MARKER_TOKENS = 7;

export const createNoteSegment = (text: string, span?: CharRange): NoteSegment => ({ type: 'note', text, span });

/** Wraps `text` unchanged, for a payload that every compressor declined. */
export const createPassthroughContent = (text: string): CompressedContent => ({
  kind: 'text',
  segments: [{ type: 'shown', text, span: [0, text.length] }],
});

/** Creates a segment with the exact lines from `from` (inclusive) to `to` (exclusive). */
export function createTextSegment(lines: Lines, from: number, to: number, reason?: string): TextSegment {
  return { type: 'shown', text: lines.slice(from, to), span: lines.getRange(from, to), reason };
}

export function createOmittedSegment(lines: Lines, from: number, to: number, rule: OmissionRule): OmittedSegment {
  return { type: 'gap', count: to - from, unit: 'line', span: lines.getRange(from, to), rule };
}

export const hasOmittedSegment = (segments: readonly Segment[]): boolean =>
  segments.some((segment) => segment.type === 'gap');

export const hasRewrittenSegment = (segments: readonly Segment[]): boolean =>
  segments.some((segment) => segment.type !== 'shown');

/** Adds `offset` to every span, which maps spans from a substring to its containing text. */
export function shiftSpans(segments: readonly Segment[], offset: number): Segment[] {
  if (offset === 0) return [...segments];
  const shiftSpan = ([start, end]: CharRange): CharRange => [start + offset, end + offset];
  return segments.map((segment) => {
    const [outermost, ...inner] = segment.embeddings ?? [];
    if (outermost) return { ...segment, embeddings: [{ ...outermost, span: shiftSpan(outermost.span) }, ...inner] };
    const shifted = {
      ...segment,
      span: segment.span && shiftSpan(segment.span),
      scatteredSpans: segment.scatteredSpans?.map(shiftSpan),
    };
    if (shifted.type !== 'note') return shifted;
    const { group, repeat } = shifted;
    return {
      ...shifted,
      group: group && shiftGroup(group, offset),
      repeat: repeat && { ...repeat, source: shiftSpan(repeat.source) },
    };
  });
}

const shiftGroup = (group: GroupSummary, offset: number): GroupSummary => ({
  ...group,
  records: group.records.map(([start, end]) => [start + offset, end + offset]),
  columns: group.columns.map((column) => ({
    ...column,
    cellOffsets: new Int32Array(column.cellOffsets).map((cellOffset) => cellOffset + offset),
  })),
});

/** Places `segments`, whose spans refer to `embedding.text`, in the text that contains `embedding.span`. */
export const embedSegments = (segments: readonly Segment[], embedding: Embedding): Segment[] =>
  segments.map((segment) => ({ ...segment, embeddings: [embedding, ...(segment.embeddings ?? [])] }));
