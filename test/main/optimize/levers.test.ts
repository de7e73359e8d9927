import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planConfigChanges } from '../../../src/main/agents/persistent-wrap.ts';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { readAgentSetup } from '../../../src/main/optimize/agent-setup.ts';
import { createSteps, declareTool, writeHistory } from '../../support/history.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

const CLAUDE_SETTINGS = '{\n  // Mine.\n  "permissions": { "deny": ["Bash(rm *)"] }\n}\n';
const TOOLS = ['Bash', 'Read', 'Workflow', 'Agent'].map(declareTool);

function setUpUser(steps = createSteps(9, { pauseIndexes: [2, 4, 6] }), history = { tools: TOOLS }) {
  const sandbox = createSandboxHome();
  sandbox.write({ '.claude/settings.json': CLAUDE_SETTINGS });
  writeHistory(sandbox.userHome, steps, history);
  async function runOptimize(...args) {
    const { status, stdout, stderr } = await sandbox.runCli(['optimize', ...args]);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  return { sandbox, runOptimize };
}

test('lists, applies and undoes recommendations, and shows the realized saving beside the forecast', async () => {
  const { sandbox, runOptimize } = setUpUser();
  const filesBefore = sandbox.readAllFiles();
  expect(await runOptimize()).toMatch(/cache warm during pauses: \$\d+\.\d+ a month \(\d\d\.\d%\)\n.*\n {2}Drawback: /);
  expect(existsSync(sandbox.home.directory)).toBe(false);

  await runOptimize('apply', 'claude-tools', '--keep', 'Agent');
  await runOptimize('apply', 'keep-warm');
  expect(sandbox.read('.claude/settings.json')).toMatch(/"deny": \["Bash\(rm \*\)",\s*"Workflow"\]/);
  expect(JSON.parse(readFileSync(sandbox.home.settings, 'utf8'))).toEqual({ keepWarm: true });

  writeHistory(sandbox.userHome, createSteps(9), { count: 1, endsAt: Date.now() + 6 * 3_600_000, tools: [TOOLS[0]] });
  const { recommendations, applied, realized } = JSON.parse(await runOptimize('--json'));
  expect(recommendations.map(({ id }) => id)).toEqual([]);
  expect(applied.map(({ id }) => id)).toEqual(['claude-tools', 'keep-warm']);
  expect(realized['claude-tools']).toMatchObject({ requests: 10, share: expect.closeTo(applied[0].forecast.share, 1) });

  await runOptimize('undo', '--all');
  expect(sandbox.readAllFiles()).toMatchObject(filesBefore);
  expect(JSON.parse(readFileSync(sandbox.home.settings, 'utf8'))).toEqual({});
});

test('rejects what is not recommended or not applied, and changes nothing', async () => {
  const { sandbox } = setUpUser(createSteps(9));
  const getError = async (...args) => (await sandbox.runCli(['optimize', ...args])).stderr;
  expect(await getError('apply', 'claude-tools', 'claude-cache-ttl')).toMatch(
    /"claude-cache-ttl" is not recommended. It would have cost/,
  );
  expect(await getError('undo', 'keep-warm')).toContain('"keep-warm" is not applied. Applied: none.');
  expect(sandbox.read('.claude/settings.json')).toBe(CLAUDE_SETTINGS);
});

test('keeps the edits through `unwrap --all`, and reverts them on uninstall', async () => {
  const { sandbox, runOptimize } = setUpUser(undefined, { tools: [...TOOLS, declareTool('ToolSearch')] });
  await runOptimize('apply', 'claude-tools');
  expect((await sandbox.runCli(['unwrap', '--all'])).stdout).toContain('No agent is wrapped.');
  expect(sandbox.read('.claude/settings.json')).toContain('headroom-ts.deferral');

  const wrapPlan = planConfigChanges(sandbox.createInstallation(), getAgentProfile('claude'), { wrap: 'plugin' });
  const directoryEdits = wrapPlan.after.changes.filter(({ path }) => path.includes('CLAUDE_CODE_PLUGIN_DIRS'));
  expect(directoryEdits.map(({ value }) => value)).toEqual([`${sandbox.home.plugin}:${sandbox.home.deferralPlugin}`]);

  await sandbox.runCli(['uninstall', '--yes']);
  expect(sandbox.read('.claude/settings.json')).toBe(CLAUDE_SETTINGS);
  expect(existsSync(sandbox.home.directory)).toBe(false);
});

test.for([
  ['claude', '.claude/settings.json', {}, ['tool', 'Workflow'], 'defer'],
  ['claude', '.claude/settings.json', { disableAllHooks: true }, ['tool', 'Workflow'], 'disable'],
  ['claude', '.claude/settings.json', {}, ['tool', 'Edit'], undefined],
  ['claude', '.claude/settings.json', { skillOverrides: { poems: 'on' } }, ['skill', 'poems'], undefined],
  ['claude', '.claude/settings.json', '{ invalid', ['tool', 'Workflow'], undefined],
  ['opencode', '.config/opencode/opencode.json', { permission: { '*': 'ask' } }, ['tool', 'task'], 'disable'],
  ['opencode', '.config/opencode/opencode.json', { permission: { task: 'allow' } }, ['tool', 'task'], undefined],
  ['codex', '.codex/config.toml', '', ['tool', 'web'], 'disable'],
  ['codex', '.codex/config.toml', 'web_search = "live"\n', ['tool', 'web'], undefined],
  ['gemini', '.gemini/settings.json', { tools: { exclude: ['web_fetch'] } }, ['tool', 'web_fetch'], undefined],
])('%s with %s as %j hides %j by: %s', ([agent, file, config, [kind, name], expectedMethod]) => {
  const sandbox = createSandboxHome();
  sandbox.write({ [file]: config });
  expect(
    readAgentSetup(sandbox.createInstallation(), agent).selectHidingMethod({ kind, name }, { hasToolSearch: true }),
  ).toBe(expectedMethod);
});
