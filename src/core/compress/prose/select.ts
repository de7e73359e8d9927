import { estimateTokens } from '../../tokens/estimate.ts';
import { rankByScore } from '../../util/scores.ts';
import { scoreProseUnits } from './relevance.ts';
import { getAncestorHeadings, type ProseUnit } from './units.ts';

/** The approximate cost of the marker that each new run of kept units adds. */
const MARKER_TOKENS = 8;
/** The title and the first sentence identify the text. */
const OPENING_UNIT_COUNT = 2;
const OPENING_SCORE = 0.6;
/** A tool's own diagnostic, or a document's admonition, matters whatever the query is. */
const DIAGNOSTIC_LABEL = /^\W{0,6}(?:\w*error|fatal|failed|warning|caution|danger)\W{0,3}:/i;

/** Selects the units most relevant to `subqueries` within about `tokenLimit` tokens, and maps each to its reason. */
export async function selectProseUnits(
  units: readonly ProseUnit[],
  subqueries: readonly string[],
  tokenLimit: number,
  modelsDir?: string,
): Promise<Map<ProseUnit, string>> {
  const scores = await scoreProseUnits(units, subqueries, modelsDir);
  const boostedScores = scores.map((score, index) => {
    if (DIAGNOSTIC_LABEL.test(units[index]?.text ?? '')) return Number.MAX_VALUE;
    return index < OPENING_UNIT_COUNT ? Math.max(score, OPENING_SCORE) : score;
  });
  const keptUnits = new Map<ProseUnit, string>();
  let remainingTokens = tokenLimit;
  for (const index of rankByScore(boostedScores)) {
    if (remainingTokens <= 0) break;
    const unit = units[index] as ProseUnit;
    if (keptUnits.has(unit)) continue;
    const headings = getAncestorHeadings(unit).filter((heading) => !keptUnits.has(heading));
    const keptNeighbors = [units[index - 1], units[index + 1]].filter(
      (neighbor) => neighbor && keptUnits.has(neighbor),
    );
    const tokenCount = estimateTokens([unit, ...headings].map(({ text }) => text).join('\n'));
    if (tokenCount > Math.max(remainingTokens, tokenLimit / 2) && keptUnits.size > 0) continue;
    remainingTokens -= tokenCount + MARKER_TOKENS * (1 - keptNeighbors.length);
    keptUnits.set(unit, index < OPENING_UNIT_COUNT ? 'opening' : 'relevant');
    for (const heading of headings) keptUnits.set(heading, 'heading');
  }
  return keptUnits;
}
