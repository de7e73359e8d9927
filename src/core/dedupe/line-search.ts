import type { ContentRows } from '../compress/shared/content-rows.ts';
import type { YieldFunction } from '../util/async.ts';
import { hashLine, iterateSearchedSources, type SourceLines } from './source-lines.ts';
import type { ReferenceSource } from './types.ts';

/** Rows `from` to `to` (exclusive) equal the source's lines starting at `from + shift`. */
export interface RepeatedRange {
  source: ReferenceSource;
  from: number;
  to: number;
  shift: number;
}

/** Short lines and very frequent lines match everywhere, so a search does not start from them. */
export const MIN_SEED_CHARS = 12;
const MAX_SEED_OCCURRENCES = 4;
/** A shorter repeat costs no more than a back-reference and its context lines. */
const MIN_REPEAT_CHARS = 200;
const FILTER_BITS = 14;

const getFilterIndex = (hash: number): number => hash >>> (32 - FILTER_BITS);

/** Finds the longest non-overlapping ranges of `rows` that occur in `sources`, in row order. */
export async function findRepeatedRanges(
  rows: ContentRows,
  sources: readonly ReferenceSource[],
  yieldControl: YieldFunction,
): Promise<RepeatedRange[]> {
  const offsets = [0];
  for (const row of rows) offsets.push((offsets.at(-1) ?? 0) + (row.type === 'row' ? row.content.length + 1 : 0));
  const countChars = ({ from, to }: RepeatedRange): number => (offsets[to] ?? 0) - (offsets[from] ?? 0);
  const isLongEnough = (repeat: RepeatedRange): boolean => countChars(repeat) >= MIN_REPEAT_CHARS;

  if ((offsets.at(-1) ?? 0) < MIN_REPEAT_CHARS) return [];
  const seeds = indexSeedRows(rows);
  if (seeds.size === 0) return [];
  // Every line of the history is looked up, and an array rules out most of them faster than the map.
  const seedFilter = new Uint8Array(2 ** FILTER_BITS);
  for (const hash of seeds.keys()) seedFilter[getFilterIndex(hash)] = 1;
  const candidates: RepeatedRange[] = [];
  // Newest first, so that a tie resolves to the copy that the model read most recently.
  for (const { source, lines } of iterateSearchedSources(sources, ({ text }) => text.length >= MIN_REPEAT_CHARS)) {
    // Most sources share no line with the result, and an `await` would cost more than finding that out.
    const pause = yieldControl();
    if (pause) await pause;
    const seedLines = findSeedLines(lines.hashes, seedFilter, seeds);
    if (seedLines.length === 0) continue;
    for (const repeat of findSourceRepeats(source, lines, seedLines, rows, seeds))
      if (isLongEnough(repeat)) candidates.push(repeat);
  }
  const claimedRows = new Uint8Array(rows.length);
  const selected: RepeatedRange[] = [];
  for (const candidate of candidates.sort((a, b) => countChars(b) - countChars(a))) {
    for (let from = candidate.from, to = from; from < candidate.to; from = ++to) {
      while (to < candidate.to && !claimedRows[to]) to++;
      const unclaimedRange = { ...candidate, from, to };
      if (!isLongEnough(unclaimedRange)) continue;
      claimedRows.fill(1, from, to);
      selected.push(unclaimedRange);
    }
  }
  return selected.sort((a, b) => a.from - b.from);
}

function indexSeedRows(rows: ContentRows): Map<number, number[]> {
  const seeds = new Map<number, number[]>();
  for (const [index, row] of rows.entries()) {
    if (row.type !== 'row' || row.content.length < MIN_SEED_CHARS) continue;
    const hash = hashLine(row.content);
    const rowIndexes = seeds.get(hash);
    if (!rowIndexes) seeds.set(hash, [index]);
    else if (rowIndexes.length < MAX_SEED_OCCURRENCES) rowIndexes.push(index);
  }
  return seeds;
}

/** Returns the indexes of the `hashes` that are in `seeds`. */
function findSeedLines(hashes: Int32Array, seedFilter: Uint8Array, seeds: Map<number, number[]>): number[] {
  const seedLines: number[] = [];
  for (let index = 0; index < hashes.length; index++) {
    const hash = hashes[index] as number;
    if (seedFilter[getFilterIndex(hash)] && seeds.has(hash)) seedLines.push(index);
  }
  return seedLines;
}

function findSourceRepeats(
  source: ReferenceSource,
  { hashes, starts, ends }: SourceLines,
  seedLines: readonly number[],
  rows: ContentRows,
  seeds: Map<number, number[]>,
): RepeatedRange[] {
  const matchesSourceLine = (index: number, shift: number): boolean => {
    const row = rows[index];
    const sourceLine = index + shift;
    return (
      row?.type === 'row' &&
      Boolean(hashes[sourceLine]) &&
      row.content === source.text.slice(starts[sourceLine], ends[sourceLine])
    );
  };
  const repeats: RepeatedRange[] = [];
  let lastMatchedLine = -1;
  for (const sourceLine of seedLines) {
    // A repetitive source could match at every shift, so each line starts at most one search.
    if (sourceLine <= lastMatchedLine) continue;
    for (const index of seeds.get(hashes[sourceLine] as number) ?? []) {
      const shift = sourceLine - index;
      let [from, to] = [index, index];
      while (matchesSourceLine(to, shift) && (to === index || isConsecutiveRow(rows, to))) to++;
      while (to > index && matchesSourceLine(from - 1, shift) && isConsecutiveRow(rows, from)) from--;
      if (to > from) repeats.push({ source, from, to, shift });
      lastMatchedLine = Math.max(lastMatchedLine, to + shift - 1);
    }
  }
  return repeats;
}

/** A back-reference has one line range, so its rows must share a diff sign and be unnumbered or consecutive. */
export function isConsecutiveRow(rows: ContentRows, index: number): boolean {
  const [previousRow, row] = [rows[index - 1], rows[index]];
  if (previousRow?.type !== 'row' || row?.type !== 'row' || previousRow.sign !== row.sign) return false;
  return previousRow.number === undefined ? row.number === undefined : row.number === previousRow.number + 1;
}
