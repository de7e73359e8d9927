import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { createLogStep, sendSteps } from '../../support/conversations.ts';
import { generateSourceLines, READ_STEP_FACTORIES } from '../../support/file-steps.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

async function fetchStatus(url, headers) {
  const [response] = await once(request(url, { headers, agent: false }).end(), 'response');
  return response.resume().statusCode;
}

it.each(['/health', '/v1/models', '/control/settings'])(
  '%s rejects a non-loopback Host or a different Origin',
  async (path) => {
    const { url, provider, home } = await startProxy();
    const authorization = `Bearer ${readOrCreateToken(home)}`;
    for (const crossOriginHeaders of [
      { host: 'localhost.example.com' },
      { origin: 'https://example.com' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ]) {
      expect(await fetchStatus(url + path, { authorization, ...crossOriginHeaders })).toBe(403);
    }
    expect(provider.received).toEqual([]);
    expect(await fetchStatus(url + path, { authorization, origin: url })).toBe(200);
  },
);

it('the control routes require the token, and are never forwarded', async () => {
  const { url, provider, home } = await startProxy();
  expect(await fetchStatus(`${url}/control/settings`)).toBe(401);
  expect(await fetchStatus(`${url}/control/settings`, { authorization: 'Bearer guess' })).toBe(401);
  expect(await fetchStatus(`${url}/control/mistyped`, { authorization: `Bearer ${readOrCreateToken(home)}` })).toBe(
    404,
  );
  expect(provider.received).toEqual([]);
});

it("forwards an Electron client's fetch, but not a browser's navigation or its cookies", async () => {
  const { url, provider } = await startProxy();
  const cookie = 'session=of-another-local-app';
  expect(await fetchStatus(`${url}/`, { cookie, 'sec-fetch-dest': 'document' })).toBe(404);
  expect(await fetchStatus(`${url}/favicon.ico`, { cookie, 'sec-fetch-dest': 'image' })).toBe(404);
  expect(provider.received).toEqual([]);
  expect(await fetchStatus(`${url}/health`, { 'sec-fetch-dest': 'document' })).toBe(200);
  expect(await fetchStatus(`${url}/v1/models`, { 'sec-fetch-dest': 'empty' })).toBe(200);
});

it("no content of one conversation appears in another's request", async () => {
  const proxy = await startProxy();
  const createReadStep = (path, lines) => READ_STEP_FACTORIES['Read with tabs'](path, lines, 1);
  await sendSteps(proxy, [createReadStep('canary/a.ts', [...generateSourceLines(1), 'canary'])], {
    question: 'Where is the canary?',
  });
  await sendSteps(proxy, [createReadStep('other/a.ts', generateSourceLines(1))], { question: 'Where is the bird?' });
  expect(proxy.provider.received.at(-1).raw.toString()).not.toMatch(/canary|same as/);
});

it.each(['/control', '/v1/compress/', '/p/shop/v1/compress'])(
  '%s, which resembles a Headroom route, is not forwarded',
  async (path) => {
    const { post, provider } = await startProxy();
    expect((await post(path, { messages: [] })).status).toBe(404);
    expect(provider.received).toEqual([]);
  },
);

it('no header or path can select an arbitrary upstream', async () => {
  const [proxy, other] = [await startProxy(), await startMockProvider()];
  await proxy.post('/v1/messages', {}, { 'x-headroom-base-url': other.url });
  await proxy.post(`//${new URL(other.url).host}/v1/messages`, {});
  await proxy.post(`/u/${encodeURIComponent(other.url)}/v1/messages`, {});
  expect(other.received).toEqual([]);
});

it('a key reaches the provider, and no file or log', async () => {
  const proxy = await startProxy();
  await sendSteps(proxy, [createLogStep(1)], { headers: { 'x-api-key': 'sk-ant-synthetic-key' } });
  expect(proxy.provider.received[0].headers['x-api-key']).toBe('sk-ant-synthetic-key');
  await proxy.close();
  const files = readdirSync(proxy.home.directory).map((name) =>
    readFileSync(join(proxy.home.directory, name), 'latin1'),
  );
  expect(files.join()).toContain('payment 1 failed');
  expect([...files, ...proxy.logLines].join()).not.toContain('synthetic-key');
});

it.skipIf(process.platform === 'win32')(
  'in a world-readable directory, each file is accessible only to its owner',
  async () => {
    const home = createTempDataPaths();
    chmodSync(home.directory, 0o755);
    const proxy = await startProxy({ home });
    proxy.settings.set('log.requests', true);
    await sendSteps(proxy, [createLogStep(1)]);
    for (const path of ['originals?query=payment', 'savings']) {
      await fetchStatus(`${proxy.url}/control/${path}`, { authorization: `Bearer ${readOrCreateToken(home)}` });
    }
    const names = readdirSync(home.directory);
    expect(names).toEqual(expect.arrayContaining(['store.db', 'search.db', 'ledger.db', 'log.jsonl']));
    expect(names.filter((name) => statSync(join(home.directory, name)).mode & 0o077)).toEqual([]);
  },
);
