import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { createTextStyler } from '../../../src/main/reports/color.ts';
import { formatStatusLine } from '../../../src/main/reports/status-line.ts';
import { createCliEnvironment } from '../../support/cli.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createJsonResponder } from '../../support/proxy.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

const NOW = Date.UTC(2027, 0, 9);
const MINUTE_MS = 60_000;

describe('the line', () => {
  const createTotals = (net, spent, unit = 'usd') => ({
    requests: 1,
    usd: null,
    [unit]: { net, spent, wouldHaveSaved: 2 },
  });
  const report = { state: 'on', level: 'balanced', scope: 'conversation', totals: createTotals(1, 3), quota: [] };

  it.each([
    [{}, 'saved $1.00 (25%)'],
    [{ scope: 'today', apiEquivalent: true }, 'saved $1.00 (25%) at API prices today'],
    [{ totals: createTotals(-0.003, 1) }, 'cost $0.0030'],
    [{ totals: createTotals(12_000, 12_000, 'tokens') }, 'saved 12K tokens (50%)'],
    [{ level: 'observe' }, 'would have saved $2.00'],
    [{ totals: undefined }, 'has seen no request yet'],
    [{ state: 'paused', totals: undefined }, 'is paused'],
    [{ state: 'degraded' }, 'has a problem · saved $1.00 (25%)'],
    [{ cache: { expiresAt: NOW + 4.5 * MINUTE_MS } }, 'saved $1.00 (25%) · cache 4m left'],
    [{ cache: { expiresAt: NOW, lapseUsd: 1.5 } }, 'saved $1.00 (25%) · cache expired, next request +$1.50'],
    [{ cache: { expiresAt: null } }, 'saved $1.00 (25%)'],
    [{ quota: [{ name: '5h', used: 0.29, resetsAt: null }] }, 'saved $1.00 (25%) · 5h 29% used'],
    [
      { quota: [{ name: '5h', used: 0.996, resetsAt: NOW + MINUTE_MS }] },
      'saved $1.00 (25%) · 5h 99% used, resets in 1m',
    ],
    [{ quota: [{ name: '5h', used: 0.9, resetsAt: NOW }] }, 'saved $1.00 (25%)'],
  ])('with %j reads "%s"', (changes, expected) => {
    expect(formatStatusLine({ ...report, ...changes }, createTextStyler(false, {}), NOW)).toBe(`Headroom ${expected}`);
  });
});

describe('headroom statusline', () => {
  function runStatusLine(home, { agent, session = {}, env = { NO_COLOR: '1' }, nodeFlags = [] } = {}) {
    const args = [...nodeFlags, CLI_SCRIPT_PATH, 'statusline', ...(agent ? ['--agent', agent] : [])];
    const result = promisify(execFile)(process.execPath, args, { env: createCliEnvironment(home, env) });
    result.child.stdin.end(typeof session === 'string' ? session : JSON.stringify(session));
    return result;
  }

  it("shows the session's own saving, cache and quota, and without an agent today's", async () => {
    const respond = createJsonResponder({ usage: { input_tokens: 0, cache_creation_input_tokens: 4000 } });
    const proxy = await startProxy({ respond });
    const { path, request } = REQUEST_FORMATS.anthropic;
    await proxy.forwardRequest(path, request([createLogStep(1)]), { 'x-claude-code-session-id': 'a/b?' });
    await proxy.forwardRequest(`/p/shop${path}`, request([createLogStep(2)]));
    const pollLine = (options) => expect.poll(async () => (await runStatusLine(proxy.home, options)).stdout);

    const session = { session_id: 'a/b?', rate_limits: { five_hour: { used_percentage: 23.4, resets_at: 4e9 } } };
    await pollLine({ agent: 'claude', session }).toMatch(
      /^Headroom saved \$0\.\d+ \(\d+%\) · cache 4m left · 5h 23% used\n$/,
    );
    await pollLine().toMatch(/^Headroom saved .* today · cache 4m left\n$/);
    const copilotSession = (tokenCount) => ({
      cwd: '/work/shop',
      cost: { total_duration_ms: MINUTE_MS },
      context_window: { last_call_input_tokens: tokenCount },
    });
    await pollLine({ agent: 'copilot', session: copilotSession(4000) }).toMatch(/^Headroom saved .* cache 4m left\n$/);
    for (const [agent, session] of [
      ['claude', { session_id: 'other' }],
      ['claude', 'not JSON'],
      ['copilot', copilotSession(5000)],
    ])
      await pollLine({ agent, session }).toBe('Headroom has seen no request yet\n');
  });

  it('without a service prints one phrase, in color only for an agent or a terminal', async () => {
    const home = createTempDataPaths();
    const plainResult = { stdout: 'Headroom is not running\n', stderr: '' };
    expect(await runStatusLine(home, { agent: 'claude' })).toEqual(plainResult);
    expect(await runStatusLine(home, { env: {} })).toEqual(plainResult);
    expect((await runStatusLine(home, { agent: 'claude', env: {} })).stdout).toBe(
      '\x1b[2mHeadroom is not running\x1b[22m\n',
    );
  });

  it.each([
    ['another program', createJsonResponder({ pid: 1 }), 'not running'],
    ['a service that does not respond', () => {}, 'not responding'],
  ])('sends no token to %s', async (_, respond, state) => {
    const [home, { url, received }] = [createTempDataPaths(), await startMockProvider(respond)];
    writeFileSync(home.discoveryFile, JSON.stringify({ url, pid: process.pid }));
    writeFileSync(home.token, 'secret');
    expect(await runStatusLine(home)).toEqual({ stdout: `Headroom is ${state}\n`, stderr: '' });
    expect(received.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it('loads neither the other commands nor `fetch`', async () => {
    const preload = `data:text/javascript,import { readFileSync } from 'node:fs'; import Module from 'node:module';
      const sources = [];
      Module.registerHooks({ load: (url, context, next) => (url.startsWith('file:') && sources.push(readFileSync(new URL(url))), next(url, context)) });
      process.on('exit', () => console.error(sources.join().includes('CommanderError'), process.moduleLoadList.join().includes('undici')));`;
    const { home } = await startProxy();
    expect((await runStatusLine(home, { agent: 'claude', nodeFlags: ['--import', preload] })).stderr).toBe(
      'false false\n',
    );
  });
});
