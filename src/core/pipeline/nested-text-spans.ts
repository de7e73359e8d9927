import type { CharRange, Embedding, Segment } from '../compress/types.ts';
import { computeEncodedOffsets } from '../text/escapes.ts';
import { Lines } from '../text/lines.ts';
import { getSpans } from '../text/ranges.ts';

/** Maps a range of an embedding's decoded text to its encoded text. */
type RangeMapper = (range: CharRange) => CharRange;

/** Maps the spans of embedded segments to `text`, which contains their embedding at nesting level `depth`. */
export function resolveEmbeddings(segments: readonly Segment[], text: string, depth = 0): Segment[] {
  const resolved = new Map<Segment, Segment>();
  for (const members of Map.groupBy(segments, (segment) => segment.embeddings?.[depth]?.span[0]).values()) {
    const embedding = members[0]?.embeddings?.[depth];
    if (!embedding) continue;
    const mapRange = createRangeMapper(text, embedding);
    for (const [index, segment] of resolveEmbeddings(members, embedding.text, depth + 1).entries()) {
      const spans = getSpans(segment).map(mapRange);
      // The lines of a string are not lines of the original, so its markers must state no line range.
      const isScattered = segment.scatteredSpans || (segment.type === 'gap' && embedding.encoding === 'json-string');
      const location = isScattered ? { span: undefined, scatteredSpans: spans } : { span: spans[0] };
      resolved.set(members[index] as Segment, { ...segment, ...location, embeddings: undefined });
    }
  }
  return segments.map((segment) => resolved.get(segment) ?? segment);
}

function createRangeMapper(text: string, { encoding, span, text: decodedText }: Embedding): RangeMapper {
  const encodedText = text.slice(...span);
  const mapRange =
    encoding === 'json-string' ? createStringMapper(encodedText) : createLineMapper(encodedText, decodedText);
  return (range) => {
    const [start, end] = mapRange(range);
    return [span[0] + start, span[0] + end];
  };
}

function createStringMapper(encodedText: string): RangeMapper {
  const encodedOffsets = computeEncodedOffsets(encodedText);
  return ([start, end]) => [encodedOffsets[start] as number, encodedOffsets[end] as number];
}

/** For an encoding that adds characters to lines. A range of complete lines includes the added characters. */
function createLineMapper(encodedText: string, decodedText: string): RangeMapper {
  const [encodedLines, decodedLines] = [new Lines(encodedText), new Lines(decodedText)];
  const alignments = new Map<number, Int32Array>();
  const mapOffset = (offset: number, isEnd: boolean): number => {
    const index = decodedLines.findLineIndex(offset);
    const [encodedLine = '', decodedLine = ''] = [encodedLines.all[index], decodedLines.all[index]];
    const [lineStart, lineEnd] = encodedLines.getRange(index);
    const column = offset - decodedLines.getRange(index)[0];
    if (column === 0 && !(isEnd && decodedLine === '')) return lineStart;
    if (column >= decodedLine.length) return Math.min(lineEnd + column - decodedLine.length, encodedText.length);
    const columns = alignments.get(index) ?? alignColumns(encodedLine, decodedLine);
    alignments.set(index, columns);
    return lineStart + (columns[column] as number);
  };
  return ([start, end]) => [mapOffset(start, false), mapOffset(end, true)];
}

/** Returns the column in `encodedLine` of each character of `decodedLine`, skipping line numbers and terminal codes. */
function alignColumns(encodedLine: string, decodedLine: string): Int32Array {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: matches terminal codes
  const maskedLine = encodedLine.replace(/\x1b\[[\d;?]*[a-zA-Z]/g, (code) => '\0'.repeat(code.length));
  const columns = new Int32Array(decodedLine.length);
  for (let column = decodedLine.length - 1, encodedColumn = maskedLine.length; column >= 0; column--) {
    encodedColumn = Math.max(0, maskedLine.lastIndexOf(decodedLine.charAt(column), encodedColumn - 1));
    columns[column] = encodedColumn;
  }
  return columns;
}
