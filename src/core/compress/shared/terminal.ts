import { stripVTControlCharacters } from 'node:util';
import type { PatternRule } from '../omission.ts';
import { createNoteSegment } from '../segments.ts';
import type { CharRange, Segment } from '../types.ts';
import { findDiffLines } from './diff-colors.ts';
import { detectSeverity } from './severity.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: matches terminal control characters
const CONTROL_CHARACTER = /[\x1b\x08]|\r(?![\r\n]|$)/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const ERASE_LINE_SEQUENCE = /^(?:\x1b\[[\d;?]*[a-zA-JL-Z])*\x1b\[[02]?K/;
/** A percentage, a counter, a rate, a bar or a spinner. */
const PROGRESS_INDICATOR =
  /\d ?%|\d ?\/ ?\d+(?![\d/])|\d ?[a-zA-Z]{1,3}\/s|\d:--|-:--|[\u2580-\u259f\u2800-\u28ff━]|[#=.]{3}|(?:^|\s)[|/\\-]\s*$/;
/** A separator that indicates a data row, excluding commas in sentences and large numbers. */
const FIELD_SEPARATOR = /[,;](?! |\d{3}\b)|\S\t/;

export const hasTerminalControls = (text: string): boolean => CONTROL_CHARACTER.test(text);

/** A frame that the next one overwrote. The terminal is the tool here, so the pattern is any text. */
const OVERWRITTEN_FRAME: PatternRule = { name: 'pattern', patterns: [/.*/] };

/**
 * Removes escape sequences and, if `omitFrames` is set, overwritten progress frames. Preserves the line count.
 * A line whose colors carry meaning is unchanged.
 */
export function stripTerminalControls(text: string, omitFrames: boolean): { text: string; notice: Segment } {
  const omittedSpans: CharRange[] = [];
  let nextLineStart = 0;
  const rawLines = text.split('\n');
  const { contentLines, coloredLines } = findDiffLines(rawLines);
  const lines = rawLines.map((line, index) => {
    const lineStart = nextLineStart;
    nextLineStart += line.length + 1;
    if (!CONTROL_CHARACTER.test(line) || coloredLines.has(index)) return line;
    if (!omitFrames || contentLines.has(index)) return stripVTControlCharacters(line);
    return applyBackspaces(findRetainedFrames(line, lineStart, omittedSpans).join('\r'));
  });
  const count = omittedSpans.length;
  const notice: Segment =
    count > 0
      ? { type: 'gap', rule: OVERWRITTEN_FRAME, count, unit: 'overwritten progress line', scatteredSpans: omittedSpans }
      : createNoteSegment(
          `terminal codes removed${coloredLines.size > 0 ? ', except where color marks a change' : ''}`,
        );
  return { text: lines.join('\n'), notice };
}

/**
 * Returns the frames of `line` that stay, and adds the others to `omittedSpans`. A carriage return is not always a
 * redraw: some files use it as a line ending, and a bar can overwrite an error.
 */
function findRetainedFrames(line: string, lineStart: number, omittedSpans: CharRange[]): string[] {
  const frames: { text: string; span: CharRange }[] = [];
  let start = lineStart;
  for (const rawFrame of line.split('\r')) {
    const text = stripVTControlCharacters(rawFrame);
    const previous = frames.at(-1);
    const isBlank = text.trim() === '';
    if (
      previous &&
      (ERASE_LINE_SEQUENCE.test(rawFrame) || (!isBlank && isRedrawnBy(previous.text, text))) &&
      detectSeverity(previous.text) !== 'error' &&
      (!isBlank || !PROGRESS_INDICATOR.test(previous.text))
    ) {
      omittedSpans.push(previous.span);
      frames.pop();
    }
    if (!isBlank) frames.push({ text, span: [start, start + rawFrame.length] });
    start += rawFrame.length + 1;
  }
  for (const { span } of frames)
    findErasedFrames(line.slice(span[0] - lineStart, span[1] - lineStart), span[0], omittedSpans);
  return frames.map((frame) => frame.text);
}

/** Adds the text that a spinner erased with backspaces to `omittedSpans`. A single one may be a manual's overstrike. */
function findErasedFrames(text: string, textStart: number, omittedSpans: CharRange[]): void {
  let previousEnd = 0;
  for (const { index, 0: backspaces } of text.matchAll(/[\b]{2,}/g)) {
    const start = Math.max(previousEnd, index - backspaces.length);
    previousEnd = index + backspaces.length;
    if (text.slice(start, index).trim()) omittedSpans.push([textStart + start, textStart + index]);
  }
}

function isRedrawnBy(frame: string, nextFrame: string): boolean {
  if (FIELD_SEPARATOR.test(frame)) return false;
  if (PROGRESS_INDICATOR.test(frame) || (nextFrame.length > frame.length && nextFrame.startsWith(frame))) return true;
  return /[a-z]/i.test(frame) && /\d/.test(frame) && maskNumbers(frame) === maskNumbers(nextFrame);
}

/** Reduces `frame` to its words, with "0" for each token that has a digit. */
const maskNumbers = (frame: string): string | undefined =>
  frame
    .match(/[\p{L}\w./-]+/gu)
    ?.map((token) => (/\d/.test(token) ? '0' : token))
    .join(' ');

function applyBackspaces(text: string): string {
  if (!text.includes('\b')) return text;
  const characters: string[] = [];
  for (const character of text) {
    if (character === '\b') characters.pop();
    else characters.push(character);
  }
  return characters.join('');
}
