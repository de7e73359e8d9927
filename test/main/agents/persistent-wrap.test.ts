import { existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createHostEnvironment } from '../../../src/main/agents/headroom-installation.ts';
import { buildLoginEntry } from '../../../src/main/agents/login-entry.ts';
import { applyConfigPlan, planConfigChanges } from '../../../src/main/agents/persistent-wrap.ts';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { probePort } from '../../../src/main/client/connect.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts';
import { createSandboxHome } from '../../support/sandbox.ts';
import { createSandboxWithStubAgent } from './support.ts';

/** Kills its process after `CRASH_AT_STEP` file system writes. */
const CRASH_INJECTOR = `
const fs = require('node:fs');
let remainingCount = Number(process.env.CRASH_AT_STEP);
for (const name of ['writeFileSync', 'renameSync', 'rmSync', 'symlinkSync']) {
  const original = fs[name];
  fs[name] = (...args) => (remainingCount-- === 0 ? process.kill(process.pid, 'SIGKILL') : original(...args));
}
require('node:module').syncBuiltinESMExports();`;

describe('a persistent wrap', () => {
  test.for(['wrap', 'unwrap'])(
    'kill -9 at any step of %s leaves a state that unwrap restores',
    { timeout: 120_000 },
    async (verb) => {
      const { sandbox, runCli } = await createSandboxWithStubAgent();
      sandbox.write({ 'crash-injector.cjs': CRASH_INJECTOR }, sandbox.root);
      await runCli(['wrap', 'claude']);
      const before = sandbox.readAllFiles();
      const claude = getAgentProfile('claude');
      const args = verb === 'wrap' ? ['wrap', 'claude', '--lasting'] : ['unwrap', 'claude'];
      let step = 0;
      for (let status = null; status === null; step++) {
        if (verb === 'unwrap')
          await applyConfigPlan(
            sandbox.createInstallation(),
            planConfigChanges(sandbox.createInstallation(), claude, { wrap: 'proxy' }),
          );
        const argv = [
          process.execPath,
          '--require',
          join(sandbox.root, 'crash-injector.cjs'),
          CLI_SCRIPT_PATH,
          ...args,
        ];
        ({ status } = await sandbox.run(argv, { CRASH_AT_STEP: `${step}` }));
        await applyConfigPlan(
          sandbox.createInstallation(),
          planConfigChanges(sandbox.createInstallation(), claude, { wrap: undefined }),
        );
        expect(sandbox.readAllFiles(), `killed at step ${step}`).toEqual(before);
      }
      expect(step).toBeGreaterThan(6);
    },
  );

  test('reports the file and line of a parse error, and changes no file', async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    sandbox.write({ '.claude/settings.json': '{\n  "model": opus\n}' });
    const before = sandbox.readAllFiles();
    const { status, stderr } = await runCli(['wrap', 'claude', '--lasting']);
    expect([status, sandbox.readAllFiles()]).toEqual([1, before]);
    expect(stderr).toContain(`${sandbox.resolvePath('.claude/settings.json')}, line 2, does not parse`);
  });

  test('rejects a Latin-1 file, because writing would corrupt it', () => {
    const sandbox = createSandboxHome();
    sandbox.write({ '.gemini/settings.json': { security: { auth: { selectedType: 'gemini-api-key' } } } });
    writeFileSync(sandbox.resolvePath('.env'), 'PASSWORD=süß\n', 'latin1');
    expect(() => planConfigChanges(sandbox.createInstallation(), getAgentProfile('gemini'), { wrap: 'proxy' })).toThrow(
      `${sandbox.resolvePath('.env')} is not saved as UTF-8`,
    );
  });

  test('writes through a dangling symlink, and keeps the symlink', async () => {
    const sandbox = createSandboxHome();
    const [link, target] = [sandbox.resolvePath('.codex/config.toml'), join(sandbox.root, 'dotfile.toml')];
    mkdirSync(sandbox.resolvePath('.codex'));
    symlinkSync(target, link);
    const setWrapMode = (wrap) =>
      applyConfigPlan(
        sandbox.createInstallation(),
        planConfigChanges(sandbox.createInstallation(), getAgentProfile('codex'), { wrap }),
      );
    await setWrapMode('proxy');
    expect(readFileSync(target, 'utf8')).toContain('openai_base_url');
    await setWrapMode(undefined);
    expect([readlinkSync(link), existsSync(target)]).toEqual([target, false]);
  });

  test('keeps a change that a running agent saves between planning and applying', async () => {
    const sandbox = createSandboxHome();
    sandbox.write({ '.claude.json': { starts: 1 } });
    const plan = planConfigChanges(sandbox.createInstallation(), getAgentProfile('claude'), { wrap: 'proxy' });
    sandbox.write({ '.claude.json': { starts: 2 } });
    await applyConfigPlan(sandbox.createInstallation(), plan);
    expect(JSON.parse(sandbox.read('.claude.json'))).toMatchObject({ starts: 2, mcpServers: { headroom: {} } });
    await applyConfigPlan(
      sandbox.createInstallation(),
      planConfigChanges(sandbox.createInstallation(), getAgentProfile('claude'), { wrap: undefined }),
    );
    expect(sandbox.readAllFiles()).toEqual({ '.claude.json': '{\n  "starts": 2\n}\n' });
  });

  test("OpenHands keeps a gateway that is set only in its SDK's variable", () => {
    const sandbox = createSandboxHome();
    sandbox.write({ '.openhands/agent_settings.json': { llm: { model: 'openai/gpt-5' } } });
    const installation = sandbox.createInstallation({ env: { OPENAI_API_BASE: 'https://gateway.example/v1' } });
    const { upstreams } = planConfigChanges(installation, getAgentProfile('openhands'), { wrap: 'proxy' });
    expect(Object.values(upstreams)).toEqual(['https://gateway.example/v1']);
  });

  test('--dry-run shows the diff, redacts secrets on changed lines, and does not start the service', async () => {
    const { sandbox, url, runCli } = await createSandboxWithStubAgent();
    const env = { ANTHROPIC_AUTH_TOKEN: 'hush', DB: 'postgres://me:hush@db', HEADERS: 'Authorization: Bearer hush' };
    sandbox.write({ '.claude/settings.json': JSON.stringify({ env }) });
    const before = sandbox.readAllFiles();
    const { stdout } = await runCli(['wrap', 'claude', '--dry-run']);
    expect(stdout).toContain(`"ANTHROPIC_BASE_URL": "${url}"`);
    expect(stdout).not.toContain('hush');
    expect([sandbox.readAllFiles(), sandbox.readDiscoveryFile()]).toEqual([before, undefined]);
  });

  test('uses CODEX_HOME, and unwrap --all works without it, without the service and despite an invalid file', async () => {
    const { sandbox, url, runCli } = await createSandboxWithStubAgent();
    sandbox.write({ '别处 codex/config.toml': 'model = "x"\n' });
    await runCli(['wrap', 'claude', '--lasting']);
    await runCli(['wrap', 'codex', '--lasting'], { CODEX_HOME: sandbox.resolvePath('别处 codex') });
    expect(sandbox.read('别处 codex/config.toml')).toContain(url);
    await sandbox.killService();
    sandbox.write({ '.claude/settings.json': '{ broken' });

    expect(await runCli(['unwrap', '--all'])).toMatchObject({ status: 1, stderr: expect.stringContaining('line 1') });
    expect(sandbox.read('别处 codex/config.toml')).toBe('model = "x"\n');
  });

  test('the MCP server starts the service, which updates the edits to its new port', async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    await runCli(['wrap', 'claude', '--lasting']);
    await sandbox.killService();
    const port = await probePort(0);
    await runCli(['config', 'set', 'port', `${port}`]);
    const { command, args } = JSON.parse(sandbox.read('.claude.json')).mcpServers.headroom;

    await sandbox.run([command, ...args], { HEADROOM_HOME: '' });

    expect(sandbox.readDiscoveryFile().url).toBe(`http://127.0.0.1:${port}`);
    await expect.poll(() => sandbox.read('.claude/settings.json')).toContain(`:${port}"`);
  });

  test('mcp install persists across wrap and unwrap, and needs no service', async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    const before = sandbox.readAllFiles();
    const isInstalled = async () => JSON.parse((await runCli(['mcp', 'status', '--json'])).stdout).hosts[0].installed;
    await runCli(['mcp', 'install']);
    await runCli(['mcp', 'serve']);
    expect(sandbox.readDiscoveryFile()).toBeUndefined();

    await runCli(['wrap', 'claude', '--lasting']);
    await runCli(['unwrap', 'claude']);
    expect(await isInstalled()).toBe(true);
    await runCli(['mcp', 'uninstall']);
    expect([await isInstalled(), sandbox.readAllFiles()]).toEqual([false, before]);
  });
});

