import { createNoteSegment } from '../compress/segments.ts';
import type { CharRange, Segment, TextSegment } from '../compress/types.ts';
import { describeSource, SAME_CALL_TEXT } from './source-name.ts';
import { buildSeedIndex, findSearchableRanges, findSubstringMatches, MAX_SEARCHED_CHARS } from './substring-search.ts';
import type { DedupeContext, ReferenceSource } from './types.ts';

/**
 * Replaces the middle of a long repeated substring within a line with a back-reference. API data often repeats this
 * way: an issue's text appears in a list, in its own record, and in the response to an update.
 */
export async function deduplicateSubstrings(
  segments: Segment[],
  dedupeContext: DedupeContext,
  isEditable: () => boolean,
): Promise<{ segments: Segment[]; reliesOn: string[] }> {
  const { sources } = dedupeContext;
  if (sources.length === 0) return { segments, reliesOn: [] };
  // No other call may be named between a "that same call" reference and the reference before it.
  const lastSameCallIndex = segments.findLastIndex(
    (segment) => segment.type === 'note' && segment.text.includes(SAME_CALL_TEXT),
  );
  const searchRanges = segments.map((segment, index) =>
    segment.type === 'shown' && index > lastSameCallIndex ? findSearchableRanges(segment.text) : [],
  );
  const charCount = searchRanges.flat().reduce((sum, [start, end]) => sum + end - start, 0);
  if (charCount === 0 || charCount > MAX_SEARCHED_CHARS || isEditable()) return { segments, reliesOn: [] };
  const seeds = await buildSeedIndex(dedupeContext);
  const reliesOn: string[] = [];
  let previousSource: ReferenceSource | undefined;

  function insertBackReferences(segment: TextSegment, ranges: CharRange[]): Segment[] {
    const slices: Segment[] = [];
    let nextOffset = 0;
    for (const { source, start, end } of ranges.flatMap((range) => findSubstringMatches(segment.text, range, seeds))) {
      const { name, dependencies } = describeSource(source, sources);
      const noteText = `as in ${source.id === previousSource?.id ? SAME_CALL_TEXT : name} for ${end - start} characters, up to`;
      slices.push(sliceSegment(segment, nextOffset, start), {
        ...createNoteSegment(noteText, computeSliceSpan(segment, start, end)),
        inline: true,
      });
      reliesOn.push(...dependencies.map(({ id }) => id));
      [nextOffset, previousSource] = [end, source];
    }
    return nextOffset === 0 ? [segment] : [...slices, sliceSegment(segment, nextOffset, segment.text.length)];
  }

  const deduplicated = segments.flatMap((segment, index) => {
    if (segment.type === 'shown') return insertBackReferences(segment, searchRanges[index] ?? []);
    // This segment may be a back-reference to lines of another call.
    previousSource = undefined;
    return segment;
  });
  return { segments: deduplicated, reliesOn };
}

const sliceSegment = (segment: TextSegment, start: number, end: number): TextSegment => ({
  ...segment,
  text: segment.text.slice(start, end),
  inline: start > 0 || segment.inline,
  span: computeSliceSpan(segment, start, end) ?? (start === 0 ? segment.span : undefined),
});

/** Offsets map to the original only if the segment is an exact slice of it. */
const computeSliceSpan = ({ span, text }: TextSegment, start: number, end: number): CharRange | undefined =>
  span && span[1] - span[0] === text.length ? [span[0] + start, span[0] + end] : undefined;
