import { extractSearchTerms } from '../../text/bm25.ts';
import { alignToCodePoint } from '../../text/lines.ts';
import { createNoteSegment, shiftSpans } from '../segments.ts';
import type { CompressorContext, NoteSegment, OmittedSegment, Segment, TextSegment } from '../types.ts';
import { detectSeverity } from './severity.ts';

interface InlineReplacement {
  start: number;
  end: number;
  segment: OmittedSegment | NoteSegment;
}

/** A long run of one character. ASCII has a higher threshold: it costs few tokens and may underline a heading. */
const HORIZONTAL_RULE = /([\u2500-\u259f])\1{47,9999}|([-=_*#.~])\2{199,9999}/g;
const LONG_LINE = /(?<![^\n])[^\n]{400}/g;
const BLOB = /(?<![\w+/=-])[\w+/=-]{400}/g;
const BLOB_END = /[^\w+/=-]|$/g;
const BLOB_EDGE_CHARS = 24;
const MIN_MINIFIED_LINE_CHARS = 2000;
/** A longer line is truncated unless it reports an error. */
const MAX_LINE_CHARS = 30_000;
const KEPT_PREFIX_CHARS = 400;
const KEPT_SUFFIX_CHARS = 160;
const TERM_WINDOW_CHARS = 120;
const MAX_TERM_WINDOWS = 4;
const MIN_TERM_CHARS = 6;
/** Minified code has more characters per space than `space`, and fewer per statement than `statement`. */
const MINIFIED_CHARS_PER = { space: 12, statement: 80 };

/**
 * Compresses within the lines of a segment that is an exact slice: horizontal rules losslessly, and the middle of
 * encoded or minified text if ranked selection is allowed.
 */
export function compressLongLines(segment: Segment, context: CompressorContext): Segment[] {
  if (segment.type !== 'shown' || !segment.span || segment.span[1] - segment.span[0] !== segment.text.length)
    return [segment];
  const replacements = [
    ...(context.allowedRules.includes('ranked') ? findOmittableRanges(segment.text, context.query) : []),
    ...(context.isVerbatim ? [] : findHorizontalRules(segment.text)),
  ];
  const segments: Segment[] = [];
  let nextOffset = 0;
  const sliceSegment = (end: number): TextSegment => ({
    ...segment,
    text: segment.text.slice(nextOffset, end),
    inline: nextOffset > 0 || segment.inline,
    span: [nextOffset, end],
  });
  for (const { start, end, segment: replacement } of replacements.sort((a, b) => a.start - b.start)) {
    if (start < nextOffset) continue;
    segments.push(sliceSegment(start), { ...replacement, inline: true, span: [start, end] });
    nextOffset = end;
  }
  return nextOffset === 0 ? [segment] : shiftSpans([...segments, sliceSegment(segment.text.length)], segment.span[0]);
}

const findHorizontalRules = (text: string): InlineReplacement[] =>
  [...text.matchAll(HORIZONTAL_RULE)].map(({ index, 0: rule }) => ({
    start: index + 1,
    end: index + rule.length,
    segment: {
      ...createNoteSegment(`${rule.length} times`),
      repeat: { source: [index, index + 1], count: rule.length - 1 },
    },
  }));

function findOmittableRanges(text: string, query: string): InlineReplacement[] {
  return [...text.matchAll(LONG_LINE)].flatMap(({ index }) => {
    const end = text.indexOf('\n', index);
    const line = text.slice(index, end === -1 ? undefined : end);
    const isCode = isMinified(line);
    const canTruncate = isCode || (line.length > MAX_LINE_CHARS && detectSeverity(line) !== 'error');
    const replacements = canTruncate ? findRangesBetweenTerms(line, query) : findEncodedBlobs(line);
    return replacements.map((replacement) => ({
      // In code and in encoded data, a word such as "error" reports no failure.
      segment: { ...replacement.segment, ...((isCode || !canTruncate) && { kind: 'code' as const }) },
      start: replacement.start + index,
      end: replacement.end + index,
    }));
  });
}

/** Detects minified code. JSON is excluded, and is left to the JSON compressor or unchanged. */
function isMinified(line: string): boolean {
  if (line.length < MIN_MINIFIED_LINE_CHARS || /^\s*[[{]\s*["'{]/.test(line)) return false;
  const sample = line.slice(0, MIN_MINIFIED_LINE_CHARS);
  const computeCharsPerSeparator = (separator: RegExp): number =>
    MIN_MINIFIED_LINE_CHARS / sample.split(separator).length;
  return (
    computeCharsPerSeparator(/ /) > MINIFIED_CHARS_PER.space &&
    computeCharsPerSeparator(/[;{}]/) < MINIFIED_CHARS_PER.statement
  );
}

function findEncodedBlobs(line: string): InlineReplacement[] {
  return [...line.matchAll(BLOB)].flatMap(({ index, 0: blobPrefix }) => {
    if (!/\d/.test(blobPrefix) || !/[a-z]/i.test(blobPrefix)) return [];
    BLOB_END.lastIndex = index;
    const end = BLOB_END.exec(line)?.index ?? line.length;
    return createCharacterOmission(line, index + BLOB_EDGE_CHARS, end - BLOB_EDGE_CHARS);
  });
}

/** Omits all of `line` except its ends and a window around the first occurrence of the longest `query` terms. */
function findRangesBetweenTerms(line: string, query: string): InlineReplacement[] {
  const suffixStart = line.length - KEPT_SUFFIX_CHARS;
  const termOffsets = extractSearchTerms(query)
    .filter((term) => term.length >= MIN_TERM_CHARS)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_TERM_WINDOWS)
    .map((term) => line.search(new RegExp(term.replaceAll('.', '\\.'), 'i')))
    .sort((a, b) => a - b);
  const replacements: InlineReplacement[] = [];
  let start = KEPT_PREFIX_CHARS;
  for (const offset of [...termOffsets, suffixStart + TERM_WINDOW_CHARS]) {
    if (offset - start > 2 * TERM_WINDOW_CHARS)
      replacements.push(createCharacterOmission(line, start, Math.min(suffixStart, offset - TERM_WINDOW_CHARS)));
    start = Math.max(start, offset + TERM_WINDOW_CHARS);
  }
  return replacements;
}

function createCharacterOmission(line: string, from: number, to: number): InlineReplacement {
  const [start, end] = [alignToCodePoint(line, from), alignToCodePoint(line, to)];
  return { start, end, segment: { type: 'gap', rule: { name: 'ranked' }, count: end - start, unit: 'character' } };
}
