import { execSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { resolveCliCommand, rewriteCliCommands } from '../../../src/main/platform/cli-command.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { spawnProxy } from '../../support/cli.ts';
import { createTempDataPaths, createTempDirectory, startProxy } from '../../support/service.ts';

const fetchAs = (token, url, method = 'GET') => fetch(url, { method, headers: { authorization: `Bearer ${token}` } });
const fetchKey = async (url, token) => (await (await fetchAs(token, `${url}/dashboard/sign-in`, 'POST')).json()).key;
const fetchStatus = async (url, token) => (await fetchAs(token, `${url}/control/about`)).status;

async function signChallenge(url, key) {
  const { challenge } = await (await fetch(`${url}/dashboard/sign-in`)).json();
  return createHmac('sha256', key).update(challenge).digest('hex');
}

it("a browser's key outlasts a restart, but its signature does not, and neither works on another port", async () => {
  const paths = createTempDataPaths();
  const { url, kill } = await spawnProxy(paths, []);
  const key = await fetchKey(url, readOrCreateToken(paths));
  const signature = await signChallenge(url, key);
  expect([await fetchStatus(url, signature), await fetchStatus(url, key)]).toEqual([200, 401]);
  expect([await fetchKey(url, signature), await fetchKey(url, 'guess')]).toEqual([undefined, undefined]);

  const other = await startProxy({ home: paths });
  expect(await fetchStatus(other.url, await signChallenge(other.url, key))).toBe(401);

  await kill();
  await spawnProxy(paths, ['--port', new URL(url).port]);
  expect([await fetchStatus(url, signature), await fetchStatus(url, await signChallenge(url, key))]).toEqual([
    401, 200,
  ]);

  rmSync(paths.token);
  expect(await fetchStatus(url, await signChallenge(url, key))).toBe(401);
});

it('the root URL leads a browser to the dashboard, and is forwarded for an API client', async () => {
  const { url, provider } = await startProxy();
  expect((await fetch(url, { headers: { accept: 'text/html' } })).url).toBe(`${url}/dashboard`);
  expect(provider.received).toEqual([]);
  await fetch(url, { method: 'HEAD' });
  expect(provider.received).toHaveLength(1);
});

describe.skipIf(process.platform === 'win32')('the command that messages name', () => {
  function createBinDirectory(path = 'bin') {
    const directory = join(createTempDirectory(), path);
    mkdirSync(directory, { recursive: true });
    return directory;
  }

  it('runs this installation on its data directory, although another program is named headroom', () => {
    const paths = createTempDataPaths();
    const directory = createBinDirectory();
    writeFileSync(join(directory, 'headroom'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    for (const PATH of [directory, `${directory}:${dirname(process.execPath)}`]) {
      const env = { PATH, HOME: directory };
      expect(execSync(`${resolveCliCommand(paths, env)} config path`, { env, encoding: 'utf8' })).toBe(
        `${paths.settings}\n`,
      );
    }
  });

  it.each([
    ['bin', /^Run `headroom doctor`\.$/],
    ['node_modules/.bin', /^Run `.+cli\.js'? doctor`\.$/],
  ])('with a link in %s matches %s', (path, expected) => {
    const PATH = createBinDirectory(path);
    symlinkSync(CLI_SCRIPT_PATH, join(PATH, 'headroom'));
    expect(rewriteCliCommands('Run `headroom doctor`.', { PATH })).toMatch(expected);
  });
});
