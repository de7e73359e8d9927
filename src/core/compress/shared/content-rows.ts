import { type NumberedLine, splitLineNumber } from '../../text/numbered-lines.ts';
import type { CharRange, Segment, TextSegment } from '../types.ts';

/** One complete line of a text segment. */
export interface ContentRow extends NumberedLine {
  type: 'row';
  text: string;
  /** In a diff, the `+`, `-` or space that was removed from `content`. */
  sign?: string;
  span?: CharRange;
  reason?: string;
}

/** Segments split into lines. Omissions, notes and the lines that they share with text remain segments. */
export type ContentRows = (ContentRow | Segment)[];

export function splitIntoRows(segments: readonly Segment[], prefix: RegExp | undefined): ContentRows {
  return segments.flatMap((segment, index): ContentRows => {
    if (segment.type !== 'shown') return [segment];
    const { span, reason } = segment;
    const isSlice = span !== undefined && span[1] - span[0] === segment.text.length;
    const isContinued = segments[index + 1]?.inline;
    if ((segment.inline || isContinued) && !(isSlice && segment.text.includes('\n'))) return [segment];
    let start = span?.[0] ?? 0;
    return segment.text.split('\n').map((text, lineIndex, { length: lineCount }) => {
      const lineSpan: CharRange | undefined = isSlice ? [start, start + text.length] : span;
      start += text.length + 1;
      const inline = segment.inline && lineIndex === 0;
      if (inline || (isContinued && lineIndex === lineCount - 1)) return { ...segment, text, span: lineSpan, inline };
      const { number, content } = splitLineNumber(text, prefix);
      return { type: 'row', text, number, content, span: lineSpan, reason };
    });
  });
}

/** Removes the sign from the `content` of diff lines, so that they match what the agent read or wrote. */
export const stripDiffSigns = (rows: ContentRows): ContentRows =>
  rows.map((row) =>
    row.type === 'row' && /^[ +-]/.test(row.text) ? { ...row, sign: row.text[0], content: row.text.slice(1) } : row,
  );

export function joinRows(rows: ContentRows): Segment[] {
  const segments: Segment[] = [];
  let currentSegment: TextSegment | undefined;
  for (const row of rows) {
    if (row.type !== 'row') {
      segments.push(row);
      currentSegment = undefined;
    } else if (
      currentSegment &&
      currentSegment.reason === row.reason &&
      (row.reason === undefined || areAdjacent(currentSegment.span, row.span))
    ) {
      currentSegment.text += `\n${row.text}`;
      currentSegment.span &&= row.span && [currentSegment.span[0], row.span[1]];
    } else {
      currentSegment = { type: 'shown', text: row.text, span: row.span, reason: row.reason };
      segments.push(currentSegment);
    }
  }
  return segments;
}

const areAdjacent = (before: CharRange | undefined, after: CharRange | undefined): boolean =>
  (after?.[0] ?? 0) <= (before?.[1] ?? 0) + 1;
