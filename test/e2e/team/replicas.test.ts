import { describe, expect, it } from 'vitest';
import { createMemberClient, respondWithUsage, startReplica, startTeam } from '../../main/team/support.ts';
import { runHeadroom, spawnProxy } from '../../support/cli.ts';
import {
  createLogStep,
  findMarkerHash,
  generateServiceLog,
  REQUEST_FORMATS,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { callMcpTool } from '../../support/mcp.ts';
import { startMockProvider } from '../../support/provider.ts';
import { attachWebSocketServer, openWebSocket, sendWebSocketRequest } from '../../support/proxy.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';
import { areServersMissing, PASSWORD, setUpPostgresCluster, startNginx } from './servers.ts';

const POLL_OPTIONS = { timeout: 30_000 };
const createLogSteps = (count) => Array.from({ length: count }, (_, seed) => createLogStep(seed));

describe.skipIf(areServersMissing)('replicas on one database', () => {
  const cluster = setUpPostgresCluster();

  async function startReplicaPair(overrides) {
    const team = await startTeam({ postgres: await cluster.createDatabase() });
    const home = { ...createTempDataPaths(), postgres: team.home.postgres };
    const secondReplica = await startReplica({ home, provider: team.provider, overrides });
    return {
      team,
      secondReplica,
      firstClient: team.ada,
      secondClient: createMemberClient(secondReplica, team.ada.token),
    };
  }

  it('send the same bytes as a single process, behind nginx, when one is killed', async () => {
    const env = { HEADROOM_STORE: await cluster.createDatabase() };
    const addMember = (name) => runHeadroom(createTempDataPaths(), ['team', 'add', name], { env }).stdout.trim();
    const tokens = ['ada', 'bob'].map(addMember);
    const provider = attachWebSocketServer(await startMockProvider(respondWithUsage));
    const replicas = await Promise.all(
      [1, 2, 3].map(() => spawnProxy(createTempDataPaths(), ['--upstream', provider.url], env)),
    );
    const url = await startNginx(replicas);
    const [ada, bob] = tokens.map((token) => createMemberClient({ url, provider }, token));
    const getRequestCount = async () => (await ada.read('/stats')).requests.total;

    const steps = createLogSteps(12);
    await sendConversation(ada, steps.slice(0, 6));
    await expect.poll(getRequestCount, POLL_OPTIONS).toBe(6);
    await replicas[1].kill();
    for (let count = 7; count <= 12; count++) await sendSteps(ada, steps.slice(0, count));

    const singleProxy = await startProxy();
    const hash = findMarkerHash((await sendConversation(singleProxy, steps))[1]);
    const getReceivedBodies = ({ received }) => received.map(({ raw }) => raw.toString());
    expect(getReceivedBodies(provider)).toEqual(getReceivedBodies(singleProxy.provider));
    await expect.poll(getRequestCount, POLL_OPTIONS).toBe(12);
    expect((await ada.read(`/v1/retrieve/${hash}`)).original_content).toBe(generateServiceLog(1));
    expect((await bob.send(`/v1/retrieve/${hash}`)).status).toBe(404);
    expect(await callMcpTool(await ada.mcp(), 'headroom_retrieve', { hash, query: 'payment' })).toContain(
      'payment 1 failed',
    );
    expect((await sendWebSocketRequest(await openWebSocket(ada), { input: [] })).at(-1).type).toBe(
      'response.completed',
    );
  });

  it('agree on one compression record when they receive a result concurrently at different levels', async () => {
    const { team, firstClient, secondClient } = await startReplicaPair({ level: 'lossless' });
    for (const step of createLogSteps(10)) {
      await Promise.all([firstClient, secondClient].map((replica) => sendSteps(replica, [step])));
      const [first, second] = team.provider.received
        .splice(0)
        .map(({ json }) => REQUEST_FORMATS.anthropic.results(json));
      expect(first).toEqual(second);
    }
    const unshared = [
      await sendSteps(firstClient, [createLogStep(20)]),
      await sendSteps(secondClient, [createLogStep(21)]),
    ];
    expect(unshared.map(([text]) => findMarkerHash(text))).toEqual([expect.any(String), undefined]);
  });

  it("enforce a tenant's budget across replicas", async () => {
    const { team, firstClient, secondClient } = await startReplicaPair();
    await team.roster.setBudget('ada', { usd: 2, per: 'day' });
    await sendSteps(firstClient, []);
    await expect.poll(async () => (await secondClient.post('/v1/embeddings', {})).status, POLL_OPTIONS).toBe(402);
  });

  it('forward requests and report not ready during a database outage, and stay consistent afterwards', async () => {
    const { secondReplica, firstClient, secondClient } = await startReplicaPair();
    const steps = createLogSteps(2);
    const [compressedResult] = await sendSteps(firstClient, steps.slice(0, 1));
    const getReadinessStatus = async () => (await fetch(`${secondReplica.url}/readyz`)).status;
    cluster.stop();
    try {
      await expect.poll(getReadinessStatus, POLL_OPTIONS).toBe(503);
      expect(await sendSteps(secondClient, steps)).toEqual([generateServiceLog(0), generateServiceLog(1)]);
    } finally {
      cluster.start();
    }
    await expect.poll(getReadinessStatus, POLL_OPTIONS).toBe(200);
    for (const replica of [secondClient, firstClient])
      expect(await sendSteps(replica, createLogSteps(3))).toEqual([
        compressedResult,
        generateServiceLog(1),
        expect.stringContaining('«'),
      ]);
    expect(secondReplica.logLines.join()).toContain('Cannot use PostgreSQL at 127.0.0.1');
    expect(secondReplica.logLines.join()).not.toContain(PASSWORD);
  });
});
