import { Lines } from '../../text/lines.ts';
import { createNoteSegment } from '../segments.ts';
import { applyRewrites, findLineRuns, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import { createDirectoryAliases, getDirectoryPrefix } from '../shared/paths.ts';
import type { Compressor, CompressorContext } from '../types.ts';

/** A path with the columns before and after it. */
interface SizeEntry {
  before: string;
  directory: string;
  name: string;
  after: string;
}

const ROW_PATTERNS = [
  // find -ls
  /^ *(?<before>\d+ +\d+ [-dl][-rwxsStT]{9}\S? (?: *\S+ ){7})(?<path>\S.*)$/,
  // du and wc
  /^ *(?<before>(?:\d[\d.,]*[BKMGT]?[ \t]+){1,3})(?<path>\S.*)$/,
  // git diff --stat
  /^ (?<path>\S(?:[^|]*[^|\s])?)(?<after> +\| +(?:\d+ ?[+-]*|Bin\b.*))$/,
];
const MAX_LINE_CHARS = 400;
const MIN_LINE_COUNT = 12;
/** This many other lines cannot contain a second listing, whose `$A` alias would mean another directory. */
const MAX_OTHER_LINES = 7;

/** Rewrites lists of paths with sizes. The order may be a ranking, so only adjacent paths share a directory heading. */
export function rewriteSizes(lines: Lines, { isVerbatim, callInfo }: CompressorContext): LineRewrite[] {
  if (isVerbatim) return [];
  return findLineRuns(lines, MIN_LINE_COUNT, parseSizeEntry)
    .filter(({ rows }) => rows.filter(({ directory }) => directory).length > rows.length / 2)
    .map(({ from, to, rows }) => {
      const groups = splitRangeByKey({ from: 0, to: rows.length }, (index) => rows[index]?.directory ?? '');
      const isOnlyListing = callInfo.actions.length === 1 && lines.length - rows.length <= MAX_OTHER_LINES;
      const { notes, applyAlias } = createDirectoryAliases(isOnlyListing ? groups.map(({ key }) => key) : []);
      const text = groups
        .flatMap((group) => formatGroup(applyAlias(group.key), rows.slice(group.from, group.to)))
        .join('\n');
      const legend = createNoteSegment('padding removed; indented names are in the folder above them');
      return {
        from,
        to,
        segments: [legend, ...notes, { type: 'shown', text, span: lines.getRange(from, to), reason: 'name' }],
      };
    });
}

/**
 * Compresses `git diff --stat`. Declines output with hunks, whose lines are file content even if they resemble a list.
 */
export const compressDiffStat: Compressor = (payload, context) => {
  if (payload.includes('\n@@')) return undefined;
  const lines = new Lines(payload);
  const rewrites = rewriteSizes(lines, context);
  return rewrites.length > 0 ? { kind: 'listing', segments: applyRewrites(lines, rewrites) } : undefined;
};

function formatGroup(directory: string, entries: SizeEntry[]): string[] {
  if (directory && entries.length > 1)
    return [directory, ...entries.map(({ before, name, after }) => ` ${before}${name}${after}`)];
  return entries.map(({ before, name, after }) => before + directory + name + after);
}

function parseSizeEntry(line: string): SizeEntry | undefined {
  const groups =
    line.length <= MAX_LINE_CHARS ? ROW_PATTERNS.find((pattern) => pattern.test(line))?.exec(line)?.groups : undefined;
  if (!groups) return undefined;
  const { before = '', path = '', after = '' } = groups;
  // A path with whitespace may be a rename, a link or not a path.
  const directory = /\s/.test(path) ? '' : getDirectoryPrefix(path);
  return {
    before: collapseWhitespace(before),
    directory,
    name: path.slice(directory.length),
    after: collapseWhitespace(after),
  };
}

const collapseWhitespace = (columns: string): string => columns.replace(/\s+/g, ' ');
