import { Lines } from '../../text/lines.ts';
import { hasOmittedSegment } from '../segments.ts';
import { applyRewrites, computeLineCoverage, type LineRewrite } from '../shared/line-ranges.ts';
import type { Compressor, CompressorContext } from '../types.ts';
import { formatSearchRow, type SearchFormatState } from './format-rows.ts';
import { type FileMatches, groupMatchesByFile } from './group-by-file.ts';
import { formatSearchResults } from './layout.ts';
import { createMatchFinder, type MatchFinder } from './match-range.ts';
import { selectSearchMatches } from './select.ts';

const MATCH_LINE_PREFIX = /^(\S{1,500}:\d+:|\d+:|L\d+: | {2}Line \d+: )/m;
const MIN_TRUNCATED_MATCH_CHARS = 1000;
const PREFIX_SAMPLE_CHARS = 2000;
const DETECTION_SAMPLE_CHARS = 20_000;
const MIN_DETECTED_COVERAGE = 0.8;
const MAX_AMBIGUOUS_RATIO = 0.3;
/** Compilers, linters and test runners also print `path:line:`, followed by a column number or a message. */
const DIAGNOSTIC = /^(\d+:| \S|error|warning)/i;

/** Compresses search output: prints each path once, and selects the highest-ranked matches of a large result set. */
export const compressSearch: Compressor = (payload, context) => {
  const { actions, pattern } = context.callInfo;
  const isSearchCommand = actions.includes('search');
  if (!isSearchCommand && (context.isVerbatim || !startsLikeSearch(payload))) return undefined;
  const lines = new Lines(payload);
  const findMatch = createMatchFinder(pattern);
  const candidateFiles = groupMatchesByFile(lines, !context.isVerbatim);
  if (!isSearchCommand && !isSearchOutput(candidateFiles, lines)) return undefined;
  const files = candidateFiles.filter((file) => isFromSearch(file, context, findMatch));
  if (files.length === 0) return undefined;

  const state = { lines, findMatch, ...selectSearchMatches(files, context, findMatch) };
  const truncatedMatches = isSearchCommand && actions.length === 1 ? findTruncatedMatches(files, state) : [];
  const segments = applyRewrites(lines, [...formatSearchResults(files, state), ...truncatedMatches]);
  const benefitsFromGrouping = files.some(({ path, rows }) => path && rows.length > 1) || files.length > 2;
  return benefitsFromGrouping || hasOmittedSegment(segments) ? { kind: 'search', segments } : undefined;
};

/**
 * Checks only the start of `payload`, so that logs, whose times resemble matches, are declined without a full parse.
 */
const startsLikeSearch = (payload: string): boolean =>
  MATCH_LINE_PREFIX.test(payload.slice(0, PREFIX_SAMPLE_CHARS)) &&
  groupMatchesByFile(new Lines(payload.slice(0, DETECTION_SAMPLE_CHARS)), true).some(({ path }) => path);

/** An agent that truncates the middle of the output can leave the end of a minified match without its path. */
function findTruncatedMatches(files: FileMatches[], state: SearchFormatState): LineRewrite[] {
  return files.flatMap(({ to: lineIndex }, index) => {
    const text = state.lines.all[lineIndex] ?? '';
    if (files[index + 1]?.from === lineIndex || text.length < MIN_TRUNCATED_MATCH_CHARS) return [];
    return {
      from: lineIndex,
      to: lineIndex + 1,
      segments: formatSearchRow({ lineIndex, path: '', number: '', isMatch: true, text }, '', state),
    };
  });
}

/** If the call is not a search, nearly every line must be a row with a path. */
function isSearchOutput(files: FileMatches[], lines: Lines): boolean {
  const filesWithPaths = files.filter((file) => file.path);
  const rows = filesWithPaths.flatMap((file) => file.rows);
  const ambiguousRows = rows.filter(({ number, text }) => !number || DIAGNOSTIC.test(text));
  return (
    computeLineCoverage(filesWithPaths, lines) >= MIN_DETECTED_COVERAGE &&
    ambiguousRows.length < rows.length * MAX_AMBIGUOUS_RATIO
  );
}

/** In the output of a compound command, a file's rows belong to the search only if they contain its pattern. */
function isFromSearch(
  { path, rows }: FileMatches,
  { callInfo }: CompressorContext,
  findMatch: MatchFinder | undefined,
): boolean {
  if (callInfo.actions.length > 1 && callInfo.actions.includes('search')) {
    return rows.some((row) => row.isMatch && (findMatch ? findMatch(row.text) : row.path && row.number));
  }
  // An isolated `12:` is more likely a time, and `2027-` a date.
  return path !== '' || (rows.length > 2 && rows.some((row) => row.isMatch));
}
