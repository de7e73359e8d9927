import { expect, test } from 'vitest';
import { applyClearingReport, COUNTING_RULES, computeKeepCount } from '../../../src/core/pruning/provider-edit.ts';
import { selectClearedIds } from '../../support/clearing-provider.ts';
import { createSeededDistributions } from '../../support/extras.ts';

const PLANNED_USE_COUNT = 20;

/** Returns the ids that a provider with `behavior` clears in each request, until the edit stops. */
function replayConversation(uses, behavior) {
  let edit = { lastCallId: uses[PLANNED_USE_COUNT - 1].id, excludedTools: ['Skill'], rules: COUNTING_RULES };
  const clearedSets = [];
  for (let useCount = 30; useCount <= uses.length && !edit.stopReason; useCount++) {
    const sentUses = uses.slice(0, useCount);
    const blocks = sentUses.flatMap(({ id, name, resultChars }) => [
      { type: 'tool_use', id, name },
      { tool_use_id: id, content: 'x'.repeat(resultChars) },
    ]);
    const keep = { value: computeKeepCount(sentUses, edit) };
    clearedSets.push(selectClearedIds(blocks, { keep, trigger: keep, exclude_tools: edit.excludedTools }, behavior));
    edit = applyClearingReport(edit, sentUses, clearedSets.at(-1).length);
  }
  return { clearedSets, isStopped: edit.stopReason !== undefined };
}

test.for([0, 50, 64].flatMap((minChars) => [false, true].map((countsExcluded) => ({ minChars, countsExcluded }))))(
  'with a provider that counts by %o, starts within the plan and deviates at most once before it stops',
  (behavior) => {
    const { sampleUniform, sampleLogNormal } = createSeededDistributions(5);
    const replays = Array.from({ length: 40 }, () =>
      replayConversation(
        Array.from({ length: 60 }, (_, id) => ({
          id,
          name: sampleUniform() < 0.1 ? 'Skill' : 'Bash',
          resultChars: Math.round(sampleLogNormal(300, 1.5)),
        })),
        behavior,
      ),
    );
    for (const { clearedSets, isStopped } of replays) {
      expect(Math.max(...clearedSets[0])).toBeLessThan(PLANNED_USE_COUNT);
      const deviations = clearedSets.filter((ids) => `${ids}` !== `${clearedSets[0]}`);
      expect(deviations.length).toBeLessThanOrEqual(isStopped ? 2 : 1);
    }
    expect(replays.filter(({ isStopped }) => isStopped).length).toBeLessThan(replays.length / 4);
  },
);
