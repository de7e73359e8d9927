import { classifyFile } from '../../tool-call/file-class.ts';
import { incrementCount } from '../../util/collections.ts';
import { getBaseName } from '../shared/paths.ts';
import { HIGH_RELEVANCE_THRESHOLD, scoreRelevance } from '../shared/relevance.ts';
import { DEFINITION_LINE } from '../shared/source-detection.ts';
import { type FileMatches, isConsecutiveRow } from './group-by-file.ts';
import type { MatchFinder } from './match-range.ts';
import type { SearchMatchLine } from './parse-rows.ts';

/** A match with its context lines. They are kept or omitted together. */
export interface MatchBlock {
  file: FileMatches;
  rows: SearchMatchLine[];
  /** The start of each match's text, without indentation. */
  matchText: string;
  score: number;
  reason: string;
}

const MAX_MATCH_TEXT_CHARS = 300;
const MAX_PATH_CHARS = 40;
const CONSTANT_DEFINITION = /^(?:export (?:const|let|var)|#define) /;
const IMPORT_STATEMENT = /^(?:import|from|use|using|package|#include)\b|^"[\w./-]+"$/;
const THIRD_PARTY_PATH =
  /(?:^|[/\\])(?:node_modules|vendor|site-packages|dist|build|target|\.git|\.venv|pkg[/\\]mod)[/\\]/;
const TEST_PATH = /(?:^|[/\\_.])(?:tests?|spec|fixtures?|testdata)[/\\_.]/;

const WEIGHTS = { relevance: 4, definition: 1.5, newIdentifier: 2, newFile: 1 };
const DISCOUNTS = { repeat: 0.1, import: 0.5, generated: 0.3, thirdParty: 0.7, test: 0.7 };

/** A partial identifier would be listed as a name that the file does not contain. */
const truncateAtWord = (text: string): string =>
  text.length > MAX_MATCH_TEXT_CHARS ? text.slice(0, MAX_MATCH_TEXT_CHARS).replace(/\b\w+$/, '') : text;

export function splitMatchBlocks(file: FileMatches): MatchBlock[] {
  const hasContext = file.rows.some((row) => !row.isMatch);
  const blocks: MatchBlock[] = [];
  for (const row of file.rows) {
    const matchText = row.isMatch ? truncateAtWord(row.text.trimStart()) : '';
    const lastBlock = blocks.at(-1);
    if (hasContext && lastBlock && isConsecutiveRow(row, lastBlock.rows.at(-1))) {
      lastBlock.rows.push(row);
      if (matchText) lastBlock.matchText = lastBlock.matchText ? `${lastBlock.matchText}\n${matchText}` : matchText;
    } else blocks.push({ file, rows: [row], matchText, score: 0, reason: 'match' });
  }
  return blocks;
}

/**
 * Scores `blocks` and returns them best first. A match scores higher if it is a definition, is relevant to `query`, or
 * is among the first for its file or for the matched identifier.
 */
export function rankMatchBlocks(blocks: MatchBlock[], query: string, findMatch: MatchFinder | undefined): MatchBlock[] {
  const relevance = scoreRelevance(
    blocks.map(({ file, matchText }) => `${matchText} ${file.path.slice(-MAX_PATH_CHARS)}`),
    query,
  );
  const identifierCounts = new Map<string, number>();
  const firstFileByText = new Map<string, FileMatches>();
  let currentFile: FileMatches | undefined;
  let fileWeight = 1;
  let positionInFile = 0;
  for (const [index, block] of blocks.entries()) {
    const { file, matchText } = block;
    if (file !== currentFile) [currentFile, fileWeight, positionInFile] = [file, computeFileWeight(file.path), 0];
    const firstFile = firstFileByText.get(matchText);
    if (!firstFile) firstFileByText.set(matchText, file);
    // The same match in another copy or version of the file keeps a score of 0.
    else if (firstFile.path !== file.path && isVendoredCopy(firstFile, file)) continue;

    const queryRelevance = relevance[index] ?? 0;
    const isDefinition = DEFINITION_LINE.test(matchText) || CONSTANT_DEFINITION.test(matchText);
    const novelty =
      WEIGHTS.newIdentifier / incrementCount(identifierCounts, getMatchedIdentifier(matchText, findMatch)) +
      WEIGHTS.newFile / ++positionInFile;
    const baseScore = WEIGHTS.relevance * queryRelevance + (isDefinition ? WEIGHTS.definition : 0) + novelty;
    const isRepeat = firstFile !== undefined && queryRelevance < HIGH_RELEVANCE_THRESHOLD;
    block.score =
      baseScore *
      fileWeight *
      (isRepeat ? DISCOUNTS.repeat : 1) *
      (IMPORT_STATEMENT.test(matchText) ? DISCOUNTS.import : 1);
    if (isDefinition || queryRelevance >= HIGH_RELEVANCE_THRESHOLD)
      block.reason = isDefinition ? 'definition' : 'relevant';
  }
  return blocks.toSorted((a, b) => b.score - a.score);
}

const isVendoredCopy = (original: FileMatches, file: FileMatches): boolean =>
  THIRD_PARTY_PATH.test(file.path) && getBaseName(original.path) === getBaseName(file.path);

function computeFileWeight(path: string): number {
  if (classifyFile(path) === 'generated') return DISCOUNTS.generated;
  return (THIRD_PARTY_PATH.test(path) ? DISCOUNTS.thirdParty : 1) * (TEST_PATH.test(path) ? DISCOUNTS.test : 1);
}

/** Returns the full identifier that contains the match: `readTimeoutMs` for `timeout`. */
function getMatchedIdentifier(text: string, findMatch: MatchFinder | undefined): string {
  let [start, end] = findMatch?.(text) ?? [0, 0];
  while (/\w/.test(text.charAt(start - 1))) start--;
  while (/\w/.test(text.charAt(end))) end++;
  return text.slice(start, end);
}
