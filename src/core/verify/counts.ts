import type { CharRange, NoteSegment, OmittedSegment, Segment } from '../compress/types.ts';
import { getSpans } from '../text/ranges.ts';
import { Coverage } from './coverage.ts';
import { quoteRange, Rejection } from './rejection.ts';

const REPEAT_WORDING = /^[^"]*(?:\d (?:more )?times?\b|\d like this|\bas above\b)/;

/** Checks the number of lines, characters or items that the marker of `gap` states. */
export function verifyOmittedCount(text: string, gap: OmittedSegment): void {
  const actualCount = countUnits(text, getSpans(gap), gap.unit);
  if (gap.count !== actualCount || actualCount === 0)
    throw new Rejection('count', `A marker states ${gap.count} of "${gap.unit}", but its ranges hold ${actualCount}.`);
}

function countUnits(text: string, ranges: readonly CharRange[], unit: string): number {
  if (unit === 'character') return ranges.reduce((sum, [start, end]) => sum + end - start, 0);
  if (!/\bline$/.test(unit)) return ranges.length;
  return ranges.reduce((sum, range) => sum + countLines(text.slice(...range)), 0);
}

function countLines(text: string): number {
  let lineCount = 1;
  for (let offset = text.indexOf('\n'); offset !== -1; offset = text.indexOf('\n', offset + 1)) lineCount++;
  return lineCount;
}

/** Checks that a note that reports a repeat stands for that many exact copies of shown text. */
export function verifyRepeat(text: string, note: NoteSegment, coverage: Uint8Array): void {
  if (!note.repeat) {
    if (REPEAT_WORDING.test(note.text)) throw new Rejection('count', `Note "${note.text}" has no \`repeat\` to check.`);
    return;
  }
  const { source, count } = note.repeat;
  const sourceText = text.slice(...source);
  const copyCount = getSpans(note).reduce((sum, range) => sum + countCopies(text.slice(...range), sourceText), 0);
  // "3 more times" and "4 times" both describe three copies.
  const [, statedCount, moreWord] = /^[^"]*?(\d+) (more )?times?\b/.exec(note.text) ?? [];
  const isCountFalse = copyCount !== count || (statedCount && Number(statedCount) !== count + (moreWord ? 0 : 1));
  const statedLineCount = /^(?:the|same) (\d+) lines\b/.exec(note.text)?.[1];
  if (isCountFalse || (statedLineCount && Number(statedLineCount) !== countLines(sourceText)))
    throw new Rejection('count', `Note "${note.text}" is false of ${quoteRange(text, source)}.`);
  if (coverage.subarray(...source).includes(Coverage.omitted))
    throw new Rejection('count', `Note "${note.text}" refers to omitted ${quoteRange(text, source)}.`);
}

/** Checks a note at `noteIndex` that says how the following lines start. */
export function verifySharedLabel(text: string, segments: readonly Segment[], noteIndex: number): void {
  const noteText = (segments[noteIndex] as NoteSegment).text;
  const [, statedCount, label] = /^the next (\d+) lines each start with "(.*)"$/.exec(noteText) ?? [];
  if (label === undefined) return;
  const labeledSegments = segments
    .slice(noteIndex + 1, noteIndex + 1 + Number(statedCount))
    .filter(
      (segment) => segment.type === 'shown' && segment.span && text.slice(...segment.span) === label + segment.text,
    );
  if (labeledSegments.length !== Number(statedCount))
    throw new Rejection('count', `Note "${noteText}" is true of only ${labeledSegments.length} lines.`);
}

/** Returns how often `sourceText` fills `copies`, directly or line by line, or NaN if there is other text. */
function countCopies(copies: string, sourceText: string): number {
  let copyCount = 0;
  for (let offset = 0; offset < copies.length; copyCount++) {
    if (sourceText === '' || !copies.startsWith(sourceText, offset)) return Number.NaN;
    offset += sourceText.length;
    if (copies[offset] === '\n' && sourceText[0] !== '\n') offset++;
  }
  return copyCount;
}
