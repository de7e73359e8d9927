import type { CharRange } from '../compress/types.ts';
import { iterateSearchedSources } from './source-lines.ts';
import type { DedupeContext, ReferenceSource } from './types.ts';

/** Characters `start` to `end` (exclusive) also occur in `source`, between the same anchor texts. */
export interface SubstringMatch {
  source: ReferenceSource;
  start: number;
  end: number;
}

/** Maps each sampled substring to its location in the sources. */
type SeedIndex = Map<string, { source: ReferenceSource; offset: number }>;

/** Characters kept on each side of a back-reference. The model uses them to locate the text in the source. */
const ANCHOR_CHARS = 40;
/** A shorter match saves too little to justify a back-reference that the model must resolve. */
const MIN_REPLACED_CHARS = 240;
const MIN_MATCH_CHARS = MIN_REPLACED_CHARS + 2 * ANCHOR_CHARS;
const SEED_CHARS = 32;
const SEED_INTERVAL_CHARS = 100;
/** Each anchor is searched in its entire source, which is fast only up to this size. */
export const MAX_SEARCHED_CHARS = 200_000;
const WORD_START = /(?<![\p{L}\d_\\])[\p{L}\d]/gu;
/** A match cannot cross a line, marker or table cell, or a label such as `*1`, which is local to one result. */
const MATCH_BOUNDARY = /[\n«»|]|[*&]\d+|$/g;

/** Returns the ranges of `text` between boundaries that are long enough to contain a match. */
export function findSearchableRanges(text: string): CharRange[] {
  const ranges: CharRange[] = [];
  let start = 0;
  for (const { index, 0: boundary } of text.length < MIN_MATCH_CHARS ? [] : text.matchAll(MATCH_BOUNDARY)) {
    if (index - start >= MIN_MATCH_CHARS) ranges.push([start, index]);
    start = index + boundary.length;
  }
  return ranges;
}

/** Indexes substrings sampled from the long lines of `sources`. For duplicates, the newest location is kept. */
export async function buildSeedIndex({ sources, yieldControl }: DedupeContext): Promise<SeedIndex> {
  const seeds: SeedIndex = new Map();
  const isSearchable = ({ text, isDiff }: ReferenceSource): boolean =>
    !isDiff && text.length >= MIN_MATCH_CHARS && text.length <= MAX_SEARCHED_CHARS;
  for (const { source, lines } of iterateSearchedSources(sources, isSearchable)) {
    const { text } = source;
    const pause = yieldControl();
    if (pause) await pause;
    for (let lineIndex = 0; lineIndex < lines.starts.length; lineIndex++) {
      const start = lines.starts[lineIndex] as number;
      const end = lines.ends[lineIndex] as number;
      if (end - start < MIN_MATCH_CHARS) continue;
      const lineText = text.slice(start, end);
      for (
        let position = findWordStart(lineText, 0);
        position < lineText.length - SEED_CHARS;
        position = findWordStart(lineText, position + SEED_INTERVAL_CHARS)
      ) {
        const seed = lineText.slice(position, position + SEED_CHARS);
        if ((seeds.get(seed)?.source ?? source) === source) seeds.set(seed, { source, offset: start + position });
      }
    }
  }
  return seeds;
}

/** Returns the matches within one range of `fullText`, in order and excluding their anchors. */
export function findSubstringMatches(
  fullText: string,
  [rangeStart, rangeEnd]: CharRange,
  seeds: SeedIndex,
): SubstringMatch[] {
  const text = fullText.slice(rangeStart, rangeEnd);
  const matches: SubstringMatch[] = [];
  let minStart = 0;
  for (let position = findWordStart(text, 0); position < text.length; position = findWordStart(text, position + 1)) {
    const seed = seeds.get(text.slice(position, position + SEED_CHARS));
    if (!seed) continue;
    const { source } = seed;
    const shift = seed.offset - position;
    let [from, to] = [position, position];
    while (from > minStart && text[from - 1] === source.text[from - 1 + shift]) from--;
    while (to < text.length && text[to] === source.text[to + shift]) to++;
    const [start, end] = [
      findWordStart(text, from + ANCHOR_CHARS),
      findWordStart(text, Math.max(from, to - ANCHOR_CHARS)),
    ];
    const isLongEnough = end - start >= MIN_REPLACED_CHARS && to - end >= ANCHOR_CHARS / 2;
    if (isLongEnough && occursOnce(text.slice(start - ANCHOR_CHARS, start), source)) {
      matches.push({ source, start: rangeStart + start, end: rangeStart + end });
    }
    minStart = to;
    position = to - 1;
  }
  return matches;
}

const occursOnce = (anchor: string, { text }: ReferenceSource): boolean =>
  text.indexOf(anchor) === text.lastIndexOf(anchor);

function findWordStart(text: string, from: number): number {
  WORD_START.lastIndex = from;
  return WORD_START.exec(text)?.index ?? text.length;
}
