import { createNoteSegment, embedSegments } from '../compress/segments.ts';
import type { ContentRow, ContentRows } from '../compress/shared/content-rows.ts';
import { DEFINITION_LINE } from '../compress/shared/source-detection.ts';
import type { CompressedContent, Segment } from '../compress/types.ts';
import { Lines } from '../text/lines.ts';
import { looksNumbered, SPARSE_LINE_NUMBERS_NOTE, splitLineNumber } from '../text/numbered-lines.ts';

const MAX_NUMBER_INTERVAL_LINES = 20;
/** Closer numbers cost more than they help. */
const MIN_NUMBER_INTERVAL_LINES = 4;
/** Removing fewer numbers saves less than the note costs. */
const MIN_REMOVED_NUMBERS = 6;

/** Runs `compress` on `numberedLines` without their line numbers, then restores the numbers on the kept lines. */
export async function compressNumberedFile(
  numberedLines: Lines,
  prefix: RegExp,
  compress: (fileText: string) => Promise<CompressedContent | undefined>,
): Promise<CompressedContent | undefined> {
  const fileLines = new Lines(numberedLines.all.map((line) => splitLineNumber(line, prefix).content).join('\n'));
  const compressedContent = await compress(fileLines.text);
  if (!compressedContent) return undefined;
  const segments = compressedContent.segments.map((segment): Segment => {
    const { span } = segment;
    // A line range relative to the result would contradict the file's own line numbers.
    if (segment.type === 'gap' && segment.unit === 'line') return { ...segment, unit: 'file line' };
    if (segment.type !== 'shown' || segment.inline || segment.embeddings || !span) return segment;
    const [from, to] = [fileLines.findLineIndex(span[0]), fileLines.findLineIndex(span[1]) + 1];
    return fileLines.slice(from, to) === segment.text ? { ...segment, text: numberedLines.slice(from, to) } : segment;
  });
  const embedding = { encoding: 'line-numbers', span: [0, numberedLines.text.length], text: fileLines.text } as const;
  return { ...compressedContent, segments: embedSegments(segments, embedding) };
}

/**
 * Removes most line numbers from each run of consecutive lines. The first and last line keep theirs, so that the others
 * can be inferred and adjacent text is not mistaken for part of the run.
 */
export function sparsifyLineNumbers(rows: ContentRows, prefix: RegExp): ContentRows {
  let lastKeptNumber = 0;
  let removedCount = 0;
  const sparseRows = rows.map((row, index) => {
    if (row.type !== 'row' || row.number === undefined) return row;
    const [hasPrevious, hasNext] = [
      getLineNumber(rows, index - 1) === row.number - 1,
      getLineNumber(rows, index + 1) === row.number + 1,
    ];
    if (!hasPrevious && !hasNext) return row;
    if (!hasPrevious || !hasNext || needsLineNumber(row, row.number - lastKeptNumber, prefix)) {
      lastKeptNumber = row.number;
      // Padding aligns numbers in a column, which no longer exists.
      return { ...row, text: row.text.trimStart() };
    }
    removedCount++;
    return { ...row, text: row.content };
  });
  return removedCount < MIN_REMOVED_NUMBERS ? rows : [createNoteSegment(SPARSE_LINE_NUMBERS_NOTE), ...sparseRows];
}

function getLineNumber(rows: ContentRows, index: number): number | undefined {
  const row = rows[index];
  return row?.type === 'row' ? row.number : undefined;
}

function needsLineNumber({ text, content }: ContentRow, distance: number, prefix: RegExp): boolean {
  // In grep output, the colon marks the line as a match.
  const isMatch = prefix.test('1-') && /^\d+:/.test(text);
  const isAmbiguousWithoutNumber = looksNumbered(content, prefix) || content.startsWith('«');
  return (
    isMatch ||
    isAmbiguousWithoutNumber ||
    distance >= MAX_NUMBER_INTERVAL_LINES ||
    (distance >= MIN_NUMBER_INTERVAL_LINES && DEFINITION_LINE.test(content))
  );
}
