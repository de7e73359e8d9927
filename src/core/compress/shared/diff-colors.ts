// biome-ignore-all lint/suspicious/noControlCharactersInRegex: matches terminal control characters
import { stripVTControlCharacters } from 'node:util';

const HUNK_HEADER = /^@@+ -\d/;
const HUNK_END = /^(diff|commit) /;
const RED = /\x1b\[(?:\d+;)?[39]1m/;
const GREEN = /\x1b\[(?:\d+;)?[39]2m/;
const REMOVED_LINE = /^\x1b\[(?:\d+;)?[39]1m ?-/;
const ADDED_LINE = /^\x1b\[(?:\d+;)?[39]2m ?\+/;
/** `--color-moved` marks a changed line with a color other than red or green, or dims it. */
const MOVED_LINE = /^\x1b\[(?:\d+;)?(?:2|3[3-6])m[+-]/;
/** Whitespace that only its background makes visible. */
const HIGHLIGHTED_WHITESPACE = /\x1b\[(?:41|7|7;31)m[ \t\r]+\x1b/;
/** The inline diff of any tool: a removed word that touches an added word, or struck-out text. */
const INLINE_CHANGE = /\x1b\[31m[^\x1b]{0,200}\w\x1b\[(?:0|39)?m\x1b\[32m\w|\x1b\[9m/;

export interface DiffLineIndexes {
  /** Lines of file content in a hunk, where a carriage return is not a redraw. */
  contentLines: Set<number>;
  /** Lines that would be false without their colors. */
  coloredLines: Set<number>;
}

/** Finds the `lines` whose control characters are part of what a diff says. */
export function findDiffLines(lines: readonly string[]): DiffLineIndexes {
  const contentLines = new Set<number>();
  const coloredLines = new Set<number>();
  const redOrGreenLines: number[] = [];
  let isWordDiff = false;
  let hunkStart: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (INLINE_CHANGE.test(line)) coloredLines.add(index);
    if (hunkStart === undefined && !line.includes('@@ -')) continue;
    const text = stripVTControlCharacters(line);
    if (HUNK_HEADER.test(text)) hunkStart = index + 1;
    else if (HUNK_END.test(text)) hunkStart = undefined;
    else if (hunkStart !== undefined) {
      if (/^[ +-]/.test(text)) contentLines.add(index);
      if (MOVED_LINE.test(line) || HIGHLIGHTED_WHITESPACE.test(line)) coloredLines.add(index);
      const hasColor = RED.test(line) || GREEN.test(line);
      if (hasColor) redOrGreenLines.push(index);
      if (hasColor ? !repeatsSign(line) : index === hunkStart && text[0] !== ' ' && !MOVED_LINE.test(line))
        isWordDiff = true;
    }
  }
  // A line of a word diff can start with a sign by chance, so one line that does not decides for all.
  return { contentLines, coloredLines: isWordDiff ? coloredLines.union(new Set(redOrGreenLines)) : coloredLines };
}

/** Whether the color of `line` says only what its `-` or `+` says. */
const repeatsSign = (line: string): boolean =>
  REMOVED_LINE.test(line) ? !GREEN.test(line) : ADDED_LINE.test(line) && !RED.test(line);
