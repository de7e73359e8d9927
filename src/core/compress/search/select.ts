import { estimateTokens } from '../../tokens/estimate.ts';
import { classifyFile } from '../../tool-call/file-class.ts';
import { appendToGroup } from '../../util/collections.ts';
import type { CompressorContext } from '../types.ts';
import { type FileMatches, isConsecutiveRow } from './group-by-file.ts';
import { inferSearchIntent } from './intent.ts';
import { computeExcerptRange, type MatchFinder } from './match-range.ts';
import type { SearchMatchLine } from './parse-rows.ts';
import { type MatchBlock, rankMatchBlocks, splitMatchBlocks } from './rank.ts';

/** The parts of a search result to show. */
export interface SearchSelection {
  /** Much longer lines are truncated around the match. */
  maxLineChars: number;
  /** For a large result set, the kept rows with their reasons. If absent, all rows are kept. */
  keptRows?: Map<SearchMatchLine, string>;
  /** Whether the location of every omitted match must be stated, and not only a count for each file. */
  keepsLocations?: boolean;
  /** Identifiers that occur only in omitted rows, each under the file where it ranks highest. */
  identifiers?: Map<FileMatches, string[]>;
}

const MAX_LINE_CHARS = 500;
const MAX_RANKED_LINE_CHARS = 160;
/** If every match is needed, only minified lines are truncated. */
const MAX_EXHAUSTIVE_LINE_CHARS = 2000;
/** If the intent is unknown, a smaller result set is sent in full. */
const MIN_UNKNOWN_INTENT_TOKENS = 6000;
const MAX_CONSECUTIVE_RATIO = 0.7;
const ROW_PREFIX_TOKENS = 3;
/** Multiples of the token budget: the size at which ranking starts, and the amounts for matches and identifiers. */
const RANKING_BUDGET_FACTOR = 1.1;
const MATCH_BUDGET_RATIO = 0.55;
const IDENTIFIER_BUDGET_RATIO = 0.45;
/** A search with context lines gets a larger budget, because the agent intends to read them. */
const CONTEXT_BUDGET_FACTOR = 4.5;
/** A search for one term usually needs every occurrence. A search for several terms is exploratory. */
const SINGLE_TERM_BUDGET_FACTOR = 2;

const WORD = /\b[A-Za-z_]\w{5,59}\b/g;
/** A camelCase or snake_case identifier, which the model could not guess. */
const COMPOUND_IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
const ESCAPE_SEQUENCE = /\\[nrt]/g;
const RANDOM_ID = /\d[A-Za-z]+\d/;

/** Selects the rows to show and their maximum length. Rows are omitted only from a large set, and never if all are needed. */
export function selectSearchMatches(
  files: FileMatches[],
  context: CompressorContext,
  findMatch: MatchFinder | undefined,
): SearchSelection {
  if (!context.allowedRules.includes('ranked') || isFullFileRead(files))
    return { maxLineChars: Number.POSITIVE_INFINITY };
  const intent = inferSearchIntent(context.query, context.callInfo.pattern);
  if (intent === 'exhaustive') return { maxLineChars: MAX_EXHAUSTIVE_LINE_CHARS };
  const blocks = files.flatMap(splitMatchBlocks);
  const tokenBudget = context.tokenBudget * getBudgetFactor(blocks, context);
  const estimateBlockTokens = ({ rows }: MatchBlock, maxLineChars: number): number =>
    rows.reduce(
      (sum, { text }) =>
        sum + ROW_PREFIX_TOKENS + estimateTokens(text.slice(...computeExcerptRange(text, maxLineChars, findMatch))),
      0,
    );
  const minTokens = Math.max(tokenBudget * RANKING_BUDGET_FACTOR, intent === 'unknown' ? MIN_UNKNOWN_INTENT_TOKENS : 0);
  let totalTokens = 0;
  const exceedsBudget = blocks.some((block) => {
    totalTokens += estimateBlockTokens(block, MAX_LINE_CHARS);
    return totalTokens > minTokens;
  });
  if (!exceedsBudget) return { maxLineChars: MAX_LINE_CHARS };

  const logFiles = new Set(files.filter(({ path }) => isLogFile(path, context)));
  const isRequired = ({ file, rows }: MatchBlock): boolean =>
    logFiles.has(file) || (context.callInfo.actions.length > 1 && !rows.some(({ text }) => findMatch?.(text)));
  const keptRows = new Map<SearchMatchLine, string>();
  const rankedBlocks = rankMatchBlocks(blocks, context.query, findMatch);
  let remainingTokens = tokenBudget * MATCH_BUDGET_RATIO;
  for (const block of rankedBlocks) {
    if (!isRequired(block)) {
      if (remainingTokens <= 0 || block.score === 0) continue;
      remainingTokens -= estimateBlockTokens(block, MAX_RANKED_LINE_CHARS);
    }
    for (const row of block.rows) keptRows.set(row, block.reason);
  }
  const maxLineChars = logFiles.size > 0 ? MAX_LINE_CHARS : MAX_RANKED_LINE_CHARS;
  const shownLines = [...keptRows.keys()].map(({ text }) =>
    text.slice(...computeExcerptRange(text, maxLineChars, findMatch)),
  );
  const omittedBlocks = rankedBlocks.filter(({ rows }) => !rows.some((row) => keptRows.has(row)));
  return {
    maxLineChars,
    keptRows,
    keepsLocations: intent === 'unknown',
    identifiers: selectOmittedIdentifiers(shownLines, omittedBlocks, tokenBudget * IDENTIFIER_BUDGET_RATIO),
  };
}

