import type { PriceTable } from '../../core/ledger/prices.ts';
import { sumPromptTokens } from '../../core/wire/token-usage.ts';
import { estimateAccuracy, estimatePairedDifference, type IntervalEstimate } from './confidence-intervals.ts';
import type { AttemptPair, CaseAttempt } from './run-case.ts';

export interface VariantResult {
  accuracy: IntervalEstimate;
  /** The provider's counts, including retrievals. `null` if it reported no usage. */
  inputTokens: number | null;
  outputTokens: number | null;
  usd: number | null;
  retrievals: number;
}

/** The compressed variant is always reported with its baseline. */
export interface SuiteComparison {
  name: string;
  cases: number;
  /** Number of cases whose context was compressed. */
  shortened: number;
  baseline: VariantResult;
  compressed: VariantResult;
  difference: IntervalEstimate;
  /** The cases that only one variant answered correctly, with both answers. */
  disagreements: { question: string; lost: boolean; baseline: string; compressed: string }[];
}

export interface EvalReport {
  model: string;
  level: string;
  /** Whether the model could retrieve omitted text. */
  retrieval: boolean;
  suites: SuiteComparison[];
  /** Errors of the pairs in which a request failed. Those pairs are excluded from both variants. */
  failures: string[];
}

export function compareSuiteResults(
  name: string,
  pairs: readonly AttemptPair[],
  model: string,
  prices: PriceTable,
): SuiteComparison {
  const summarizeAttempts = (attempts: CaseAttempt[]): VariantResult => {
    const usages = attempts.flatMap((attempt) => attempt.usages);
    const sumUsage = (getAmount: (usage: NonNullable<CaseAttempt['usages'][number]>) => number | undefined) => {
      const amounts = usages.map((usage) => usage && getAmount(usage));
      return amounts.includes(undefined) ? null : amounts.reduce<number>((sum, amount = 0) => sum + amount, 0);
    };
    return {
      accuracy: estimateAccuracy(attempts.filter(({ isCorrect }) => isCorrect).length, attempts.length),
      inputTokens: sumUsage(sumPromptTokens),
      outputTokens: sumUsage(({ output }) => output),
      usd: sumUsage((usage) => prices.computeUsd(prices.getPriceKey(model, Date.now(), sumPromptTokens(usage)), usage)),
      retrievals: attempts.reduce((sum, { retrievals }) => sum + retrievals, 0),
    };
  };
  const disagreements = pairs.flatMap(({ question, baseline, compressed }) =>
    baseline.isCorrect === compressed.isCorrect
      ? []
      : { question, lost: baseline.isCorrect, baseline: baseline.answerText, compressed: compressed.answerText },
  );
  const lostCount = disagreements.filter((pair) => pair.lost).length;
  return {
    name,
    cases: pairs.length,
    shortened: pairs.filter(({ isCompressed }) => isCompressed).length,
    baseline: summarizeAttempts(pairs.map(({ baseline }) => baseline)),
    compressed: summarizeAttempts(pairs.map(({ compressed }) => compressed)),
    difference: estimatePairedDifference(disagreements.length - lostCount, lostCount, pairs.length),
    disagreements,
  };
}
