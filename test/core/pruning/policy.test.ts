import { expect, test } from 'vitest';
import { planPruning } from '../../../src/core/pruning/policy.ts';

const LONG_TEXT = 'x'.repeat(8000);
const createRead = (path, text = LONG_TEXT) => ['Read', { file_path: path }, text];
const createCommand = (command, text = LONG_TEXT) => ['Bash', { command }, text];
const PLAIN_STEPS = [createRead('a.ts'), createCommand('make'), createCommand('make check')];

/** Plans for a conversation with one request per step in `oldSteps`, followed by 10 more. A call's id is its index. */
function planSteps(oldSteps, options) {
  const entries = [...oldSteps, ...Array(10).fill(createCommand('ls'))].flatMap(([name, input, text], index) => [
    { type: 'call', id: `${index}`, name, input },
    { type: 'result', callId: `${index}`, text, path: [] },
  ]);
  const plan = planPruning(entries, { method: 'proxy', ...options?.(entries.filter(({ type }) => type === 'result')) });
  return plan && { indexes: plan.results.map(({ callId }) => Number(callId)), excludedTools: plan.excludedTools };
}

test.for([
  ['a skill', ['Skill', { skill: 'deploy' }, LONG_TEXT]],
  ['a skill file', createCommand('sed -n 1,200p ~/.codex/skills/deploy/SKILL.md')],
  ['an instruction file', createRead('C:\\app\\CLAUDE.local.md')],
  ['a rule', createRead('/app/.cursor/rules/style.mdc')],
  ["a subagent's report", ['Agent', {}, LONG_TEXT]],
  ["a background subagent's report", ['TaskOutput', {}, LONG_TEXT]],
  ["the user's answer", ['AskUserQuestion', {}, LONG_TEXT]],
  [
    "the user's feedback",
    createCommand('rm x', `The user doesn't want to proceed. The reason the user said:\n${LONG_TEXT}`),
  ],
  ['a queued message', createRead('b.ts', `${LONG_TEXT}\n<system-reminder>\nThe user sent a new message`)],
])('keeps %s', ([, step]) => {
  expect(planSteps([step, ...PLAIN_STEPS]).indexes).toEqual([1, 2, 3]);
  expect(planSteps([step, ...PLAIN_STEPS, createRead('c.ts')], () => ({ method: 'provider' })).indexes).not.toContain(
    0,
  );
});

test('for the provider, a protected result ends the prefix or excludes its tool, whichever clears more', () => {
  const planForProvider = (steps) => planSteps(steps, () => ({ method: 'provider' }));
  const [read, instructions, command] = [createRead('a.ts'), createRead('AGENTS.md'), createCommand('make')];
  expect(planForProvider([read, read, instructions, command])).toEqual({ indexes: [0, 1], excludedTools: [] });
  expect(planForProvider([read, instructions, command, command])).toEqual({ indexes: [2, 3], excludedTools: ['Read'] });
});

test('keeps what a visible back-reference leads to, directly or through another', () => {
  const sourceIndexes = { 8: 2, 2: 0, 3: 1 };
  const { indexes } = planSteps([...PLAIN_STEPS, ...PLAIN_STEPS], (results) => ({
    getSources: ({ callId }) => [results[sourceIndexes[callId]] ?? []].flat(),
  }));
  expect(indexes).toEqual([1, 3, 4, 5]);
});

test('declines if little is left to clear, counting the compressed size', () => {
  expect(planSteps(PLAIN_STEPS, (results) => ({ clearedResults: new Set(results.slice(0, 2)) }))).toBeUndefined();
  expect(planSteps(PLAIN_STEPS, () => ({ getSentText: () => 'x'.repeat(1000) }))).toBeUndefined();
});
