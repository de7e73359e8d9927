import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { runHeadroom, spawnProxy } from '../../support/cli.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { callServiceUrl, createTempDataPaths, startProxy } from '../../support/service.ts';

const usage = { input_tokens: 100, cache_read_input_tokens: 300, output_tokens: 5 };
const respond = (_request, response) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'message', usage }));

const createControlClient = (home, url) => (method, path, body) =>
  callServiceUrl(home, `${url}/control/telemetry${path}`, method, body);

async function sendRequest(url, model = 'claude-sonnet-4-5-20250929') {
  const body = JSON.stringify({ ...REQUEST_FORMATS.anthropic.request([createLogStep(1)]), model });
  const headers = { 'x-api-key': 'sk-fake' };
  await (await fetch(`${url}/p/secret-project/v1/messages`, { method: 'POST', headers, body })).text();
}

async function startTelemetryProxy({ collect, optIn = true } = {}) {
  const collector = await startMockProvider(collect);
  const proxy = await startProxy({ respond });
  const callControl = createControlClient(proxy.home, proxy.url);
  await callControl('PATCH', '', { endpoint: collector.url, ...(optIn && { enabled: true }) });
  const sendTraffic = (model) =>
    Promise.all([once(proxy.tenantContext.events, 'exchange'), sendRequest(proxy.url, model)]);
  return { ...proxy, collector, callControl, sendTraffic, sendBeacon: () => callControl('POST', '/send') };
}

beforeEach(() => {
  for (const name of ['DO_NOT_TRACK', 'HEADROOM_BEACON', 'HEADROOM_TELEMETRY']) vi.stubEnv(name, undefined);
});
afterEach(() => vi.useRealTimers());

describe('the beacon', () => {
  it('counts and sends nothing until the user opts in', async () => {
    const { collector, callControl, sendTraffic, sendBeacon } = await startTelemetryProxy({ optIn: false });
    await sendTraffic();
    expect(await sendBeacon()).toMatchObject({ state: 'off', preview: { traffic: { requests: 0 } }, log: [] });
    await callControl('PATCH', '', { enabled: true });
    await sendBeacon();
    expect(collector.received).toEqual([]);
  });

  it('sends exactly what it previewed, once, and logs it', async () => {
    const { collector, callControl, sendTraffic, sendBeacon } = await startTelemetryProxy();
    await sendTraffic();
    await sendTraffic();
    const { preview } = await callControl('GET', '');
    expect(preview).toEqual({
      schema: 1,
      traffic: { requests: 2, failed: 0 },
      compression: { results: 1, shortened: { log: 1 }, savedShare: expect.any(Number) },
      cache: { hitRate: 0.75 },
      models: { 'claude-sonnet-4-5': 2 },
      system: { os: process.platform },
    });
    await sendBeacon();
    const { log } = await sendBeacon();
    expect(collector.received.map(({ raw }) => `${raw}`)).toEqual([JSON.stringify(preview)]);
    expect(log).toEqual([{ at: expect.any(Number), endpoint: collector.url, payload: preview }]);
    expect((await callControl('DELETE', '/log')).log).toEqual([]);
  });

  it('sends automatically every 15 minutes', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const { collector, sendTraffic } = await startTelemetryProxy();
    await sendTraffic();
    vi.advanceTimersByTime(15 * 60_000);
    await expect.poll(() => collector.received).toHaveLength(1);
  });

  it('never sends a private model name', async () => {
    const { collector, sendTraffic, sendBeacon } = await startTelemetryProxy();
    for (const model of [
      'acme-prod-eastus',
      'ft:gpt-4o-2024-08-06:acme::a1b2',
      'claude-sonnet-4-5-acme',
      'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/acme',
    ])
      await sendTraffic(model);
    await sendBeacon();
    const [{ raw, json, headers }] = collector.received;
    expect(json.models.other).toBeGreaterThanOrEqual(3);
    expect(raw + JSON.stringify(headers)).not.toMatch(/acme|123456789012|secret-project|sk-fake/);
  });

  it('omits disabled categories', async () => {
    const { collector, callControl, sendTraffic, sendBeacon } = await startTelemetryProxy();
    await callControl('PATCH', '', { categories: { models: false, system: false } });
    await sendTraffic();
    await sendBeacon();
    expect(Object.keys(collector.received[0].json)).toEqual(['schema', 'traffic', 'compression', 'cache']);
  });

  it('previews but sends nothing once the endpoint is removed', async () => {
    const { collector, callControl, sendTraffic, sendBeacon } = await startTelemetryProxy();
    await callControl('PATCH', '', { endpoint: null });
    await sendTraffic();
    expect(await sendBeacon()).toMatchObject({ state: 'no-endpoint', preview: { traffic: { requests: 1 } } });
    expect(collector.received).toEqual([]);
  });

  it('does not follow a redirect, and logs the error', async () => {
    const redirectTarget = await startMockProvider();
    const collect = (_request, response) => response.writeHead(307, { location: redirectTarget.url }).end();
    const { sendTraffic, sendBeacon } = await startTelemetryProxy({ collect });
    await sendTraffic();
    expect((await sendBeacon()).log[0].error).toBe('The collector responded with status 307.');
    expect(redirectTarget.received).toEqual([]);
  });

  it('rejects an endpoint that is not a URL, and stays disabled', async () => {
    const { callControl } = await startTelemetryProxy({ optIn: false });
    await expect(callControl('PATCH', '', { enabled: true, endpoint: 'metrics' })).rejects.toThrow(/http or https URL/);
    expect((await callControl('GET', '')).state).toBe('off');
  });
});

