import { existsSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { findServiceUrl } from '../../../src/main/client/index.ts';
import { spawnProxy } from '../../support/cli.ts';
import { callServiceUrl, createTempDataPaths, startProxy } from '../../support/service.ts';

it('keeps serving when a health issue cannot be printed', async () => {
  const home = createTempDataPaths();
  const { url, child } = await spawnProxy(home, []);
  child.stderr.destroy();
  const fetchHealthIssues = async () => (await (await fetch(`${url}/health`)).json()).problems;
  for (const [settings, cause] of [
    ['{ broken', 'not valid JSON'],
    ['{"level": "none"}', 'Invalid setting'],
  ]) {
    writeFileSync(home.settings, settings);
    await expect.poll(fetchHealthIssues, { timeout: 10_000 }).toEqual([expect.stringContaining(cause)]);
  }
});

it('replaces a token that a full disk left empty', async () => {
  const { url, home } = await startProxy();
  writeFileSync(home.token, '');
  expect(await callServiceUrl(home, `${url}/control/about`)).toMatchObject({ folder: home.directory });
});

it("a stopping service keeps its successor's discovery file", async () => {
  const oldProxy = await startProxy();
  const { home, url, close } = await startProxy({ home: oldProxy.home });
  await oldProxy.close();
  expect(await findServiceUrl(home)).toBe(url);
  await close();
  expect(existsSync(home.discoveryFile)).toBe(false);
});

it.each(['SIGTERM', 'SIGKILL'])('reclaims the discovery file after a later service exits on %s', async (signal) => {
  const { home, url } = await startProxy();
  const laterProxy = await spawnProxy(home, []);
  expect(await findServiceUrl(home)).toBe(laterProxy.url);
  laterProxy.child.kill(signal);
  await expect.poll(() => findServiceUrl(home), { timeout: 10_000 }).toBe(url);
});

it('omits the message of an internal error from /health and the output', async () => {
  const { url, tenantContext, logLines } = await startProxy();
  tenantContext.healthIssues.report('rewrite-failed', new SyntaxError('"hunter2" is not valid JSON'));
  const { problems } = await (await fetch(`${url}/health`)).json();
  expect(problems).toEqual([expect.stringContaining('SyntaxError')]);
  expect([problems, logLines].map((lines) => lines.join().includes('hunter2'))).toEqual([false, false]);
  expect(logLines).toEqual([expect.stringMatching(/SyntaxError at .*resilience\.test\.ts/)]);
});
