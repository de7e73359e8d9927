import { expect, it } from 'vitest';
import {
  createLogStep,
  findMarkerHash,
  generateServiceLog,
  REQUEST_FORMATS,
  sendSteps,
} from '../../support/conversations.ts';
import { callMcpTool } from '../../support/mcp.ts';
import { createMemberClient } from './support.ts';

const POLL_OPTIONS = { timeout: 15_000 };
const fetchRequestCount = async (tenant) => (await tenant.read('/stats')).requests.total;
const getStatus = async (response) => (await response).status;

/** Contract tests for SQLite and PostgreSQL. `start` runs `startTeam` on an empty database. */
export function defineTenantIsolationTests(start) {
  it("returns 404 for another tenant's hash on every route that accepts a hash", async () => {
    const { ada, bob } = await start();
    const hash = findMarkerHash((await sendSteps(ada, [createLogStep(1)]))[0]);
    const routes = [
      (tenant) => tenant.post('/v1/retrieve', { hash }),
      (tenant) => tenant.post('/v1/retrieve', { hash, query: 'payment' }),
      (tenant) => tenant.send(`/v1/retrieve/${hash}`),
      ...['', '/records', '/download'].map((suffix) => (tenant) => tenant.send(`/control/originals/${hash}${suffix}`)),
      (tenant) => tenant.send(`/control/originals/${hash}`, { method: 'DELETE' }),
    ];
    const call = { tool_call: { id: 'a', input: { hash } } };
    const canRetrieve = async (tenant) => (await (await tenant.post('/v1/retrieve/tool_call', call)).json()).success;
    expect([await canRetrieve(bob), await canRetrieve(ada)]).toEqual([false, true]);
    for (const route of routes) expect([await getStatus(route(bob)), await getStatus(route(ada))]).toEqual([404, 200]);
  });

  it("saves a large original from the shared worker only in its tenant's store", async () => {
    const { ada, bob } = await start();
    const result = generateServiceLog(1, 20_000);
    const hash = findMarkerHash((await sendSteps(ada, [{ ...createLogStep(1), result }]))[0]);
    expect((await (await ada.post('/v1/retrieve', { hash })).json()).original_content).toBe(result);
    expect(await getStatus(bob.post('/v1/retrieve', { hash }))).toBe(404);
  });

  it("lists, searches and purges only the tenant's own originals", async () => {
    const { ada, bob } = await start();
    for (const seed of [1, 2]) await sendSteps(ada, [createLogStep(seed)]);
    await sendSteps(bob, [createLogStep(3)]);
    const search = `/control/originals?kind=log&since=1&query=${encodeURIComponent('"payment 2 FAILED"')}`;
    expect(await ada.read(search)).toMatchObject({ count: 2, entries: [{ excerpt: { match: 'payment 2 failed' } }] });
    expect(await bob.read(search)).toMatchObject({ count: 1, entries: [] });
    expect(await (await bob.send('/control/originals', { method: 'DELETE' })).json()).toEqual({ deleted: 1 });
    expect((await ada.read('/control/originals')).entries).toHaveLength(2);
  });

  it("never replays one tenant's compression record to another", async () => {
    const { ada, bob } = await start();
    const steps = [createLogStep(1), createLogStep(2)];
    expect(findMarkerHash((await sendSteps(ada, steps.slice(0, 1)))[0])).toBeDefined();
    expect((await sendSteps(bob, steps))[0]).toBe(generateServiceLog(1));
    expect(findMarkerHash((await sendSteps(ada, steps))[0])).toBeDefined();
  });

  it('shows a tenant its own reports, and a monitor only the metrics of all tenants', async () => {
    const team = await start();
    const { ada, bob } = team;
    await sendSteps(ada, [createLogStep(1)], { headers: { 'x-headroom-project': 'canary' } });
    await expect.poll(() => fetchRequestCount(ada), POLL_OPTIONS).toBe(1);
    expect(await fetchRequestCount(bob)).toBe(0);
    for (const route of [
      'savings',
      'savings/export',
      'requests',
      'requests/1',
      'cache',
      'conversations',
      'usage?by=project',
    ]) {
      const containsCanary = async (tenant) =>
        (await (await tenant.send(`/control/${route}`)).text()).includes('canary');
      expect([route, await containsCanary(ada), await containsCanary(bob)]).toEqual([route, true, false]);
    }
    expect((await bob.read('/control/status')).today.requests).toBe(0);
    expect(await (await bob.send('/metrics')).text()).not.toContain('"ada"');

    const monitor = createMemberClient(team, await team.roster.add('prometheus', 'monitor'));
    const metrics = await (await monitor.send('/metrics')).text();
    expect(metrics).toContain('headroom_requests_total{tenant="ada"} 1\nheadroom_requests_total{tenant="bob"} 0\n');
    for (const path of ['/stats', '/control/requests', '/v1/models'])
      expect(await getStatus(monitor.send(path))).toBe(403);
  });

  it('serves MCP over HTTP with separate data per tenant', async () => {
    const { ada, bob } = await start();
    const [adaClient, bobClient] = [await ada.mcp(), await bob.mcp()];
    const { hash } = JSON.parse(await callMcpTool(adaClient, 'headroom_compress', { content: generateServiceLog(1) }));
    expect(await callMcpTool(adaClient, 'headroom_retrieve', { hash, query: 'payment' })).toContain('payment 1 failed');
    expect(await callMcpTool(bobClient, 'headroom_retrieve', { hash })).toContain('No original has the hash');
    expect(await callMcpTool(bobClient, 'headroom_stats', {})).toBeTruthy();
    expect((await adaClient.listTools()).tools).toHaveLength(3);
  });

  it("rejects only the tenant that is over budget, in the provider's error format", async () => {
    const { ada, bob, roster, provider } = await start();
    const sendModelRequest = (tenant, { path, request } = REQUEST_FORMATS.anthropic) => tenant.post(path, request([]));
    expect(await getStatus(sendModelRequest(ada))).toBe(200);
    await roster.setBudget('ada', { usd: 2, per: 'month' });
    await expect.poll(() => getStatus(sendModelRequest(ada)), POLL_OPTIONS).toBe(402);
    const forwardedCount = provider.received.length;
    expect(await (await sendModelRequest(ada)).json()).toMatchObject({
      type: 'error',
      error: { type: 'billing_error', message: expect.stringContaining('of a budget of $2.00 a month') },
    });
    expect((await (await sendModelRequest(ada, REQUEST_FORMATS.chat)).json()).error.code).toBe('insufficient_quota');
    expect(await getStatus(ada.post('/v1/embeddings', {}))).toBe(402);
    expect(provider.received).toHaveLength(forwardedCount);
    expect([await getStatus(ada.send('/stats')), await getStatus(sendModelRequest(bob))]).toEqual([200, 200]);
    await roster.setBudget('ada', null);
    await expect.poll(() => getStatus(sendModelRequest(ada)), POLL_OPTIONS).toBe(200);
  });

  it('invalidates a revoked token, closes its event stream, and gives the next token the same data', async () => {
    const team = await start();
    const { ada, roster } = team;
    const hash = findMarkerHash((await sendSteps(ada, [createLogStep(1)]))[0]);
    const events = await ada.send('/control/events');
    await roster.revoke('ada');
    await events.text();
    expect(await getStatus(ada.send('/stats'))).toBe(401);
    expect(await getStatus(createMemberClient(team, await roster.add('ada')).post('/v1/retrieve', { hash }))).toBe(200);
  });
}
