export const getMaxScore = (scores: Float64Array): number => scores.reduce((best, score) => Math.max(best, score), 0);

/** Scales `scores` so that the maximum is 1. */
export function normalizeScores(scores: Float64Array): Float64Array {
  const best = getMaxScore(scores);
  return best > 0 ? scores.map((score) => score / best) : scores;
}

/** Returns the indexes of the scores above `minScore`, highest first. */
export const rankByScore = (scores: Float64Array, minScore = -Infinity): number[] =>
  [...scores.keys()]
    .filter((index) => (scores[index] ?? 0) > minScore)
    .sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0));
