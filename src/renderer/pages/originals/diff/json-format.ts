import type { CharRange, RangeAnnotation } from '../../../../main/api/index.ts';
import { countAtMost } from './binary-search.ts';

/** An original with whitespace inserted for display. No character is changed or removed. */
export interface FormattedText {
  text: string;
  marks: readonly RangeAnnotation[];
  /** The offsets at which an inserted line starts. Such a line has no number. */
  insertedLineStarts?: ReadonlySet<number>;
}

/** Shorter JSON is readable on one line. */
const MIN_COMPACT_LINE_CHARS = 120;
/** Without a limit, the indentation of deeply nested input grows quadratically. */
const MAX_INDENT_DEPTH = 20;
const LINE_BREAKS = Array.from({ length: MAX_INDENT_DEPTH + 1 }, (_, depth) => `\n${'  '.repeat(depth)}`);
const JSON_LINE = /^(?:\{ *"|\[ *[[{"\d-])[^\n]*/gm;
/** A string, a short container of scalars (both stay on one line), or punctuation with the spaces after it. */
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\[[^[\]{}"]{0,60}\]|\{\}|[[{,:] *|[\]}]/g;

export const containsCompactJson = (text: string): boolean =>
  text.matchAll(JSON_LINE).some(([line]) => line.length >= MIN_COMPACT_LINE_CHARS);

/** Indents each line of `text` that holds JSON, and moves `marks` with the text. It does not parse, so numbers stay exact. */
export function formatJsonLines(text: string, marks: readonly RangeAnnotation[]): FormattedText {
  const parts: string[] = [];
  const insertedLineStarts = new Set<number>();
  /** For each insertion, its offset in `text` and the total length inserted up to and including it. */
  const [offsets, shifts]: [number[], number[]] = [[], []];
  for (const { index: lineStart, 0: line } of text.matchAll(JSON_LINE)) {
    for (const [column, whitespace] of listInsertions(line)) {
      const [offset, shift] = [lineStart + column, shifts.at(-1) ?? 0];
      parts.push(text.slice(offsets.at(-1) ?? 0, offset), whitespace);
      if (whitespace !== ' ') insertedLineStarts.add(offset + shift + 1);
      offsets.push(offset);
      shifts.push(shift + whitespace.length);
    }
  }
  parts.push(text.slice(offsets.at(-1) ?? 0));

  const mapOffset = (offset: number): number => offset + (shifts[countAtMost(offsets, offset) - 1] ?? 0);
  const mapRange = ([start, end]: CharRange): CharRange => [mapOffset(start), mapOffset(end - 1) + 1];
  return {
    text: parts.join(''),
    marks: marks.map((mark) => ({ ...mark, span: mapRange(mark.span) })),
    insertedLineStarts,
  };
}

function* listInsertions(line: string): Generator<[column: number, whitespace: string]> {
  let depth = 0;
  const getLineBreak = (): string => LINE_BREAKS[Math.min(depth, MAX_INDENT_DEPTH)] ?? '\n';
  for (const { index, 0: token } of line.matchAll(JSON_TOKEN)) {
    const punctuation = token.trimEnd();
    if (token === ':') yield [index + 1, ' '];
    else if (punctuation === '}' || punctuation === ']') {
      depth--;
      yield [index, getLineBreak()];
    } else if (punctuation === '{' || punctuation === '[' || (punctuation === ',' && depth > 0)) {
      if (punctuation !== ',') depth++;
      yield [index + token.length, getLineBreak()];
    }
  }
}
