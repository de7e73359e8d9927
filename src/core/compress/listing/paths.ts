import type { Lines } from '../../text/lines.ts';
import type { PatternRule } from '../omission.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite, type ParsedLineRun } from '../shared/line-ranges.ts';
import { createDirectoryAliases, getBaseName, getDirectoryPrefix } from '../shared/paths.ts';
import type { CharRange, CompressorContext, Segment } from '../types.ts';
import { type DirectoryGroup, formatGroups, type PathEntry } from './directory-groups.ts';
import { selectOmittedPaths } from './select.ts';

const MAX_LINE_CHARS = 400;
const MIN_RUN_LINES = 4;
const MIN_TOTAL_LINES = 8;
/** The long form of git status, its short form, and --name-status. */
const GIT_STATUS = /^(?:\t(?:(?:modified|deleted|new file|both \w+|typechange): +)?|[ MTADU?!]{2} (?=\S)|[MTADU]\t)/;
/** A `:12` at the end is the count of grep -c. */
const PATH = /^(?:[A-Za-z]:)?(?!\/\/)[^\s:"`<>|*;#+-](?:[^\s:"`<>|*;]| (?![\s-]))*(?::\d+)?$/;
const PATH_WITH_SPACES = /^\S*[/\\].*(?:\.[A-Za-z]\w{0,7}|\/)(?::\d+)?$/;

const MATCH_COUNT_SUFFIX = /:(\d+)$/;
/** Shorter lists need no summary of their highest counts. */
const MIN_COUNTED_FILES = 40;
const TOP_FILE_COUNT = 5;

const NO_MATCH_RULE: PatternRule = { name: 'pattern', patterns: [/.+:0/], description: 'each with a count of 0' };

/**
 * Rewrites one path per line (find, ls, glob, git status, grep -l or -c). The order may be a ranking, so only adjacent
 * paths share a line.
 */
export function rewritePaths(lines: Lines, context: CompressorContext): LineRewrite[] {
  const { actions, programs } = context.callInfo;
  // A bare word counts as a file name only if the call does nothing but list files.
  const allowBareNames = actions.length === 1 && actions[0] === 'list';
  const isGitOutput = programs.some((program) => program.startsWith('git '));
  const runs = findLineRuns(lines, MIN_RUN_LINES, (line) => parsePathEntry(line, allowBareNames, isGitOutput)).filter(
    ({ rows }) => allowBareNames || rows.filter(({ path }) => getDirectoryPrefix(path)).length > rows.length / 2,
  );
  const entries = runs.flatMap((run) => run.rows);
  if (entries.length < MIN_TOTAL_LINES || (context.isVerbatim && !readsOnlySourceCode(context))) return [];

  const { allowedRules } = context;
  const hasMatchCounts =
    entries.length >= MIN_COUNTED_FILES && entries.every(({ path }) => MATCH_COUNT_SUFFIX.test(path));
  const isUnmatched = ({ path }: PathEntry): boolean =>
    hasMatchCounts && allowedRules.includes('pattern') && parseMatchCount(path) === 0;
  const paths = entries.filter((entry) => !isUnmatched(entry)).map(({ path }) => path);
  const canSelect = allowedRules.includes('ranked') && !hasMatchCounts && !entries.some(({ status }) => status);
  const omittedPaths = canSelect ? selectOmittedPaths(paths, context) : new Set<string>();
  const groupedRuns = runs.map((run) => groupAdjacentEntries(run, lines, isUnmatched));
  const formatName = (path: string): string => getBaseName(hasMatchCounts ? path.replace(/:1$/, '') : path);
  const { notes, applyAlias } = createDirectoryAliases(
    groupedRuns
      .flatMap(({ groups }) => groups)
      .filter((group) => group.entries.some(({ path }) => !omittedPaths.has(path)))
      .map(({ directory }) => directory),
  );
  const legend = [
    createNoteSegment(`names grouped by folder${hasMatchCounts ? '; the count is 1 unless stated' : ''}`),
    ...notes,
    ...(hasMatchCounts ? describeHighestCounts(paths) : []),
  ];
  return groupedRuns.map(({ from, to, groups, unmatchedSpans }, index) => {
    const segments = [...(index === 0 ? legend : []), ...formatGroups(groups, omittedPaths, applyAlias, formatName)];
    const count = unmatchedSpans.length;
    if (count > 0)
      segments.push({ type: 'gap', rule: NO_MATCH_RULE, count, unit: 'file', scatteredSpans: unmatchedSpans });
    return { from, to, segments };
  });
}

function groupAdjacentEntries(
  { from, to, rows }: ParsedLineRun<PathEntry>,
  lines: Lines,
  isUnmatched: (entry: PathEntry) => boolean,
): { from: number; to: number; groups: DirectoryGroup[]; unmatchedSpans: CharRange[] } {
  const groups: DirectoryGroup[] = [];
  const unmatchedSpans: CharRange[] = [];
  for (const [index, row] of rows.entries()) {
    const entry = { ...row, span: lines.getRange(from + index) };
    const directory = getDirectoryPrefix(row.path);
    const lastGroup = groups.at(-1);
    if (isUnmatched(row)) unmatchedSpans.push(entry.span);
    else if (lastGroup?.status === row.status && lastGroup.directory === directory) lastGroup.entries.push(entry);
    else groups.push({ status: row.status, directory, entries: [entry] });
  }
  return { from, to, groups, unmatchedSpans };
}

function parsePathEntry(line: string, allowBareNames: boolean, isGitOutput: boolean): PathEntry | undefined {
  if (line.length > MAX_LINE_CHARS) return undefined;
  const status = (isGitOutput && GIT_STATUS.exec(line)?.[0]) || '';
  const path = line.slice(status.length);
  if (status === '   ' || !PATH.test(path) || path.includes('…')) return undefined;
  const isPath = path.includes(' ')
    ? PATH_WITH_SPACES.test(path)
    : allowBareNames || /^[^(){}=,']*[/\\.]|[/\\].*\.\w+$/.test(path);
  return isPath ? { status: status.replace(/: +$/, ': '), path } : undefined;
}

/** Ignore files, manifests and documents can contain one path per line. Source code does not. */
const readsOnlySourceCode = ({ callInfo }: CompressorContext): boolean =>
  callInfo.files.every((file) => /\.(c|cc|cpp|cs|go|h|java|[cm]?[jt]sx?|json|kt|php|py|rb|rs|swift)$/.test(file));

/** `grep -c` is usually run to find the highest counts. */
function describeHighestCounts(paths: string[]): Segment[] {
  const rankedPaths = paths.toSorted((a, b) => parseMatchCount(b) - parseMatchCount(a));
  // A path that ties with an unlisted one would seem to rank above it.
  const cutoffCount = parseMatchCount(rankedPaths[TOP_FILE_COUNT]);
  const topPaths = rankedPaths.slice(0, TOP_FILE_COUNT).filter((path) => parseMatchCount(path) > cutoffCount);
  return topPaths.length > 0 ? [createNoteSegment(`highest: ${topPaths.join(' ')}`)] : [];
}

const parseMatchCount = (path = ''): number => Number(MATCH_COUNT_SUFFIX.exec(path)?.[1]);
