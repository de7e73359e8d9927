import type { Lines } from '../../text/lines.ts';
import { createNoteSegment, hasRewrittenSegment } from '../segments.ts';
import { applyRewrites, claimDisjointRanges, type LineRewrite } from '../shared/line-ranges.ts';
import { compressLongLines } from '../shared/long-lines.ts';
import { detectSeverity, isErrorOrWarning } from '../shared/severity.ts';
import { findTimestampEnd } from '../shared/timestamp.ts';
import { encodeTemplateLines, summarizeLineGroups } from '../templates/index.ts';
import type { CompressorContext, Segment, TextSegment } from '../types.ts';
import { collapseRepeatedLines } from './repeated-lines.ts';

const MIN_ECHO_CHARS = 120;

/** A per-line prefix from a task runner or test collector: `[lint:go] `, `web build: `, `tests/a.py::`. */
const LINE_LABEL =
  /^(?:\[[\w:./@ -]{4,40}\] |(?:[\w@][\w:./@-]{1,60} [\w:-]{2,20}: )+|[\w./-]{8,100}\.\w+::(?:\w+::)?|\S{0,60}\/\S{8,100} (?=\S+$))/;
/** The start of a log line, up to the first separator after its time of day. */
const LOG_PREFIX = /^[^"«»]*?\d:\d\d:\d\d[^"«»]*?(?::| -) /;
const MAX_LOG_PREFIX_CHARS = 200;
const MIN_LABEL_CHARS = 6;
const SEVERITY_SAMPLE_CHARS = 500;
const MIN_LABELED_LINES = 4;
const MIN_SAVED_CHARS = 80;

/**
 * Compresses a log or other program output: by summarizing templates if the context allows it, and otherwise
 * losslessly. Returns `undefined` if nothing changes.
 */
export function compressProgramOutput(lines: Lines, context: CompressorContext, isLog: boolean): Segment[] | undefined {
  const claimedLines = new Uint8Array(lines.length);
  const echo = claimDisjointRanges(findCommandEcho(lines, context), claimedLines);
  const options = { claimedLines: claimedLines.slice(), isLog };
  const groups = summarizeLineGroups(lines, context, options);
  if (groups.length > 0 || context.isVerbatim) return collapseRedundantLines(lines, context, groups);
  const repeats = collapseRepeatedLines(lines, claimedLines);
  const encodedLines = claimDisjointRanges(encodeTemplateLines(lines, context, options, claimedLines), claimedLines);
  return createSegments(lines, context, [...echo, ...repeats, ...encodedLines], claimedLines);
}

/**
 * Collapses the command echo, repeated lines and shared labels outside the caller's `omissions`. Returns `undefined`
 * if nothing changes.
 */
export function collapseRedundantLines(
  lines: Lines,
  context: CompressorContext,
  omissions: readonly LineRewrite[] = [],
): Segment[] | undefined {
  const claimedLines = new Uint8Array(lines.length);
  const rewrites = claimDisjointRanges([...omissions, ...findCommandEcho(lines, context)], claimedLines);
  return createSegments(lines, context, [...rewrites, ...collapseRepeatedLines(lines, claimedLines)], claimedLines);
}

/** For output that may contain a file, in which nothing but the echo may change. */
export const collapseCommandEcho = (lines: Lines, context: CompressorContext): Segment[] =>
  applyRewrites(lines, findCommandEcho(lines, context));

/** Applies `rewrites`, and then collapses shared labels and long lines in what remains. */
function createSegments(
  lines: Lines,
  context: CompressorContext,
  rewrites: readonly LineRewrite[],
  claimedLines: Uint8Array,
): Segment[] | undefined {
  const labels = context.isVerbatim ? [] : collapseSharedLabels(lines, claimedLines);
  const segments = applyRewrites(lines, [...rewrites, ...labels]).flatMap((segment) =>
    compressLongLines(segment, context),
  );
  return hasRewrittenSegment(segments) ? segments : undefined;
}

/** Finds the terminal's echo of a long command at the start of the output, ignoring empty lines. */
function findCommandEcho(lines: Lines, { callInfo: { command = '' } }: CompressorContext): LineRewrite[] {
  if (command.length < MIN_ECHO_CHARS) return [];
  let to = 0;
  for (const commandLine of command.split('\n').filter((line) => line.trim() !== '')) {
    while (lines.all[to]?.trim() === '') to++;
    if (lines.all[to++]?.trim() !== commandLine.trim()) return [];
  }
  const note = createNoteSegment('the command, echoed by the terminal', lines.getRange(0, to));
  // The model reads this text in its own tool call.
  return [{ from: 0, to, segments: [{ ...note, syntax: /.+/gs }] }];
}

/** Returns the label of line `from`, or the timestamp and logger prefix that the next few lines share with it. */
function findLabel(lines: Lines, from: number): string | undefined {
  const [line = '', lastLine = ''] = [lines.all[from], lines.all[from + MIN_LABELED_LINES - 1]];
  let length = 0;
  while (length < Math.min(line.length, MAX_LOG_PREFIX_CHARS) && line[length] === lastLine[length]) length++;
  if (length < MIN_LABEL_CHARS) return undefined;
  const logPrefix = LOG_PREFIX.exec(line.slice(0, length))?.[0];
  if (logPrefix && findTimestampEnd(logPrefix)) return logPrefix;
  const label = LINE_LABEL.exec(line)?.[0];
  return label && !findTimestampEnd(label) ? label : undefined;
}

/**
 * Prints the label shared by a run of lines once. Errors and warnings keep theirs, so that they can be quoted in full.
 */
function collapseSharedLabels(lines: Lines, claimedLines: Uint8Array): LineRewrite[] {
  const rewrites: LineRewrite[] = [];
  for (let from = 0, to = 1; from < lines.length; from = to++) {
    const label = claimedLines[from] || claimedLines[from + MIN_LABELED_LINES - 1] ? undefined : findLabel(lines, from);
    if (!label) continue;
    const hasLabel = (line = ''): boolean =>
      line.startsWith(label) && !isErrorOrWarning(detectSeverity(line.slice(0, SEVERITY_SAMPLE_CHARS)));
    if (!hasLabel(lines.all[from])) continue;
    const isLogPrefix = findTimestampEnd(label) !== undefined;
    const hasSameLabel = (line = '') => hasLabel(line) && (isLogPrefix || LINE_LABEL.exec(line)?.[0] === label);
    while (!claimedLines[to] && hasSameLabel(lines.all[to])) to++;
    if (to - from < MIN_LABELED_LINES || (to - from - 1) * label.length < MIN_SAVED_CHARS) continue;
    const unlabeledSegments = lines.all.slice(from, to).map((line, index): TextSegment => {
      const [start, end] = lines.getRange(from + index);
      return { type: 'shown', text: line.slice(label.length), span: [start, end] };
    });
    rewrites.push({
      from,
      to,
      segments: [createNoteSegment(`the next ${to - from} lines each start with "${label}"`), ...unlabeledSegments],
    });
  }
  return rewrites;
}
