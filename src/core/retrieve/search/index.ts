import type { Lines } from '../../text/lines.ts';
import { loadTokenCounter, type TokenCounter } from '../../tokens/count.ts';
import { formatPlainCount } from '../../util/format.ts';
import { extractHtmlPassages } from './html.ts';
import { extractJsonPassages } from './json.ts';
import { extractLinePassages, rankPassages, type SearchPassage } from './passages.ts';

/** With its heading and footer, a page stays well under 2,000 tokens. */
const MAX_PAGE_TOKENS = 1600;
const MAX_PAGE_COUNT = 20;
/** The number of context passages on each side of a match, by rank. Lower-ranked matches get none. */
const CONTEXT_RADIUS_BY_RANK = [3, 3, 2, 1, 1];
const MAX_CONTEXT_TOKENS = 250;

/**
 * Returns pages of the passages in lines [`from`, `to`) that match `query`. The first page has the best matches, and
 * each page is in source order.
 */
export async function searchOriginal(lines: Lines, query: string, from: number, to: number): Promise<string[]> {
  const jsonPassages = extractJsonPassages(lines);
  const allPassages = jsonPassages ?? (await extractHtmlPassages(lines, query)) ?? extractLinePassages(lines.all);
  const passages = allPassages.filter(({ line }) => line >= from && line < to);
  const matches = rankPassages(passages, query);
  if (matches.length === 0) return ['0 matches. Try other words, or leave out the query to read everything.'];

  const matchSet = new Set(matches);
  return packPages(passages, matches, !jsonPassages, await loadTokenCounter()).map((page) => {
    const shownIndexes = [...page].sort((a, b) => a - b);
    const matchCount = shownIndexes.filter((index) => matchSet.has(index)).length;
    const heading =
      matchCount < matches.length
        ? `${matchCount} of ${matches.length} matches`
        : formatPlainCount(matchCount, 'match');
    const body = shownIndexes.map((index) => formatPassage(passages[index] as SearchPassage));
    return [`${heading}, by line number:`, ...body].join('\n');
  });
}

const formatPassage = ({ line, path, text }: SearchPassage): string => `${line + 1}${path ? ` ${path}` : ''}: ${text}`;

/** Assigns `matches` and their context to pages in rank order. */
function packPages(
  passages: readonly SearchPassage[],
  matches: readonly number[],
  includeContext: boolean,
  countTokens: TokenCounter,
): Set<number>[] {
  const countPassageTokens = (index: number) => countTokens(formatPassage(passages[index] as SearchPassage)) + 1;
  const pages: Set<number>[] = [];
  const assignedIndexes = new Set<number>();
  let remainingTokens = 0;
  const assignToPage = (index: number) => {
    remainingTokens -= countPassageTokens(index);
    assignedIndexes.add(index);
    pages.at(-1)?.add(index);
  };
  for (const [rank, match] of matches.entries()) {
    if (!assignedIndexes.has(match) && countPassageTokens(match) > remainingTokens) {
      if (pages.length === MAX_PAGE_COUNT) break;
      pages.push(new Set());
      remainingTokens = MAX_PAGE_TOKENS;
    }
    if (!assignedIndexes.has(match)) assignToPage(match);
    const minRemainingTokens = Math.max(0, remainingTokens - MAX_CONTEXT_TOKENS);
    for (const index of includeContext ? getContextIndexes(passages, match, rank) : []) {
      if (
        !assignedIndexes.has(index) &&
        passages[index]?.text &&
        remainingTokens - countPassageTokens(index) >= minRemainingTokens
      )
        assignToPage(index);
    }
  }
  return pages;
}

/**
 * Returns the context of `match`, nearest first. The best match also gets the first line if it has no digits, because
 * that is probably a column header.
 */
function getContextIndexes(passages: readonly SearchPassage[], match: number, rank: number): number[] {
  const distances = Array.from({ length: CONTEXT_RADIUS_BY_RANK[rank] ?? 0 }, (_, step) => step + 1);
  const header = rank === 0 && !/\d/.test(passages[0]?.text ?? '') ? [0] : [];
  return [...distances.flatMap((step) => [match + step, match - step]), ...header];
}
