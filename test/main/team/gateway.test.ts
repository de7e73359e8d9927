import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { createLogStep, REQUEST_FORMATS, sendSteps } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { openWebSocket, sendRawRequest, sendWebSocketRequest, startWebSocketProvider } from '../../support/proxy.ts';
import { defineTenantIsolationTests } from './contract.ts';
import { createMemberClient, startTeam } from './support.ts';

describe('on SQLite', () => defineTenantIsolationTests(startTeam));

it('serves only the probes and the dashboard assets without a token', async () => {
  const team = await startTeam();
  const publicPaths = ['/health', '/livez', '/readyz', '/dashboard'];
  for (const path of publicPaths) expect((await fetch(team.url + path)).status).toBe(200);
  for (const token of ['', `hrt_${'0'.repeat(48)}`, readOrCreateToken(team.home)]) {
    for (const path of ['/stats', '/metrics', '/mcp', '/v1/retrieve/abc', '/control/about', '/v1/models'])
      expect((await createMemberClient(team, token).send(path)).status).toBe(401);
  }
  const errorResponse = await createMemberClient(team, '').post('/v1/messages', {});
  expect(await errorResponse.json()).toMatchObject({ type: 'error', error: { type: 'authentication_error' } });
  await expect(openWebSocket(team)).rejects.toThrow('401');
  expect(team.provider.received).toEqual([]);
});

it("forbids a tenant to change settings or agents, or to read the gateway host's data", async () => {
  const { ada, home, provider } = await startTeam();
  for (const route of [
    'GET settings',
    'PATCH settings',
    'GET agents',
    'PUT agents/claude',
    'POST agents/lift',
    'POST retirement',
    'PATCH telemetry',
    'POST audit',
    'GET memory',
  ]) {
    const [method, path] = route.split(' ');
    expect([route, (await ada.send(`/control/${path}`, { method })).status]).toEqual([route, 403]);
  }
  expect(await ada.read('/control/about')).toEqual({ version: expect.any(String), tenant: 'ada', demo: false });
  expect([existsSync(home.settings), provider.received]).toEqual([false, []]);
});

it("forwards the provider's key but never the member token, in any location", async () => {
  const { url, ada, provider } = await startTeam();
  const { token } = ada;
  const key = { 'x-api-key': 'sk-ant-synthetic' };
  const fetchStatus = async (path, headers) =>
    (await sendRawRequest(url + path, { headers: { ...key, ...headers } })).status;
  expect([
    await fetchStatus(`/t/${token}/p/shop/v1/messages?beta=true`, { host: 'gateway.test', referer: `/t/${token}/` }),
    await fetchStatus('/v1/messages', { 'x-headroom-proxy-token': token, 'api-key': token }),
    await fetchStatus('/v1/messages', { authorization: `bearer ${token}` }),
    await fetchStatus(`/t/${token}/v1/messages?key=${token}`),
    await fetchStatus(`/p/shop/t/${token}/v1/messages`, { 'x-headroom-proxy-token': token }),
  ]).toEqual([200, 200, 200, 400, 400]);
  expect(provider.received).toMatchObject(Array(3).fill({ url: expect.stringMatching(/^\/v1/), headers: key }));
  expect(JSON.stringify(provider.received.map(({ url, headers }) => [url, headers]))).not.toContain('hrt_');
});

it("authenticates each request on a load balancer's shared connection by its own token", async () => {
  const { url, ada, bob } = await startTeam();
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const fetchTenantName = async (token, headers) => {
    const options = { method: 'GET', agent, headers: { 'x-headroom-proxy-token': token, ...headers } };
    return JSON.parse((await sendRawRequest(`${url}/control/about`, options)).bytes).tenant;
  };
  expect(await fetchTenantName(ada.token, { connection: 'upgrade', upgrade: 'h2c' })).toBe('ada');
  expect([await fetchTenantName(bob.token), await fetchTenantName('')]).toEqual(['bob', undefined]);
  agent.destroy();
});

it('writes no token or key to a file, and no token, key or project to the log', async () => {
  const team = await startTeam({ overrides: { log: { requests: true } } });
  const headers = { 'x-api-key': 'sk-ant-synthetic' };
  await team.ada.forwardRequest(
    `/t/${team.ada.token}/p/canary/v1/messages`,
    REQUEST_FORMATS.anthropic.request([createLogStep(1)]),
    headers,
  );
  await team.close();
  const paths = readdirSync(team.home.directory, { recursive: true }).map((name) => join(team.home.directory, name));
  const files = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  expect(files.join()).not.toMatch(/hrt_|synthetic/);
  expect(team.logLines.join()).not.toMatch(/hrt_|synthetic|canary|payment/);
  expect(team.logLines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ event: 'request', tenant: 'ada', path: '/v1/messages', shortened: 1 }),
  );
});

it('proxies a WebSocket, closes it once the budget is spent, and rejects the next', async () => {
  const provider = await startWebSocketProvider();
  const { ada, roster } = await startTeam({ provider });
  const accepted = once(provider.sockets, 'connection');
  const socket = await openWebSocket(ada, { headers: { host: 'gateway.test' } });
  expect((await accepted)[1].url).toBe('/v1/responses');
  const closed = once(socket, 'close');
  await roster.setBudget('ada', { usd: 0.000_001, per: 'day' });
  // An unknown token makes the gateway reload its members immediately.
  await fetch(`${ada.url.replace(/.$/, (last) => (last === '0' ? '1' : '0'))}/stats`);
  await sendWebSocketRequest(socket, { model: 'gpt-5.4', input: [] });
  expect((await closed)[0]).toBe(1001);
  await expect(openWebSocket(ada)).rejects.toThrow('402');
});

it('drains: fails /readyz, keeps serving, and completes an in-flight response', async () => {
  let finish;
  const provider = await startMockProvider((_request, response) => {
    if (finish) return response.end('{}');
    response.write('begun, ');
    finish = () => response.end('ended');
  });
  const { url, ada, bob, close } = await startTeam({ provider, drainMs: 3000 });
  const [runningResponse, events] = [await ada.post('/v1/messages', {}), await ada.send('/control/events')];
  const closed = close();
  expect([(await fetch(`${url}/readyz`)).status, (await fetch(`${url}/livez`)).status]).toEqual([503, 200]);
  expect(await sendSteps(bob, [])).toEqual([]);
  expect(provider.received).toHaveLength(2);
  await events.text();
  finish();
  expect(await runningResponse.text()).toBe('begun, ended');
  await closed;
  await expect(fetch(`${url}/livez`)).rejects.toThrow();
});
