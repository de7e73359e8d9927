import { Lines } from '../../text/lines.ts';
import { rewritePaths } from '../listing/paths.ts';
import { rewriteSizes } from '../listing/sizes.ts';
import { applyRewrites, claimDisjointRanges, type LineRewrite } from '../shared/line-ranges.ts';
import type { Compressor, CompressorContext } from '../types.ts';
import { rewriteBlame } from './blame.ts';
import { formatCommits, parseCommits } from './commits.ts';
import { selectCommits } from './large-history.ts';
import { rewriteRefs } from './refs.ts';

const STARTS_WITH_COMMIT = /^\s{0,10}commit [\da-f]{7,64}\b/;

/** Compresses git's history and lists of refs. A format that it does not parse stays unchanged. */
export const compressGit: Compressor = (payload, context) => {
  const { actions } = context.callInfo;
  if (context.isVerbatim || !(actions.includes('history') || STARTS_WITH_COMMIT.test(payload))) return undefined;
  const lines = new Lines(payload);
  const commits = parseCommits(lines);
  // In the output of several commands, only a commit's header is certain to be git's.
  const isOnlyHistory = actions.length === 1 && (actions[0] === 'history' || commits.length > 0);
  const candidates = [...(isOnlyHistory ? selectCommits(lines, commits, context) : []), ...rewriteRefs(lines, context)];
  const claimedLines = new Uint8Array(lines.length);
  const rewrites = claimDisjointRanges(candidates, claimedLines);
  const commitRewrites = formatCommits(claimDisjointRanges(commits, claimedLines), lines);
  const fileRewrites = isOnlyHistory ? claimDisjointRanges(rewriteFileLists(lines, context), claimedLines) : [];
  return createGitContent(lines, [...rewrites, ...commitRewrites, ...fileRewrites]);
};

/** Compresses `git blame`. It changes no source text, so it is safe for a file that the agent may edit. */
export const compressBlame: Compressor = (payload) => {
  const lines = new Lines(payload);
  return createGitContent(lines, rewriteBlame(lines));
};

/** Rewrites the lists of `--stat` and `--name-status` losslessly. Lines of a hunk can resemble them. */
function rewriteFileLists(lines: Lines, context: CompressorContext): LineRewrite[] {
  if (lines.text.includes('\n@@')) return [];
  return [...rewriteSizes(lines, context), ...rewritePaths(lines, { ...context, allowedRules: [] })];
}

const createGitContent = (lines: Lines, rewrites: LineRewrite[]): ReturnType<Compressor> =>
  rewrites.length > 0 ? { kind: 'git', segments: applyRewrites(lines, rewrites) } : undefined;
