import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { type LineRange, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import { HIGH_RELEVANCE_THRESHOLD, scoreRelevance } from '../shared/relevance.ts';
import type { CompressorContext } from '../types.ts';
import type { Commit } from './commits.ts';

/** A history is very large above this multiple of the token budget, and then keeps half of that. */
const BUDGET_FACTOR = 8;
const TRAILING_COMMIT_COUNT = 5;
const MAX_RELEVANT_COMMITS = 40;
const LOG_PROGRAM = /^git (log|reflog|whatchanged)$/;
/** A count, a range or a filter: the command asked for exactly these commits. */
const SELECTING_OPTION = /\s(-n ?\d|-\d|-[SGL]|--(max-count|since|after|grep|author)\b)|\.\./;
const HASH = /\b[\da-f]{7,64}\b/;
/** A line of `--stat`, `--numstat` or `--name-status`. */
const FILE_LINE = /^(\s*$| \S.* \| | \d+ files? changed|[\d-]+\t|[A-Z]\d*\t)/;
/** Minimum fraction of lines with a hash in a format with one line per commit. */
const MIN_HASH_LINE_RATIO = 0.9;

/** Omits whole commits from the middle of a very large history that the command did not limit. */
export function selectCommits(lines: Lines, commits: readonly Commit[], context: CompressorContext): LineRewrite[] {
  const { allowedRules, callInfo, query, tokenBudget } = context;
  if (!allowedRules.includes('ranked') || SELECTING_OPTION.test(callInfo.command ?? '')) return [];
  if (!callInfo.programs.every((program) => LOG_PROGRAM.test(program))) return [];
  if (estimateTokens(lines.text) <= tokenBudget * BUDGET_FACTOR) return [];

  const units = commits.length > 0 ? attachFileLines(lines, commits) : findOneLineCommits(lines);
  const texts = units.map(({ from, to }) => lines.slice(from, to));
  const relevance = scoreRelevance(texts, query);
  let remainingTokens = (tokenBudget * BUDGET_FACTOR) / 2;
  let relevantCount = 0;
  const isKept = texts.map((text, index) => {
    if (remainingTokens > 0) remainingTokens -= estimateTokens(text);
    if (remainingTokens > 0 || index === 0 || index >= texts.length - TRAILING_COMMIT_COUNT) return true;
    return (relevance[index] ?? 0) >= HIGH_RELEVANCE_THRESHOLD && ++relevantCount <= MAX_RELEVANT_COMMITS;
  });

  // A line between two commits, such as an error, ends the run.
  let runId = 0;
  const runs = splitRangeByKey({ from: 0, to: units.length }, (index) => {
    if (units[index - 1]?.to !== units[index]?.from) runId++;
    return isKept[index] ? undefined : runId;
  });
  return runs.flatMap((run): LineRewrite | [] => {
    if (run.key === undefined) return [];
    const omittedUnits = units.slice(run.from, run.to);
    const scatteredSpans = omittedUnits.map(({ from, to }) => lines.getRange(from, to));
    return {
      from: omittedUnits[0]?.from ?? 0,
      to: omittedUnits.at(-1)?.to ?? 0,
      segments: [{ type: 'gap', rule: { name: 'ranked' }, count: omittedUnits.length, unit: 'commit', scatteredSpans }],
    };
  });
}

/** Extends each commit to the next. One that is followed by other text than its files cannot be omitted. */
function attachFileLines(lines: Lines, commits: readonly Commit[]): LineRange[] {
  return commits.flatMap(({ from, to: messageEnd }, index) => {
    const to = commits[index + 1]?.from ?? lines.length;
    return lines.all.slice(messageEnd, to).every((line) => FILE_LINE.test(line)) ? { from, to } : [];
  });
}

/** Returns each line with a hash, unless lines without one follow it, which may belong to that commit. */
function findOneLineCommits(lines: Lines): LineRange[] {
  const hasHash = lines.all.map((line) => HASH.test(line));
  if (hasHash.filter(Boolean).length < lines.length * MIN_HASH_LINE_RATIO) return [];
  return hasHash.flatMap((isCommit, from) => (isCommit && hasHash[from + 1] !== false ? { from, to: from + 1 } : []));
}
