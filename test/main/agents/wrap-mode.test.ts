import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ConfigTransaction } from '../../../src/main/agents/config-edits/transaction.ts';
import { readJournal } from '../../../src/main/agents/journal.ts';
import { applyConfigPlan, planConfigChanges } from '../../../src/main/agents/persistent-wrap.ts';
import { claudeProfile } from '../../../src/main/agents/profiles/claude/index.ts';
import { chooseWrapMode, requireWrapMode } from '../../../src/main/agents/wrap-mode.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

const createLogin = (organizationType) => ({ '.claude.json': { oauthAccount: { organizationType } } });
const createPolicy = (policy, name = 'managed-settings.json') => ({ [`../managed/${name}`]: policy });
const enableCloud = (name) => ({ '.claude/settings.json': { env: { [`CLAUDE_CODE_USE_${name}`]: '1' } } });

function chooseMode(files, requestedMode, version) {
  const sandbox = createSandboxHome();
  sandbox.write(files);
  if (version) sandbox.install('claude', `console.log('${version} (Claude Code)')`);
  return chooseWrapMode(sandbox.createInstallation(), claudeProfile, requestedMode);
}

describe("Claude Code's mode", () => {
  it.for([
    [createLogin('claude_team'), 'server-managed'],
    [createLogin('claude_enterprise'), 'server-managed'],
    [createLogin('claude_max'), 'Remote Control'],
    [createPolicy({ allowedProviders: ['anthropic'] }), 'managed-settings.json'],
    [createPolicy({ model: 'opus' }, 'managed-settings.d/10-model.json'), '10-model.json'],
    [{ '.claude/remote-settings.json': { permissions: {} } }, 'remote-settings.json'],
    [enableCloud('BEDROCK'), 'SigV4'],
    [enableCloud('VERTEX'), 'CLOUD_ML_REGION'],
    ...['FOUNDRY', 'MANTLE', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD'].map((name) => [enableCloud(name), name]),
  ])('is the plugin with %j, unless the proxy is requested', async ([files, text]) => {
    const reason = expect.stringContaining(text);
    expect(await chooseMode(files)).toEqual({ mode: 'plugin', reason, summaries: expect.anything() });
    expect(await chooseMode(files, 'proxy')).toMatchObject({ mode: 'proxy', reason });
  });

  it('is the proxy without a login or a policy', async () => {
    expect(await chooseMode({ '.claude/remote-settings.json': {} })).toMatchObject({
      mode: 'proxy',
      reason: undefined,
    });
  });

  it.for([
    [createPolicy({ disableAllHooks: true }), 'disableAllHooks'],
    [createPolicy({ allowManagedHooksOnly: true }), 'allowManagedHooksOnly'],
    [createPolicy({ disableSideloadFlags: true }), 'disableSideloadFlags'],
    [createPolicy({ pluginConfigs: { guard: { options: { allowManagedModsOnly: true } } } }), 'allowManagedModsOnly'],
    [createLogin('claude_team'), 'this is 2.1.99', '2.1.99'],
  ])('is rejected with %j, with the alternative and its cost', async ([files, cause, version]) => {
    const choice = await chooseMode(files, undefined, version);
    expect(() => requireWrapMode(choice)).toThrow(new RegExp(`${cause}.*wrap claude --proxy.*(policy|server-managed)`));
  });

  it('states the context limit that an old version has behind the proxy', async () => {
    const getReason = async (version) => (await chooseMode({}, undefined, version)).reason;
    expect(await getReason('2.1.284')).toMatch(/2\.1\.284 limits the context window to 200K.*2\.1\.285/);
    expect(await getReason('2.1.285')).toBeUndefined();
  });

  it('falls back to the proxy only if that affects no policy', async () => {
    expect(await chooseMode(createLogin('claude_pro'), undefined, '2.1.99')).toMatchObject({ mode: 'proxy' });
    expect(requireWrapMode(await chooseMode(createLogin('claude_pro'), undefined, '2.2.0'))).toBe('plugin');
  });
});

describe('a persistent wrap with the plugin', () => {
  it("keeps the user's plugin directories and output limit", async () => {
    const sandbox = createSandboxHome();
    const env = { CLAUDE_CODE_PLUGIN_DIRS: '/mods/mine', BASH_MAX_OUTPUT_LENGTH: '9000' };
    sandbox.write({ '.claude/settings.json': { env } });
    const installation = sandbox.createInstallation();
    await applyConfigPlan(installation, planConfigChanges(installation, claudeProfile, { wrap: 'plugin' }));
    expect(JSON.parse(sandbox.read('.claude/settings.json')).env).toEqual({
      ...env,
      CLAUDE_CODE_PLUGIN_DIRS: `/mods/mine:${sandbox.home.plugin}`,
    });
  });

  it("replaces version 0.1's hook when that hook next runs", async () => {
    const sandbox = createSandboxHome();
    const value = { matcher: 'Bash|Grep|mcp__.*', hooks: [{ type: 'command', command: '/bin/node /cli.js hook' }] };
    const file = sandbox.resolvePath('.claude/settings.json');
    sandbox.write({ '.claude/settings.json': { model: 'opus' } });
    const transaction = new ConfigTransaction();
    const undoLog = transaction.apply([{ file, path: ['hooks', 'PostToolUse'], value, append: true }]);
    transaction.commit();
    const journal = { wish: { wrap: 'hook' }, at: 1, url: '', command: ['node', 'cli.js'], variables: {}, ...undoLog };
    sandbox.write({ 'claude.json': journal }, sandbox.home.journals);

    expect(await sandbox.runCli(['hook', '--home', sandbox.home.directory])).toEqual({
      status: 0,
      stdout: '',
      stderr: '',
    });

    const settings = JSON.parse(sandbox.read('.claude/settings.json'));
    expect(settings).toMatchObject({ model: 'opus', env: { CLAUDE_CODE_PLUGIN_DIRS: sandbox.home.plugin } });
    expect(settings.hooks).toBeUndefined();
    expect(readJournal(sandbox.home, 'claude').wish.wrap).toBe('plugin');
    expect(existsSync(join(sandbox.home.plugin, 'hooks/register.js'))).toBe(true);
  });
});
