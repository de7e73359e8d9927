import { computeBm25Scores } from '../../text/bm25.ts';
import { appendToGroup, incrementCount } from '../../util/collections.ts';
import { isBlankCell, normalizeMessage } from './cells.ts';
import { type ColumnProfile, estimateMeanCellLength, groupRowsByCategory, isConstantColumn } from './profile.ts';
import { findExtremeIndexes } from './statistics.ts';
import { decayWeight, ESSENTIAL_WEIGHT, QUERY_MATCH_WEIGHT, type RowPick } from './types.ts';

const MAX_QUERY_MATCHES = 60;
/** Only a prefix of each cell is searched, so that long text does not outweigh the short fields of its record. */
const MAX_SEARCHED_CELL_CHARS = 600;

const MIN_ROWS_FOR_SHAPES = 20;
/** If more rows than this ratio have a rare word, the column is free text or a list of names. */
const MAX_RARE_SHAPE_RATIO = 0.1;
const MAX_RARE_SHAPE_OCCURRENCES = 2;
const MAX_RARE_SHAPES = 20;

const MAX_RARE_RATIO = 0.12;
const RARE_WEIGHT = 7;
const MISSING_WEIGHT = 4;
const MAX_PICKS_PER_VALUE = 25;
const MAX_ESSENTIAL_PICKS_PER_VALUE = 5;
/** A numeric column with more distinct values contains measurements, not codes. */
const MAX_NUMERIC_CATEGORIES = 8;
const MIN_SENTENCE_CHARS = 15;

/** Picks the rows whose values contain `terms`, ranked by BM25. Field names are not searched. */
export function pickQueryMatches(
  profiles: readonly ColumnProfile[],
  rowCount: number,
  terms: readonly string[],
): RowPick[] {
  const hasDigits = terms.some((term) => /\d/.test(term));
  const searchedProfiles = profiles.filter(
    (profile) => !isConstantColumn(profile, rowCount) && (hasDigits || !profile.numbers),
  );
  if (terms.length === 0 || searchedProfiles.length === 0) return [];
  const documents = new Array<string>(rowCount).fill('');
  for (const { column } of searchedProfiles) {
    for (let index = 0; index < column.rows.length; index++) {
      documents[column.rows[index] ?? 0] += `${column.cells[index]?.slice(0, MAX_SEARCHED_CELL_CHARS)} `;
    }
  }
  const scores = computeBm25Scores(documents, terms);
  const bestRows = findExtremeIndexes(scores, 1, MAX_QUERY_MATCHES).filter((row) => scores[row]);
  // The best match gets the full weight only if it scores at least as high as a rare term would.
  const referenceScore = Math.max(scores[bestRows[0] ?? 0] ?? 0, Math.log(1 + rowCount / 6));
  return bestRows.map((row, rank) => ({
    row,
    reason: 'matches question',
    isQueryMatch: true,
    weight: decayWeight(QUERY_MATCH_WEIGHT * Math.sqrt((scores[row] ?? 0) / referenceScore), rank, 10),
  }));
}

/** Picks the rows with the most words that other rows lack, such as a rollout among request messages. */
export function pickRareShapes({ column, numbers, categories }: ColumnProfile): RowPick[] {
  const { rows, cells } = column;
  if (numbers || categories || cells.length < MIN_ROWS_FOR_SHAPES) return [];
  const rowsByShape = new Map<string, number[]>();
  for (const [index, cell] of cells.entries()) appendToGroup(rowsByShape, normalizeMessage(cell), rows[index] ?? 0);
  const shapes = [...rowsByShape].map(([shape, rows]) => ({ words: new Set(shape.match(/\p{L}+/gu)), rows }));
  const rowCountByWord = new Map<string, number>();
  for (const { words, rows } of shapes) for (const word of words) incrementCount(rowCountByWord, word, rows.length);
  const isRareWord = (word: string) => (rowCountByWord.get(word) ?? 0) <= MAX_RARE_SHAPE_OCCURRENCES;
  const rareShapes = shapes
    .map(({ words, rows: [row = 0] }) => ({ row, rareWordCount: [...words].filter(isRareWord).length }))
    .filter(({ rareWordCount }) => rareWordCount > 0)
    .sort((a, b) => b.rareWordCount - a.rareWordCount);
  if (rareShapes.length > cells.length * MAX_RARE_SHAPE_RATIO) return [];
  const weight = rareShapes.length > MAX_RARE_SHAPES ? RARE_WEIGHT : ESSENTIAL_WEIGHT + RARE_WEIGHT;
  return rareShapes.slice(0, MAX_RARE_SHAPES).map(({ row }) => ({ row, reason: 'rare value', weight, column }));
}

