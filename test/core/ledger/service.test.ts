import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished, vi } from 'vitest';
import { loadTokenCounter } from '../../../src/core/tokens/count.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { runHeadroom } from '../../support/cli.ts';
import {
  createLogStep,
  findMarkerHash,
  generateServiceLog,
  RETRIEVE_TOOL_NAME,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { callServiceUrl, createTempDataPaths, startProxy } from '../../support/service.ts';

const countTokens = await loadTokenCounter();

/** Simulates a provider that caches each request and reports a cache read for it in the next. */
function createCachingResponder() {
  let cachedTokens = 0;
  return ({ raw }, response) => {
    const tokens = countTokens(raw.toString());
    const usage = {
      cache_read_input_tokens: cachedTokens,
      cache_creation_input_tokens: tokens - cachedTokens,
      output_tokens: 20,
    };
    cachedTokens = tokens;
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ usage }));
  };
}

const callControlRoute = (proxy, path) => callServiceUrl(proxy.home, `${proxy.url}/control/${path}`);
const fetchWithToken = (proxy, path) =>
  fetch(`${proxy.url}/control/${path}`, { headers: { authorization: `Bearer ${readOrCreateToken(proxy.home)}` } });
const createSmallStep = (index) => ({ name: 'Bash', input: { command: `echo ${index}` }, result: `${index}` });

it('reports the same totals to the tray, the dashboard, /stats, /metrics, the CLI and the MCP tool', async () => {
  const proxy = await startProxy({ respond: createCachingResponder() });
  await sendConversation(proxy, [createLogStep(1), ...Array.from({ length: 9 }, (_, index) => createSmallStep(index))]);
  const { totals } = await callControlRoute(proxy, 'savings?period=today');
  const [{ tokensBefore, tokensAfter }] = (await callControlRoute(proxy, 'requests/1')).results;
  expect(totals.usd.saved).toBeCloseTo(((tokensBefore - tokensAfter) * 2.15 * 3) / 1e6, 8);
  expect(totals.usd.net).toBeGreaterThan(0);

  expect((await callControlRoute(proxy, 'status')).today).toEqual(totals);
  expect((await (await fetchWithToken(proxy, 'savings/export?format=json')).json()).totals).toEqual(totals);
  expect(await (await fetchWithToken(proxy, 'savings/export')).text()).toContain(totals.usd.net.toFixed(6));
  const stats = await (await fetch(`${proxy.url}/stats`)).json();
  expect(stats).toMatchObject({ cost: { savings_usd: totals.usd.net }, tokens: { saved: totals.tokens.net } });
  const metrics = await (await fetch(`${proxy.url}/metrics`)).text();
  expect(metrics).toContain(`headroom_net_saved_usd ${totals.usd.net}\n`);
  expect(metrics).toContain('headroom_overhead_ms_count{billing="key",status="2xx"} 10\n');

  await proxy.close();
  expect(JSON.parse(runHeadroom(proxy.home, ['savings', '--json']).stdout).totals).toEqual(totals);
  const client = new Client({ name: 'test', version: '1' });
  const args = [CLI_SCRIPT_PATH, 'mcp', 'serve', '--home', proxy.home.directory];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: 'headroom_stats', arguments: {} });
  expect(content[0].text).toContain(`Net saved in all: $${totals.usd.net.toFixed(4)}`);
});

it('reports a net loss for an agent that retrieves all omitted text', async () => {
  const proxy = await startProxy({ respond: createCachingResponder() });
  const steps = [];
  for (const seed of [1, 2]) {
    steps.push(createLogStep(seed));
    const hash = findMarkerHash((await sendSteps(proxy, steps)).at(-1));
    if (!hash) break;
    steps.push({ name: RETRIEVE_TOOL_NAME, input: { hash }, result: generateServiceLog(seed) });
    await sendSteps(proxy, steps);
  }
  const { totals, byKind } = await callControlRoute(proxy, 'savings');
  expect(totals.retrievals).toBeGreaterThanOrEqual(2);
  expect(totals.usd.net).toBeLessThan(0);
  expect(byKind).toMatchObject([{ name: 'log', retrievals: totals.retrievals }]);
});

it('marks a modified request that the provider rejected', async () => {
  const proxy = await startProxy({ respond: (_request, response) => response.writeHead(400).end('{}') });
  await sendSteps(proxy, [createLogStep(1)]);
  await sendSteps(proxy, [createSmallStep(1)]);
  const { requests } = await callControlRoute(proxy, 'requests?rejected=true');
  expect(requests).toMatchObject([{ status: 400, changed: true, rejected: true, tokens: { net: 0 } }]);
  expect(runHeadroom(proxy.home, ['savings']).stdout).toContain('refused 1 request that Headroom had changed');
});

it('flushes the last request on close, and stores no key or result text', async () => {
  const proxy = await startProxy({ respond: createCachingResponder() });
  await sendSteps(proxy, [createLogStep(1)], { headers: { authorization: 'Bearer sk-ant-oat01-fake-key' } });
  await proxy.close();
  const report = JSON.parse(runHeadroom(proxy.home, ['savings', '--json']).stdout);
  expect(report).toMatchObject({ totals: { requests: 1 }, apiEquivalent: true });
  expect(readFileSync(proxy.home.ledger, 'latin1')).not.toMatch(/fake-key|card processor/);
});

it('reports a corrupt ledger once, keeps proxying, and recovers when the file is deleted', async () => {
  const home = createTempDataPaths();
  writeFileSync(home.ledger, 'not a database'.repeat(100));
  const proxy = await startProxy({ home, respond: createCachingResponder() });
  expect(findMarkerHash((await sendConversation(proxy, [createLogStep(1), createLogStep(2)]))[1])).toBeDefined();
  expect(await callControlRoute(proxy, 'status')).toMatchObject({ state: 'degraded', today: null });
  expect(proxy.logLines).toEqual([
    expect.stringMatching(/^Savings are not being recorded: .*ledger\.db.*Move it away/),
  ]);
  expect(runHeadroom(home, ['savings'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^.*Move it away.*\n$/),
  });
  rmSync(home.ledger);
  await sendSteps(proxy, [createLogStep(3)]);
  expect((await callControlRoute(proxy, 'savings')).totals.requests).toBe(3);
});

it('streams change events, and closes while a stream is open', async () => {
  const proxy = await startProxy();
  const { body } = await fetchWithToken(proxy, 'events');
  let streamText = '';
  const streamEnded = (async () => {
    for await (const text of body.pipeThrough(new TextDecoderStream())) streamText += text;
  })();
  await sendSteps(proxy, [createSmallStep(1)]);
  proxy.settings.set('paused', true);
  for (const type of ['hello', 'ledger', 'settings']) {
    await vi.waitFor(() => expect(streamText).toContain(`data: {"type":"${type}"}\n\n`), 20_000);
  }
  expect(await callControlRoute(proxy, 'status')).toMatchObject({ state: 'paused', paused: true });
  await proxy.close();
  await streamEnded;
});

it.each([
  ['savings?period=year', 400],
  ['requests?limit=0', 400],
  ['requests/x', 400],
  ['requests/7', 404],
])('responds to /control/%s with %i', async (path, status) => {
  expect((await fetchWithToken(await startProxy(), path)).status).toBe(status);
});

it('prints a hint for an empty ledger, and creates no file', () => {
  const home = createTempDataPaths();
  expect(runHeadroom(home, ['savings']).stdout).toContain(' wrap claude`');
  expect(readdirSync(home.directory)).toEqual([]);
});
