const Z_95 = 1.96;

/** A proportion with its 95% confidence interval. */
export interface IntervalEstimate {
  value: number;
  low: number;
  high: number;
}

/** Computes the Wilson score interval, which remains valid at 0% and 100%. */
export function estimateAccuracy(correctCount: number, caseCount: number): IntervalEstimate {
  const center = (correctCount + Z_95 ** 2 / 2) / (caseCount + Z_95 ** 2);
  const halfWidth =
    (Z_95 * Math.sqrt((correctCount * (caseCount - correctCount)) / caseCount + Z_95 ** 2 / 4)) /
    (caseCount + Z_95 ** 2);
  return {
    value: correctCount / caseCount,
    low: Math.max(0, center - halfWidth),
    high: Math.min(1, center + halfWidth),
  };
}

/** Computes the Agresti-Min interval for matched pairs, which depends on the cases where the two runs disagree. */
export function estimatePairedDifference(gainedCount: number, lostCount: number, caseCount: number): IntervalEstimate {
  const adjustedCount = caseCount + 2;
  const center = (gainedCount - lostCount) / adjustedCount;
  const halfWidth =
    (Z_95 * Math.sqrt(gainedCount + lostCount + 1 - (gainedCount - lostCount) ** 2 / adjustedCount)) / adjustedCount;
  return {
    value: (gainedCount - lostCount) / caseCount,
    low: Math.max(-1, center - halfWidth),
    high: Math.min(1, center + halfWidth),
  };
}
