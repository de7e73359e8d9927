import { estimateTokens } from '../../tokens/estimate.ts';
import { countByFrequency, incrementCount } from '../../util/collections.ts';
import { getBaseName, getDirectoryPrefix } from '../shared/paths.ts';
import { HIGH_RELEVANCE_THRESHOLD, scoreRelevance } from '../shared/relevance.ts';
import type { CompressorContext } from '../types.ts';

/** A listing is very large above this multiple of the token budget. Names cost little, and any may be needed. */
const BUDGET_FACTOR = 4;
const MIN_NAMES_PER_DIRECTORY = 3;
const MAX_DIRECTORY_COUNT = 400;
const MAX_RELEVANT_PATHS = 60;
/** A sorted list is read for its ends. */
const BOUNDARY_PATH_COUNT = 10;
const MIN_VENDOR_NAMES = 100;
const VENDOR_DIRECTORY = /(?:^|[/\\])(?:node_modules|\.git|\.?venv|__pycache__|\.tox|\.next|\.gradle)[/\\]/;
/** A hash, or else a number. */
const VARIABLE_PART = /[a-z\d]{16,}|\d+/gi;

/** Returns the members of `paths` that a very large listing omits. The largest directories lose names first. */
export function selectOmittedPaths(paths: readonly string[], context: CompressorContext): Set<string> {
  const tokenBudget = context.tokenBudget * BUDGET_FACTOR;
  const omittedPaths = findVendorPaths(paths, context);
  const ownPaths = paths.filter((path) => !omittedPaths.has(path));
  const tokenCount = estimateListingTokens(ownPaths);
  if (tokenCount <= tokenBudget) return omittedPaths;

  const directories = [...Map.groupBy(ownPaths, getDirectoryPrefix)]
    .map(([directory, members]) => ({ depth: directory.split(/[/\\]/).length, members }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ members }) => members);
  const quota = computeNameQuota(
    directories.slice(0, MAX_DIRECTORY_COUNT),
    (ownPaths.length * tokenBudget) / tokenCount,
  );
  for (const [index, members] of directories.entries()) {
    for (const path of sortByNovelty(members).slice(index < MAX_DIRECTORY_COUNT ? quota : 0)) omittedPaths.add(path);
  }
  const relevance = scoreRelevance(ownPaths, context.query);
  const relevantPaths = ownPaths.filter((_, index) => (relevance[index] ?? 0) >= HIGH_RELEVANCE_THRESHOLD);
  return omittedPaths.difference(
    new Set([
      ...relevantPaths.slice(0, MAX_RELEVANT_PATHS),
      ...ownPaths.slice(0, BOUNDARY_PATH_COUNT),
      ...ownPaths.slice(-BOUNDARY_PATH_COUNT),
    ]),
  );
}

/** Estimates the size of the lossless form, in which adjacent paths share their directory. */
function estimateListingTokens(paths: readonly string[]): number {
  const isInPreviousDirectory = (path: string, index: number): boolean =>
    getDirectoryPrefix(path) === getDirectoryPrefix(paths[index - 1] ?? '');
  return estimateTokens(
    paths.map((path, index) => (isInPreviousDirectory(path, index) ? getBaseName(path) : path)).join(' '),
  );
}

/** Finds the paths in large dependency and tool directories that neither the command nor `query` names. */
function findVendorPaths(paths: readonly string[], { callInfo, query }: CompressorContext): Set<string> {
  const pathsByRoot = Map.groupBy(paths, (path) => {
    const match = VENDOR_DIRECTORY.exec(path);
    return match ? path.slice(0, match.index + match[0].length) : '';
  });
  // If the listing contains almost nothing else, that directory was its target.
  if ((pathsByRoot.get('')?.length ?? 0) < MIN_NAMES_PER_DIRECTORY) return new Set();
  const requestText = `${callInfo.command} ${query}`;
  return new Set(
    [...pathsByRoot].flatMap(([root, members]) =>
      root && members.length >= MIN_VENDOR_NAMES && !requestText.includes(getBaseName(root).slice(0, -1))
        ? members
        : [],
    ),
  );
}

/** Returns the number of names per directory at which all `directories` together have `nameBudget` names. */
function computeNameQuota(directories: string[][], nameBudget: number): number {
  let remainingNames = nameBudget;
  const sizes = directories.map(({ length }) => length).sort((a, b) => a - b);
  for (const [index, size] of sizes.entries()) {
    const quota = remainingNames / (sizes.length - index);
    if (size > quota) return Math.max(MIN_NAMES_PER_DIRECTORY, Math.floor(quota));
    remainingNames -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** Orders one name of each series such as `row#.csv` before any second name, and rare extensions first. */
function sortByNovelty(paths: readonly string[]): string[] {
  const getExtension = (path: string): string => /\.\w{1,10}$/.exec(path)?.[0] ?? '';
  const extensionCounts = new Map(countByFrequency(paths.map(getExtension)));
  const seriesCounts = new Map<string, number>();
  return paths
    .map((path) => ({
      path,
      seriesRank: incrementCount(seriesCounts, getBaseName(path).replace(VARIABLE_PART, '#')),
      extensionCount: extensionCounts.get(getExtension(path)) ?? 0,
    }))
    .sort((a, b) => a.seriesRank - b.seriesRank || a.extensionCount - b.extensionCount)
    .map(({ path }) => path);
}