/** Picks the rows with a rare value, plus one example row for each common value. */
export function pickRareValues(profile: ColumnProfile, rowCount: number): RowPick[] {
  const { column, numbers } = profile;
  const categories =
    profile.categories ??
    (numbers || !containsSentences(profile) ? undefined : groupRowsByCategory(column, normalizeMessage));
  if (!categories || categories.size < 2 || (numbers && categories.size > MAX_NUMERIC_CATEGORIES)) return [];
  // Rarity is less significant with many categories, unless the median category is much more frequent.
  const weight = decayWeight(RARE_WEIGHT, categories.size, 10);
  const counts = [...categories.values()].map((rows) => rows.length).sort((a, b) => b - a);
  const [maxCount = 0, medianCount = 0] = [counts[0], counts[counts.length >> 1]];
  return [...categories].flatMap(([cell, rows]) => {
    if (isBlankCell(cell)) return [];
    if (!isRare(rows.length, rowCount) || rows.length * 3 > maxCount)
      return createPicks(rows.slice(0, 1), 'example', weight / 2, profile);
    const isExceptional = rows.length * 5 <= medianCount || categories.size <= MAX_NUMERIC_CATEGORIES;
    const picks = createPicks(rows, 'rare value', isExceptional ? RARE_WEIGHT : weight, profile);
    const essentialCount = isExceptional ? (rows.length <= MAX_ESSENTIAL_PICKS_PER_VALUE ? rows.length : 1) : 0;
    for (const pick of picks.slice(0, essentialCount)) pick.weight += ESSENTIAL_WEIGHT;
    return picks;
  });
}

/** Picks the rows that lack a field that almost all rows have, or have one that almost all lack. */
export function pickRareFields(profile: ColumnProfile, rowCount: number): RowPick[] {
  const { rows, cells } = profile.column;
  const values = profile.categories ? [...profile.categories.keys()] : cells;
  if (rows.length === rowCount && !values.some(isBlankCell)) return [];
  const filledRows = rows.filter((_, index) => !isBlankCell(cells[index] ?? ''));
  if (filledRows.length === 0) return [];
  if (isRare(filledRows.length, rowCount)) return createPicks(filledRows, 'rare field', RARE_WEIGHT / 2, profile);
  if (!isRare(rowCount - filledRows.length, rowCount)) return [];
  const missingRows: number[] = [];
  for (let row = 0, filledIndex = 0; row < rowCount && missingRows.length < MAX_PICKS_PER_VALUE; row++) {
    if (filledRows[filledIndex] === row) filledIndex++;
    else missingRows.push(row);
  }
  const weight = missingRows.length <= MAX_ESSENTIAL_PICKS_PER_VALUE ? 2 * ESSENTIAL_WEIGHT : MISSING_WEIGHT;
  return createPicks(missingRows, 'missing value', weight, profile);
}

const isRare = (count: number, rowCount: number): boolean => count <= Math.max(1, rowCount * MAX_RARE_RATIO);

const containsSentences = ({ column }: ColumnProfile): boolean =>
  estimateMeanCellLength(column) > MIN_SENTENCE_CHARS && /\s/.test(column.cells[0] ?? '');

const createPicks = (rows: number[], reason: string, weight: number, { column }: ColumnProfile): RowPick[] =>
  rows
    .slice(0, MAX_PICKS_PER_VALUE)
    .map((row, rank) => ({ row, reason, weight: decayWeight(weight, rank, 10), column }));
