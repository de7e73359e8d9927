import type { Lines } from '../../text/lines.ts';
import { createNoteSegment } from '../segments.ts';
import type { LineRewrite } from '../shared/line-ranges.ts';

/** A repeat must be this many characters longer than the note that replaces it. */
const MIN_SAVED_CHARS = 80;
const MIN_QUOTED_CHARS = 32;
/** A quoted line must contain a word, because the model cannot locate a line by carets and rules alone. */
const WORD = /\p{L}{2}/u;

/**
 * Replaces repeated lines with a note that refers to their earlier occurrence. Skips `claimedLines`, and claims both
 * copies of each repeat, so that no later rewrite changes the referenced lines.
 */
export function collapseRepeatedLines(lines: Lines, claimedLines: Uint8Array): LineRewrite[] {
  const rewrites: LineRewrite[] = [];
  const replacedLines = claimedLines.slice();
  const firstIndexByLine = new Map<string, number>();
  const lastIndexByLine = new Map<string, number>();
  const firstIndexByPrefix = new Map<string, number>();
  /** A rejected match is not retried from its second line, which keeps the scan linear. */
  let resumeIndex = 0;

  const computeMatchLength = (sourceIndex: number, index: number, allowOverlap: boolean): number => {
    let length = 0;
    while (
      index + length < lines.length &&
      (allowOverlap || sourceIndex + length < index) &&
      !replacedLines[index + length] &&
      !replacedLines[sourceIndex + length] &&
      lines.all[sourceIndex + length] === lines.all[index + length]
    )
      length++;
    return length;
  };
  const findCycle = (index: number, sourceIndex: number): LineRepeat | undefined => {
    const period = index - sourceIndex;
    const repeatCount = Math.floor(computeMatchLength(sourceIndex, index, true) / period);
    const noteText = `the ${period === 1 ? 'line' : `${period} lines`} above, ${repeatCount} more time${repeatCount === 1 ? '' : 's'}`;
    return repeatCount > 0
      ? { sourceIndex, sourceLineCount: period, length: repeatCount * period, noteText }
      : undefined;
  };
  const findCopy = (index: number, sourceIndex: number): LineRepeat | undefined => {
    const length = computeMatchLength(sourceIndex, index, false);
    const line = lines.all[sourceIndex] ?? '';
    const quotedPrefix =
      firstIndexByPrefix.get(getQuotedPrefix(line)) === sourceIndex ? getQuotedPrefix(line) : line.trim();
    const noteText = `same ${length === 1 ? 'line' : `${length} lines`} as above, starting "${quotedPrefix}"`;
    return length > 0 && WORD.test(quotedPrefix)
      ? { sourceIndex, sourceLineCount: length, length, noteText }
      : undefined;
  };

  for (let index = 0; index < lines.length; index++) {
    const line = lines.all[index] ?? '';
    if (replacedLines[index] || line.trim() === '') continue;
    const firstIndex = firstIndexByLine.get(line);
    if (firstIndex === undefined) {
      firstIndexByLine.set(line, index);
      if (!firstIndexByPrefix.has(getQuotedPrefix(line))) firstIndexByPrefix.set(getQuotedPrefix(line), index);
    } else if (index >= resumeIndex) {
      const repeats = [findCycle(index, lastIndexByLine.get(line) ?? firstIndex), findCopy(index, firstIndex)].filter(
        (candidate) => !!candidate,
      );
      const repeat = repeats.find(({ length, noteText }) =>
        savesEnough(lines.getRange(index, index + length), noteText),
      );
      if (repeat) {
        const to = index + repeat.length;
        const source = lines.getRange(repeat.sourceIndex, repeat.sourceIndex + repeat.sourceLineCount);
        const note = createNoteSegment(repeat.noteText, lines.getRange(index, to));
        const count = repeat.length / repeat.sourceLineCount;
        rewrites.push({ from: index, to, segments: [{ ...note, repeat: { source, count } }] });
        replacedLines.fill(1, index, to);
        claimedLines.fill(1, index, to).fill(1, repeat.sourceIndex, repeat.sourceIndex + repeat.sourceLineCount);
        continue;
      }
      resumeIndex = index + (repeats[0]?.length ?? 0);
    }
    lastIndexByLine.set(line, index);
  }
  return rewrites;
}

interface LineRepeat {
  sourceIndex: number;
  /** Number of referenced lines from `sourceIndex`. `length` is the number of replaced lines. */
  sourceLineCount: number;
  length: number;
  noteText: string;
}

const savesEnough = ([start, end]: [number, number], noteText: string): boolean =>
  end - start >= noteText.length + MIN_SAVED_CHARS;

/** Returns the first words of `line`. */
function getQuotedPrefix(line: string): string {
  const text = line.trim();
  const end = text.indexOf(' ', MIN_QUOTED_CHARS);
  return end === -1 ? text : text.slice(0, end);
}
