import { computeBm25Scores, extractSearchTerms } from '../../text/bm25.ts';
import { alignToCodePoint } from '../../text/lines.ts';
import { getMaxScore, rankByScore } from '../../util/scores.ts';

/** The unit of search: a line, a record, a paragraph, or a chunk of a long one. */
export interface SearchPassage {
  text: string;
  /** The index of the line on which it starts. */
  line: number;
  /** Its path in a JSON document. */
  path?: string;
}

/** Matches below this ratio of the best score are discarded. */
const MIN_SCORE_RATIO = 0.3;
/** A record or sentence often spans several lines, so a match gains this ratio of its best neighbor's score. */
const NEIGHBOR_WEIGHT = 0.15;

const MAX_PASSAGE_CHARS = 700;
/** Split points in order of preference: an escaped newline, a sentence end, then a word or value boundary. */
const BREAK_SEQUENCES = [['\\n'], ['. ', '。', '! ', '? ', '！', '？'], [' ', ',', '，']];

/** Returns the indexes of the matching passages, best first. The exact phrase scores higher than its separate terms. */
export function rankPassages(passages: readonly SearchPassage[], query: string): number[] {
  const texts = passages.map(({ path, text }) => (path ? `${path.replace(/\[\d+\]/g, '')} ${text}` : text));
  const phrase = query.toLowerCase();
  const baseScores = computeBm25Scores(texts, [
    ...new Set([phrase, ...phrase.split(/\s+/).filter(hasPunctuation), ...extractSearchTerms(query)]),
  ]);
  // The parts of a term such as "2015-03" also occur in other dates, which are not matches if the term itself occurs.
  if (!/\s/.test(phrase) && hasPunctuation(phrase)) {
    const containsPhrase = texts.map((text) => text.toLowerCase().includes(phrase));
    if (containsPhrase.includes(true)) return rankByScore(baseScores).filter((index) => containsPhrase[index]);
  }
  const scores = baseScores.map((score, index) =>
    score > 0 ? score + NEIGHBOR_WEIGHT * Math.max(baseScores[index - 1] ?? 0, baseScores[index + 1] ?? 0) : 0,
  );
  return rankByScore(scores, getMaxScore(scores) * MIN_SCORE_RATIO);
}

/** Converts `lines` to passages whose line indexes start at `firstLineIndex`. */
export function extractLinePassages(lines: readonly string[], firstLineIndex = 0): SearchPassage[] {
  return lines.flatMap((text, index) => splitLongPassage({ text: text.trimEnd(), line: firstLineIndex + index }));
}

/** Splits a long `passage` into chunks, so that a match in a very long line returns only the nearby text. */
export function splitLongPassage(passage: SearchPassage): SearchPassage[] {
  const { text } = passage;
  if (text.length <= MAX_PASSAGE_CHARS) return [passage];
  const chunks: SearchPassage[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.length - start <= MAX_PASSAGE_CHARS ? text.length : findChunkEnd(text, start);
    chunks.push({
      ...passage,
      text: `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`,
    });
  }
  return chunks;
}

/** Matches words such as `ftpd[24970]` or `~1.2.3`, whose punctuation is part of the search term. */
const hasPunctuation = (word: string): boolean => word.length > 2 && /[^\p{L}\p{N}]/u.test(word);

function findChunkEnd(text: string, start: number): number {
  const minEnd = start + MAX_PASSAGE_CHARS / 2;
  const window = text.slice(minEnd, start + MAX_PASSAGE_CHARS);
  for (const separators of BREAK_SEQUENCES) {
    const ends = separators
      .filter((separator) => window.includes(separator))
      .map((separator) => window.lastIndexOf(separator) + separator.length);
    if (ends.length > 0) return minEnd + Math.max(...ends);
  }
  return alignToCodePoint(text, start + MAX_PASSAGE_CHARS);
}
