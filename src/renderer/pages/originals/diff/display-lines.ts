/** A line of a text, or one segment of a long line. */
export interface DisplayLine {
  start: number;
  end: number;
  /** One-based, as the retrieve tool counts. `undefined` if this continues the line before. */
  number: number | undefined;
}

/** A minified file is one line of megabytes, which no browser can lay out. */
const MAX_LINE_CHARS = 500;
const MAX_SEGMENT_CHARS = 240;

/** Splits `text` for display. The lines at `insertedLineStarts` were added by formatting, and get no number. */
export function splitDisplayLines(text: string, insertedLineStarts?: ReadonlySet<number>): DisplayLine[] {
  const lines: DisplayLine[] = [];
  for (let lineStart = 0, lineCount = 0; lineStart < text.length;) {
    const newlineOffset = text.indexOf('\n', lineStart);
    const lineEnd = newlineOffset === -1 ? text.length : newlineOffset;
    const isLong = lineEnd - lineStart > MAX_LINE_CHARS;
    let start = lineStart;
    do {
      const end = isLong ? findSegmentEnd(text, start, lineEnd) : lineEnd;
      const hasNumber = start === lineStart && !insertedLineStarts?.has(start);
      lines.push({ start, end, number: hasNumber ? ++lineCount : undefined });
      start = end;
    } while (start < lineEnd);
    lineStart = lineEnd + 1;
  }
  return lines;
}

/** Prefers an escaped line break, then a separator in the segment's second half. Never splits a surrogate pair. */
function findSegmentEnd(text: string, start: number, lineEnd: number): number {
  const maxEnd = Math.min(lineEnd, start + MAX_SEGMENT_CHARS);
  const segment = text.slice(start, maxEnd);
  if (segment.includes('\\n')) return start + segment.indexOf('\\n') + 2;
  if (maxEnd === lineEnd) return lineEnd;
  const separatorIndex = Math.max(...[' ', ',', ';', '>'].map((separator) => segment.lastIndexOf(separator)));
  if (separatorIndex > MAX_SEGMENT_CHARS / 2) return start + separatorIndex + 1;
  return (text.codePointAt(maxEnd - 1) ?? 0) > 0xffff ? maxEnd + 1 : maxEnd;
}
