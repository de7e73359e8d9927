import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createLogStep, findMarkerHash, REQUEST_FORMATS } from '../support/conversations.ts';
import { startMockProvider } from '../support/provider.ts';
import { createSandboxHome } from '../support/sandbox.ts';
import { setUpTarballProject } from '../support/tarball.ts';

const { project } = setUpTarballProject();

/** Uses the installed CLI to start the service, compress and retrieve a log, and uninstall. */
async function runCliSmokeTest(node) {
  const sandbox = createSandboxHome();
  symlinkSync(node, join(sandbox.bin, 'node'));
  const provider = await startMockProvider();
  async function runInstalledCli(...args) {
    const { status, stdout, stderr } = await sandbox.run([join(project, 'node_modules/.bin/headroom'), ...args]);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  await runInstalledCli('config', 'set', 'upstream', provider.url);
  await runInstalledCli('config', 'set', 'port', '0');
  const { origin } = new URL(await runInstalledCli('dashboard', '--no-open'));
  expect(await (await fetch(`${origin}/dashboard`)).text()).toContain('<script');

  const step = createLogStep(1);
  const { path, request } = REQUEST_FORMATS.anthropic;
  const headers = { 'content-type': 'application/json' };
  await (await fetch(origin + path, { method: 'POST', headers, body: JSON.stringify(request([step])) })).text();
  const sent = provider.received[0].raw.toString();
  expect(sent.length).toBeLessThan(step.result.length / 3);
  expect(await runInstalledCli('retrieve', findMarkerHash(sent))).toBe(step.result);

  await runInstalledCli('uninstall', '--yes');
  expect(existsSync(sandbox.home.directory)).toBe(false);
}

describe.skipIf(process.platform === 'win32')('the CLI installed from the tarball', () => {
  it('runs without install scripts', () => runCliSmokeTest(process.execPath));
});