function getBudgetFactor(blocks: MatchBlock[], { callInfo }: CompressorContext): number {
  if (blocks.some(({ rows }) => rows.length > 1)) return CONTEXT_BUDGET_FACTOR;
  return callInfo.pattern?.includes('|') ? 1 : SINGLE_TERM_BUDGET_FACTOR;
}

/** `grep -n '' file` and `grep -nv '^#' file` read a file rather than search it. */
function isFullFileRead(files: FileMatches[]): boolean {
  const matches = files.flatMap(({ rows }) => rows.filter((row) => row.isMatch && row.number));
  return (
    matches.filter((row, index) => isConsecutiveRow(row, matches[index - 1])).length >
    matches.length * MAX_CONSECUTIVE_RATIO
  );
}

/** Any match in a log may be the relevant failure, which ranking by identifiers cannot detect. */
const isLogFile = (path: string, { callInfo }: CompressorContext): boolean =>
  (path ? [path] : (callInfo.command?.split(/[\s'"]+/) ?? [])).some((word) => classifyFile(word) === 'log');

/**
 * Selects identifiers of `blocks` that are absent from `shownLines`, up to `tokenBudget`, grouped by file. An
 * identifier costs a fifth of its line and is most of what the agent needs: what to read or search for next.
 */
function selectOmittedIdentifiers(
  shownLines: string[],
  blocks: MatchBlock[],
  tokenBudget: number,
): Map<FileMatches, string[]> {
  const visibleWords = new Set(shownLines.join('\n').match(WORD));
  const omittedIdentifiers = new Map<string, { file: FileMatches; weight: number }>();
  for (const { file, matchText, score } of blocks) {
    for (const word of matchText.replace(ESCAPE_SEQUENCE, ' ').match(WORD) ?? []) {
      if (!COMPOUND_IDENTIFIER.test(word) || visibleWords.has(word)) continue;
      const existing = omittedIdentifiers.get(word);
      if (existing) existing.weight += score;
      else if (!RANDOM_ID.test(word)) omittedIdentifiers.set(word, { file, weight: score });
    }
  }
  const candidates = [...omittedIdentifiers].map(([name, { file, weight }]) => {
    const tokenCount = estimateTokens(name);
    return { name, file, tokenCount, weightPerToken: weight / tokenCount };
  });
  const identifiers = new Map<FileMatches, string[]>();
  let remainingTokens = tokenBudget;
  for (const { name, file, tokenCount } of candidates.sort((a, b) => b.weightPerToken - a.weightPerToken)) {
    remainingTokens -= tokenCount;
    if (remainingTokens < 0) break;
    appendToGroup(identifiers, file, name);
  }
  return identifiers;
}
