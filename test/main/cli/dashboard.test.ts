import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { createCliEnvironment, runHeadroom, spawnProxy } from '../../support/cli.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths } from '../../support/service.ts';

const NOBODY_UID = 65_534;

/** Runs `headroom dashboard` with a mock browser that records its arguments and exits with `browserStatus`. */
async function openDashboard(browserStatus = 0) {
  const home = createTempDataPaths();
  const { url } = await spawnProxy(home, []);
  const script = `#!/bin/sh\ncd "$HOME"; echo "$@" > new; mv new given; exit ${browserStatus}`;
  writeFileSync(join(home.directory, 'browser'), script, { mode: 0o755 });
  const env = createCliEnvironment(home, { PATH: `${home.directory}:${process.env.PATH}`, BROWSER: 'browser' });
  const child = spawn(process.execPath, [CLI_SCRIPT_PATH, 'dashboard'], { env });
  onTestFinished(() => child.kill());
  const completion = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  const link = await vi.waitFor(() => readFileSync(join(home.directory, 'given'), 'utf8').trim(), 10_000);
  return {
    link,
    completion,
    token: readOrCreateToken(home),
    signedInUrl: `${url}/dashboard#token=${readOrCreateToken(home)}`,
  };
}

const fetchWithoutRedirect = (link) => fetch(link, { redirect: 'manual' });

describe.runIf(process.platform === 'linux')('the browser', () => {
  it('receives a single-use redirect instead of the token', async () => {
    const { link, completion, token, signedInUrl } = await openDashboard();
    expect(link).not.toContain(token);
    expect((await fetchWithoutRedirect(new URL('/guessed', link))).status).toBe(403);
    expect((await fetchWithoutRedirect(link)).headers.get('location')).toBe(signedInUrl);
    expect(await completion).toEqual([`${signedInUrl}\n`, '', [0, null]]);
    await expect(fetchWithoutRedirect(link)).rejects.toThrow();
  });

  it.runIf(process.getuid?.() === 0)('is rejected if it runs as another user', async () => {
    const { link, signedInUrl } = await openDashboard();
    const fetchArgs = ['-e', `fetch('${link}', { redirect: 'manual' }).then(({ status }) => console.log(status))`];
    expect(execFileSync(process.execPath, fetchArgs, { uid: NOBODY_UID, cwd: '/', env: {}, encoding: 'utf8' })).toBe(
      '403\n',
    );
    expect((await fetchWithoutRedirect(link)).headers.get('location')).toBe(signedInUrl);
  });

  it('is not awaited if it fails to start', async () => {
    const { completion, signedInUrl } = await openDashboard(1);
    expect(await completion).toEqual([`${signedInUrl}\n`, expect.stringContaining('Paste the URL'), [0, null]]);
  });
});

it('starts the service on a free port if the configured one is in use', async () => {
  const home = createTempDataPaths();
  const { port } = new URL((await startMockProvider()).url);
  runHeadroom(home, ['config', 'set', 'port', port]);
  onTestFinished(() => runHeadroom(home, ['stop', '--now']));
  const { stdout, stderr } = runHeadroom(home, ['dashboard', '--no-open']);
  expect(stderr).toContain(`Another program has port ${port}`);
  expect((await fetch(stdout.trim())).status).toBe(200);
});