describe('disabling telemetry', () => {
  it.each([
    ['the setting', 'telemetry.enabled', false],
    ['offline mode', 'offline', true],
  ])('with %s discards unsent counts', async (_name, key, value) => {
    const { collector, settings, sendTraffic, sendBeacon } = await startTelemetryProxy();
    await sendTraffic();
    settings.set(key, value);
    await sendTraffic();
    await sendBeacon();
    settings.set(key, !value);
    expect((await sendBeacon()).state).toBe('on');
    expect(collector.received).toEqual([]);
  });

  it('aborts a beacon in flight', async () => {
    const { collector, callControl, sendTraffic, sendBeacon } = await startTelemetryProxy({ collect: () => {} });
    await sendTraffic();
    const sending = sendBeacon();
    await once(collector.server, 'request');
    await callControl('PATCH', '', { enabled: false });
    expect((await sending).log[0].error).toBe('The request was aborted.');
  });

  async function spawnOptedInProxy(flags = [], env = {}) {
    const [collector, provider, home] = [
      await startMockProvider(),
      await startMockProvider(respond),
      createTempDataPaths(),
    ];
    writeFileSync(home.settings, JSON.stringify({ telemetry: { enabled: true, endpoint: collector.url } }));
    const { url } = await spawnProxy(home, ['--upstream', provider.url, ...flags], env);
    await sendRequest(url);
    return { collector, home, callControl: createControlClient(home, url) };
  }

  it.each([
    ['DO_NOT_TRACK=1', [], { DO_NOT_TRACK: '1', HEADROOM_BEACON: 'on' }],
    ['HEADROOM_BEACON=off', [], { HEADROOM_BEACON: 'off' }],
    ['HEADROOM_TELEMETRY=OFF', [], { HEADROOM_TELEMETRY: 'OFF', HEADROOM_BEACON: 'on' }],
    ['offline mode', ['--offline'], {}],
  ])('with %s overrides the setting', async (cause, flags, env) => {
    const { collector, callControl } = await spawnOptedInProxy(flags, env);
    expect(await callControl('POST', '/send')).toMatchObject({ state: 'forced-off', forcedOffBy: [cause] });
    expect(collector.received).toEqual([]);
  });

  it('with `headroom telemetry off` applies to the running service', async () => {
    const { collector, home, callControl } = await spawnOptedInProxy([], { DO_NOT_TRACK: '0' });
    expect(JSON.parse(runHeadroom(home, ['telemetry', 'preview']).stdout).traffic.requests).toBe(1);
    expect(runHeadroom(home, ['telemetry'], { env: { DO_NOT_TRACK: '1' } }).stderr).toMatch(/started without DO_NOT/);
    expect(runHeadroom(home, ['telemetry', 'off']).stdout).toMatch(/Telemetry is off/);
    expect((await callControl('POST', '/send')).preview.traffic.requests).toBe(0);
    expect(collector.received).toEqual([]);
  });
});

it('is enabled and disabled from the command line while no service is running', () => {
  const home = createTempDataPaths();
  const runTelemetry = (...args) => runHeadroom(home, ['telemetry', ...args]).stdout;
  expect(runTelemetry()).toMatch(/is off/);
  expect(runTelemetry('on')).toMatch(/runs no collector/);
  expect(runTelemetry('on', '--endpoint', 'https://metrics.example/')).toMatch(/sends to https:\/\/metrics.example/);
  expect(runTelemetry('log')).toBe('Nothing has been sent.\n');
  expect(JSON.parse(runTelemetry('off', '--json'))).toMatchObject({ state: 'off', enabled: false });
});
