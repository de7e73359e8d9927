// The provider clears all but the last `keep` tool uses of each request. To hold the cleared set still, `keep` must grow
// by exactly the uses that the provider counts. Its rule is undocumented, so it is inferred from what it reports.
import type { CompressionOutcome } from '../pipeline/types.ts';
import { incrementCount } from '../util/collections.ts';
import type { ToolUse } from '../wire/types.ts';
import type { CountingRule, ProviderEdit } from './types.ts';

/** The rules that the provider may follow. Of those that explain all its reports, the first is assumed. */
export const COUNTING_RULES: readonly CountingRule[] = [0, 50, 64].flatMap((minChars) =>
  [false, true].map((countsSkipped) => ({ minChars, countsSkipped })),
);

const isClearable = ({ name, resultChars }: ToolUse, { excludedTools }: ProviderEdit, rule: CountingRule): boolean =>
  resultChars >= rule.minChars && !excludedTools.includes(name);

const selectCounted = (uses: readonly ToolUse[], edit: ProviderEdit, rule: CountingRule): ToolUse[] =>
  uses.filter((use) => rule.countsSkipped || isClearable(use, edit, rule));

/** Returns the client's `uses` with the result sizes that the provider receives. */
export function resizeToolUses(uses: readonly ToolUse[], outcomes: readonly CompressionOutcome[]): ToolUse[] {
  const addedChars = new Map<string, number>();
  for (const { result, record } of outcomes)
    incrementCount(addedChars, result.callId, (record.text ?? result.text).length - result.text.length);
  return uses.map((use) => ({ ...use, resultChars: use.resultChars + (addedChars.get(use.id) ?? 0) }));
}

/** Returns the `keep` with which the provider clears the same `uses` as on the edit's first request. */
export function computeKeepCount(uses: readonly ToolUse[], edit: ProviderEdit): number {
  const { rules, clearedCount, lastCallId } = edit;
  const [rule] = rules;
  if (rule && clearedCount !== undefined) {
    const lastCleared = uses.filter((use) => isClearable(use, edit, rule))[clearedCount - 1];
    return selectCounted(uses.slice(lastCleared ? uses.indexOf(lastCleared) + 1 : 0), edit, rule).length;
  }
  // Until the first report, the highest count ensures that no possible rule clears more than was planned.
  const keptUses = uses.slice(uses.findIndex(({ id }) => id === lastCallId) + 1);
  return Math.max(...rules.map((possibleRule) => selectCounted(keptUses, edit, possibleRule).length));
}

/**
 * Returns `edit` updated with the provider's report that it cleared `reportedCount` of `uses`. An unexpected count
 * changes the assumed rule once. A second one, or one that no rule explains, stops the edit.
 */
export function applyClearingReport(edit: ProviderEdit, uses: readonly ToolUse[], reportedCount: number): ProviderEdit {
  const keepCount = computeKeepCount(uses, edit);
  const rules = edit.rules.filter((rule) => {
    const counted = selectCounted(uses, edit, rule);
    const prefix = counted.slice(0, Math.max(0, counted.length - keepCount));
    return prefix.filter((use) => isClearable(use, edit, rule)).length === reportedCount;
  });
  const { clearedCount = reportedCount } = edit;
  const isExpected = reportedCount === clearedCount;
  if (rules.length === 0 || (!isExpected && edit.isCorrected)) return { ...edit, stopReason: 'count' };
  return { ...edit, rules, clearedCount, ...(!isExpected && { isCorrected: true }) };
}
