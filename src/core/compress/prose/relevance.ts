import { computeSimilarities } from '../../models/similarity.ts';
import { computeBm25Scores } from '../../text/bm25.ts';
import { normalizeScores, rankByScore } from '../../util/scores.ts';
import { extractTermsAndStems, isEnglish } from './query.ts';
import type { ProseUnit } from './units.ts';

/** A relevant sentence often shares few terms with the query, while its paragraph or heading does. */
const HEADING_WEIGHT = 0.4;
/** The score ratio propagated to the next unit, which may continue with a pronoun, and to the previous unit. */
const FORWARD_DECAY = 0.7;
const BACKWARD_DECAY = 0.55;
/** Only this many units, those with the highest lexical scores, are embedded. */
const MAX_EMBEDDED_UNITS = 400;

/** Scores each unit from 0 to 1 by its best subquery. Scores are normalized per subquery, so that none dominates. */
export async function scoreProseUnits(
  units: readonly ProseUnit[],
  subqueries: readonly string[],
  modelsDir?: string,
): Promise<Float64Array> {
  const lexicalScoresBySubquery = subqueries.map((subquery) =>
    computeLexicalScores(units, extractTermsAndStems(subquery, subqueries.length)),
  );
  const scores = computeElementwiseMax(lexicalScoresBySubquery.map(propagateToNeighbors));
  if (!modelsDir || !subqueries.some(isEnglish)) return scores;

  const candidates = rankByScore(scores).slice(0, MAX_EMBEDDED_UNITS);
  const texts = candidates.map((index) => units[index]?.text ?? '');
  const similaritiesBySubquery = await computeSimilarities(modelsDir, subqueries, texts);
  if (!similaritiesBySubquery) return scores;
  return computeElementwiseMax(
    lexicalScoresBySubquery.map((lexicalScores, subquery) =>
      propagateToNeighbors(addSemanticScores(lexicalScores, candidates, similaritiesBySubquery[subquery] ?? [])),
    ),
  );
}

function computeLexicalScores(units: readonly ProseUnit[], terms: readonly string[]): Float64Array {
  const scoreItems = (items: readonly { text: string }[]) => {
    const texts = items.map(({ text }) => text);
    return normalizeScores(computeBm25Scores(texts, terms));
  };
  const blocks = units.filter(({ offset }) => offset === 0).map(({ block }) => block);
  const blockScores = scoreItems(blocks);
  const scoresByBlock = new Map(blocks.map((block, index) => [block, blockScores[index] ?? 0]));
  const scores = scoreItems(units).map((unitScore, index) => {
    const { block, heading } = units[index] as ProseUnit;
    const headingScore = heading ? (scoresByBlock.get(heading.block) ?? 0) : 0;
    return unitScore + (scoresByBlock.get(block) ?? 0) + HEADING_WEIGHT * headingScore;
  });
  return normalizeScores(scores);
}

function addSemanticScores(
  lexicalScores: Float64Array,
  candidates: readonly number[],
  candidateSimilarities: readonly number[],
): Float64Array {
  const semanticScores = new Float64Array(lexicalScores.length);
  for (const [candidateIndex, index] of candidates.entries())
    semanticScores[index] = Math.max(0, candidateSimilarities[candidateIndex] ?? 0);
  return normalizeScores(normalizeScores(semanticScores).map((score, index) => score + (lexicalScores[index] ?? 0)));
}

/** Raises the scores of units near a high-scoring unit, with exponential decay by distance. */
function propagateToNeighbors(scores: Float64Array): Float64Array {
  const propagated = scores.slice();
  const propagateScore = (index: number, sourceIndex: number, decay: number) => {
    propagated[index] = Math.max(propagated[index] ?? 0, (propagated[sourceIndex] ?? 0) * decay);
  };
  for (let index = 1; index < propagated.length; index++) propagateScore(index, index - 1, FORWARD_DECAY);
  for (let index = propagated.length - 2; index >= 0; index--) propagateScore(index, index + 1, BACKWARD_DECAY);
  return propagated;
}

const computeElementwiseMax = (scoreArrays: Float64Array[]): Float64Array =>
  scoreArrays.reduce((best, scores) => best.map((score, index) => Math.max(score, scores[index] ?? 0)));
