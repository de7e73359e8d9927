import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { createOmittedSegment } from '../segments.ts';
import { type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import { HIGH_RELEVANCE_THRESHOLD, scoreRelevance } from '../shared/relevance.ts';
import { detectSeverity } from '../shared/severity.ts';
import type { CompressorContext } from '../types.ts';
import type { LineRoles } from './known-patterns.ts';
import type { BuildOutputLine } from './normalize-lines.ts';
import { reportsProblem } from './vocabulary.ts';

const STEP_START = /^##\[(?:group\]Run |section\]Starting: )|^\$ \S|^\[Pipeline\] \{ \(/;
const STEP_FAILURE =
  /^##\[error\]|^The command ".*(?:exited with [1-9]|failed)|^ERROR: (?:Job failed|script returned exit code)|^Exited with code (?:exit status )?[1-9]|^No output has been received|^The job exceeded the maximum/;
const CONTEXT_LINE_COUNT = 2;
const MAX_FAILED_STEPS = 3;
/** Fractions of the token budget. */
const BUDGET_RATIOS = { failedStep: 1, warnings: 0.25, relevantLines: 0.25 };
const MIN_OMITTED_CHARS = 160;

/**
 * Omits what is least likely to matter in a very large CI log. Besides `requiredLines`, it keeps each step's command,
 * every problem with its context, the failed steps, warnings and lines relevant to the query. Lines with a role may be
 * included in a larger omission.
 */
export function selectCiLines(
  lines: Lines,
  rows: readonly BuildOutputLine[],
  roles: LineRoles,
  requiredLines: Uint8Array,
  { query, tokenBudget }: CompressorContext,
): LineRewrite[] {
  const keptLines = requiredLines.slice();
  const candidates = [...rows.keys()].filter((index) => !roles[index] && rows[index]?.text);
  const getText = (index: number) => rows[index]?.text ?? '';
  function keepWithinBudget(indexes: readonly number[], budgetRatio: number): void {
    let remainingTokens = tokenBudget * budgetRatio;
    for (const index of indexes) {
      if (remainingTokens <= 0) return;
      if (!keptLines[index]) remainingTokens -= estimateTokens(lines.all[index] ?? '');
      keptLines[index] = 1;
    }
  }

  const severities = new Map(candidates.map((index) => [index, detectSeverity(getText(index))]));
  for (const [position, index] of candidates.entries()) {
    const hasContext = severities.get(index) === 'error';
    const contextCount = hasContext ? CONTEXT_LINE_COUNT : 0;
    if (
      hasContext ||
      rows[index]?.isTruncated ||
      STEP_START.test(getText(index)) ||
      reportsProblem(lines.all[index] ?? '')
    )
      for (const neighbor of candidates.slice(Math.max(0, position - contextCount), position + contextCount + 1))
        keptLines[neighbor] = 1;
  }
  // A step prints the cause of its failure in wording that no pattern can predict, usually near its end.
  const failures = candidates.filter((index) => STEP_FAILURE.test(getText(index))).slice(0, MAX_FAILED_STEPS);
  for (const end of failures.length > 0 ? failures : [rows.length]) {
    const start = candidates.findLast((index) => index < end && STEP_START.test(getText(index))) ?? 0;
    const stepLines = candidates.filter((index) => index >= start && index <= end);
    keepWithinBudget(stepLines.reverse(), BUDGET_RATIOS.failedStep);
  }
  keepWithinBudget(candidates.filter((index) => severities.get(index) === 'warning').reverse(), BUDGET_RATIOS.warnings);
  const relevance = scoreRelevance(candidates.map(getText), query);
  const relevantLines = candidates.filter((_, position) => (relevance[position] ?? 0) >= HIGH_RELEVANCE_THRESHOLD);
  keepWithinBudget(relevantLines, BUDGET_RATIOS.relevantLines);

  const isCandidate = new Set(candidates);
  return splitRangeByKey({ from: 0, to: rows.length }, (index) => keptLines[index]).flatMap(({ from, to, key }) => {
    const unknownLines = key ? [] : lines.all.slice(from, to).filter((_, offset) => isCandidate.has(from + offset));
    if (unknownLines.join('').length < MIN_OMITTED_CHARS) return [];
    return { from, to, segments: [createOmittedSegment(lines, from, to, { name: 'ranked' })] };
  });
}
