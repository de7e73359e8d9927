import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { prepareLaunch } from '../../../src/main/agents/launch.ts';
import { applyConfigPlan, planConfigChanges } from '../../../src/main/agents/persistent-wrap.ts';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { buildStatusLineSetting } from '../../../src/main/agents/profiles/shared/status-line.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

const USER_STATUS_LINE = { type: 'command', command: '~/bin/status.sh' };

describe.for(['claude', 'copilot'])('a persistent wrap of %s', (id) => {
  const file = `.${id}/settings.json`;
  function setUpAgent(settings) {
    const sandbox = createSandboxHome();
    sandbox.write({ [file]: settings });
    const installation = sandbox.createInstallation();
    /** Applies `change`, and returns the agent's status line. */
    async function applyChange(change) {
      await applyConfigPlan(installation, planConfigChanges(installation, getAgentProfile(id), change));
      return JSON.parse(sandbox.read(file)).statusLine;
    }
    return { sandbox, applyChange };
  }

  test('adds the status line, and removes it on request, at a quit and on unwrapping', async () => {
    const { sandbox, applyChange } = setUpAgent({ model: 'opus' });
    const filesBefore = sandbox.readAllFiles();
    const statusLine = await applyChange({ wrap: 'proxy' });
    expect(statusLine.command).toContain(`statusline --agent ${id}`);
    expect(await applyChange({ lifted: true })).toBeUndefined();
    expect(await applyChange({ lifted: false })).toEqual(statusLine);
    expect(await applyChange({ wrap: 'proxy', statusLine: false })).toBeUndefined();
    expect(await applyChange({ wrap: 'proxy' })).toBeUndefined();
    expect(await applyChange({ wrap: 'proxy', statusLine: true })).toEqual(statusLine);
    await applyChange({ wrap: undefined });
    expect(sandbox.readAllFiles()).toEqual(filesBefore);
  });

  test("never replaces the user's own", async () => {
    const { applyChange } = setUpAgent({ statusLine: USER_STATUS_LINE });
    expect(await applyChange({ wrap: 'proxy', statusLine: true })).toEqual(USER_STATUS_LINE);
  });

  test.for([USER_STATUS_LINE, undefined])('keeps %j that the user sets afterwards', async (statusLine) => {
    const { sandbox, applyChange } = setUpAgent({});
    await applyChange({ wrap: 'proxy' });
    sandbox.write({ [file]: { ...JSON.parse(sandbox.read(file)), statusLine } });
    for (const change of [{ lifted: true }, { lifted: false }, { wrap: 'proxy' }, { wrap: undefined }])
      expect(await applyChange(change)).toEqual(statusLine);
  });
});

test.for([
  [{}, expect.objectContaining({ command: expect.stringContaining('statusline --agent claude') })],
  [{ statusLine: false }, undefined],
  [{ file: '.claude/settings.json' }, undefined],
  [{ file: '../项目 one/.claude/settings.local.json' }, undefined],
  [{ args: ['--settings', JSON.stringify({ statusLine: USER_STATUS_LINE })] }, USER_STATUS_LINE],
])("one launch of Claude Code with %j hides no status line of the user's", ([{ file, ...options }, expected]) => {
  const sandbox = createSandboxHome();
  if (file) sandbox.write({ [file]: { statusLine: USER_STATUS_LINE } });
  for (const mode of ['proxy', 'plugin']) {
    const launchOptions = { args: [], mode, tempDirectory: sandbox.env.TMPDIR, ...options };
    prepareLaunch(sandbox.createInstallation(), getAgentProfile('claude'), launchOptions);
    expect(JSON.parse(readFileSync(`${sandbox.env.TMPDIR}/settings.json`, 'utf8')).statusLine).toEqual(expected);
  }
});

test.skipIf(process.platform === 'win32')('the command passes any path through the shell unchanged', () => {
  const path = `/it's "$HOME" \`id\` 测试;*`;
  const args = ['-p', 'process.env.MODE + process.argv[1]', path];
  const { command } = buildStatusLineSetting({ command: process.execPath, args, env: { MODE: '1' } }, 'posix');
  expect(execFileSync('/bin/sh', ['-c', command], { encoding: 'utf8' })).toBe(`1${path}\n`);
});
