import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, vi } from 'vitest';
import { MODEL_MANIFESTS } from '../../../src/core/models/manifest.ts';
import { OriginalsSearchIndex } from '../../../src/core/store/catalog/search-index.ts';
import { findServiceUrl } from '../../../src/main/client/index.ts';
import { setAutostart } from '../../../src/main/platform/autostart.ts';
import { resolveDataPathsFromDirectory } from '../../../src/main/platform/data-paths.ts';
import { createSandboxHome } from '../../support/sandbox.ts';
import { createSandboxWithStubAgent } from '../agents/support.ts';

const [MODEL] = MODEL_MANIFESTS;
const MODEL_FILES = Object.fromEntries(
  Object.values(MODEL.files).map(({ path }) => [`models/${MODEL.name}/${path}`, '']),
);

async function runCommands(runCli, lines, env) {
  for (const line of lines) {
    const { status, stderr } = await runCli(line.split(' '), env);
    expect(status, `${line}: ${stderr}`).toBe(0);
  }
}

describe('uninstall', { timeout: 90_000 }, () => {
  it('restores the machine to its state before installation', async () => {
    const { sandbox, runCli, url } = await createSandboxWithStubAgent();
    const { home, userHome } = sandbox;
    const before = sandbox.readAllFiles();
    await runCommands(runCli, ['config set log.requests true', 'wrap claude --lasting', 'skill install claude']);
    await runCommands(runCli, ['memory add Ships on Tuesdays', 'team add ada']);
    await sandbox.run(['claude']);
    setAutostart(true, ['/opt/headroom', '--hidden'], { XDG_CONFIG_HOME: join(userHome, '.config') });
    new OriginalsSearchIndex(home.searchIndex, home.store).close();
    await runCommands(runCli, ['memory add A tenant has files too'], {
      HEADROOM_HOME: join(home.directory, 'tenants/ada'),
    });
    sandbox.write(
      { ...MODEL_FILES, 'headroom-ts.chromium/Cookies': '', 'running/headroom-1/mcp.json': '' },
      home.directory,
    );

    const installed = sandbox.readAllFiles();
    expect((await runCli(['uninstall', '--dry-run', '--yes'])).stdout).toContain(`Would delete ${home.store}`);
    expect([sandbox.readAllFiles(), await findServiceUrl(home)]).toEqual([installed, url]);

    expect((await runCli(['uninstall'])).stdout).toContain('Kept the data');
    expect([sandbox.readAllFiles(), existsSync(home.store)]).toEqual([before, true]);
    expect(readdirSync(join(userHome, '.claude'))).toEqual(['settings.json']);
    await expect(fetch(`${url}/health`)).rejects.toThrow();

    expect(JSON.parse((await runCli(['uninstall', '--yes', '--json'])).stdout)).toMatchObject({ left: [] });
    expect(existsSync(home.directory)).toBe(false);
  });

  it("deletes no user file when the data directory is the user's home, even with matching names", async () => {
    const sandbox = createSandboxHome();
    const names = ['service.json', 'service.log', 'log.jsonl', 'ledger.db', 'token.1.tmp', 'desktop/todo.txt'];
    const nested = ['journals/2026.json', 'memory/0123456789abcd.db', 'running/2026/route.gpx', 'tenants/flat/token'];
    sandbox.write({
      ...Object.fromEntries([...names, ...nested].map((name) => [name, `My own ${name}`])),
      ...MODEL_FILES,
      [`models/${MODEL.name}/README.md`]: 'My own copy',
      token: '0123456789abcdef0123456789abcdef',
      '.claude/skills/headroom/SKILL.md': '---\nname: headroom\n---\nMy own skill',
      '.config/autostart/headroom.desktop': 'Name=Headroom\nExec=another-program',
    });
    new Sqlite(sandbox.resolvePath('store.db')).exec('CREATE TABLE products (name)').close();
    const env = { HEADROOM_HOME: sandbox.userHome };
    sandbox.write({ 'settings.json': { 'editor.tabSize': 2 } });
    sandbox.write({ 'roster.db': '' }, sandbox.cwd);
    symlinkSync(sandbox.cwd, resolveDataPathsFromDirectory(sandbox.userHome).chromium);
    const before = sandbox.readAllFiles();
    await runCommands(sandbox.runCli, ['memory add Ships on Tuesdays'], env);
    expect(sandbox.readAllFiles()).not.toEqual(before);
    await runCommands(sandbox.runCli, ['uninstall --yes'], env);
    expect(sandbox.readAllFiles()).toEqual(before);
  });

  it("keeps the data while an agent's settings cannot be restored", async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    await runCommands(runCli, ['wrap claude --lasting --hook']);
    sandbox.write({ '.claude/settings.json': '{"model": ' });
    expect(await runCli(['uninstall', '--yes'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('line 1'),
    });
    expect(readdirSync(sandbox.home.journals)).toEqual(['claude.json']);
  });
});

describe('stop', () => {
  /** Starts a background service with one request in flight until `finishResponse` is called. */
  async function startBusyService() {
    let finishResponse;
    const { sandbox, runCli, provider, url } = await createSandboxWithStubAgent((_request, response) => {
      finishResponse = () => response.end('{"complete":true}');
    });
    await runCommands(runCli, ['dashboard --no-open']);
    const responseBody = fetch(`${url}/v1/messages`, { method: 'POST', body: '{}' }).then(
      (response) => response.json(),
      () => 'aborted',
    );
    await vi.waitFor(() => expect(provider.received).toHaveLength(1), 10_000);
    return { sandbox, runCli, responseBody, finishResponse };
  }

  it('waits for a response in flight', async () => {
    const { sandbox, runCli, responseBody, finishResponse } = await startBusyService();
    const stopping = runCli(['stop', '--json']);
    setTimeout(finishResponse, 2000);
    expect(await responseBody).toEqual({ complete: true });
    expect([JSON.parse((await stopping).stdout), sandbox.readDiscoveryFile()]).toEqual([{ stopped: true }, undefined]);
    expect(await runCli(['stop'])).toMatchObject({ status: 0, stdout: 'The service is not running.\n' });
  });

  it('aborts it with --now', async () => {
    const { runCli, responseBody } = await startBusyService();
    await runCommands(runCli, ['stop --now']);
    expect(await responseBody).toBe('aborted');
  });
});