describe('the login entry', () => {
  test.for([
    ['linux', /systemd\/user\/headroom-\w+\.service$/, '"proxy" "--home" "/data/R&D 100%% $$x 数据"'],
    ['darwin', /Library\/LaunchAgents\/headroom-\w+\.plist$/, '<string>/data/R&amp;D 100% $x 数据</string>'],
    ['win32', /Startup\/headroom-\w+\.cmd$/, '"proxy" "--detach" "--home" "/data/R&D 100%% $x 数据"\r\n'],
  ])('on %s, quotes a path as one argument', ([platform, path, args]) => {
    const sandbox = createSandboxHome();
    const host = createHostEnvironment(
      sandbox.createInstallation({ platform, env: { USERPROFILE: sandbox.userHome } }),
    );
    const entry = buildLoginEntry(resolveDataPaths({ HEADROOM_HOME: '/data/R&D 100% $x 数据' }), host);
    expect(entry.path).toMatch(path);
    expect(entry.text).toContain(args);
  });

  test('exists until the last agent is unwrapped', async () => {
    const sandbox = createSandboxHome();
    const installation = sandbox.createInstallation();
    const setWrapMode = (id, wrap) =>
      applyConfigPlan(installation, planConfigChanges(installation, getAgentProfile(id), { wrap }));
    const { link, text } = buildLoginEntry(installation.paths, createHostEnvironment(installation));
    await setWrapMode('claude', 'proxy');
    await setWrapMode('codex', 'proxy');
    await setWrapMode('claude', undefined);
    expect(readFileSync(link, 'utf8')).toBe(text);
    await setWrapMode('codex', undefined);
    expect(sandbox.readAllFiles()).toEqual({});
  });
});
