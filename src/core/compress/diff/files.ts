import type { Lines } from '../../text/lines.ts';
import { classifyFile } from '../../tool-call/file-class.ts';
import { createNoteSegment, createOmittedSegment, createTextSegment } from '../segments.ts';
import type { CharRange, Segment } from '../types.ts';
import { summarizeLockFileDiff } from './lock-file.ts';
import type { FileDiff } from './parse.ts';

const LOCK_FILE = /(lock|shrinkwrap)[^/]*$|go\.sum$/;
const GENERATED_NAME = /\.pb\.(go|cc|h)$|_pb2(_grpc)?\.pyi?$|[._]generated\.\w+$|\.g\.dart$/;
const GENERATED_HEADER = /^[+ ]\W*(Code generated .* DO NOT EDIT|@generated\b)/;
const GENERATED_HEADER_SCAN_LINES = 8;
/** A smaller diff of a generated file costs no more than its summary. */
const MIN_SUMMARIZED_CHARS = 1200;
const HEADER_SYNTAX = /^diff --git .*|^(?:--- a|\+\+\+ b)\//gm;

/** The blob IDs of a regular file. Other modes mark an executable, a link or a submodule. */
export const INDEX_LINE = /^index [\w.-]+\.\.[\w.-]+(?: 100644)?\r?$/;

/**
 * Formats the header of `file`. Git's has the path four times; if all four are equal, it is printed once.
 * If `omittedSpans` is given, the `index` line is omitted and added to it.
 */
export function formatFileHeader({ from, header, path }: FileDiff, lines: Lines, omittedSpans?: CharRange[]): Segment {
  if (header[0]?.trimEnd() !== `diff --git a/${path} b/${path}`)
    return createTextSegment(lines, from, from + header.length, 'file');
  const keptLines = [`diff ${path}`];
  const scatteredSpans: CharRange[] = [];
  for (const [offset, line] of header.entries()) {
    const isOmitted = omittedSpans !== undefined && INDEX_LINE.test(line);
    (isOmitted ? omittedSpans : scatteredSpans).push(lines.getRange(from + offset));
    if (offset > 0 && !isOmitted && ![`--- a/${path}`, `+++ b/${path}`].includes(line.trimEnd())) keptLines.push(line);
  }
  return { type: 'shown', text: keptLines.join('\n'), scatteredSpans, syntax: HEADER_SYNTAX, reason: 'file' };
}

/**
 * Summarizes the hunks of a lock file, or omits those of another generated file that `command` does not name.
 * Returns `undefined` for any other file.
 */
export function summarizeGeneratedFile(file: FileDiff, lines: Lines, command = ''): Segment[] | undefined {
  const { path, hunks, to } = file;
  const from = hunks[0]?.from ?? to;
  if (!isGeneratedFile(file) || lines.slice(from, to).length < MIN_SUMMARIZED_CHARS) return undefined;
  if (LOCK_FILE.test(path)) return summarizeLockFileDiff(hunks, lines);
  if (command.includes(path)) return undefined;
  const countLines = (sign: string): number =>
    hunks.flatMap((hunk) => hunk.body).filter((line) => line[0] === sign).length;
  return [
    createNoteSegment(`generated file, +${countLines('+')} -${countLines('-')}`),
    createOmittedSegment(lines, from, to, { name: 'ranked' }),
  ];
}

function isGeneratedFile({ path, hunks: [firstHunk] }: FileDiff): boolean {
  if (classifyFile(path) === 'generated' || GENERATED_NAME.test(path)) return true;
  return (
    firstHunk?.newStart === 1 &&
    firstHunk.body.slice(0, GENERATED_HEADER_SCAN_LINES).some((line) => GENERATED_HEADER.test(line))
  );
}
