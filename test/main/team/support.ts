import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished } from 'vitest';
import { SettingsFile } from '../../../src/main/settings/index.ts';
import { startGateway } from '../../../src/main/team/gateway/index.ts';
import { MemberRepository } from '../../../src/main/team/member-repository.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createJsonResponder } from '../../support/proxy.ts';
import { createTempDataPaths } from '../../support/service.ts';

/** Each response costs $3 at Sonnet's prices. */
export const respondWithUsage = createJsonResponder({
  type: 'message',
  usage: { input_tokens: 100_000, output_tokens: 180_000 },
});

/** Creates a client for the member with `token`. Its methods match those of `startProxy`. */
export function createMemberClient({ url, provider }, token) {
  const tokenHeader = { 'x-headroom-proxy-token': token };
  const send = (path, { headers, ...options } = {}) =>
    fetch(url + path, { ...options, headers: { ...tokenHeader, ...headers } });
  const post = (path, body, headers) =>
    send(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  async function forwardRequest(path, body, headers) {
    await (await post(path, body, headers)).arrayBuffer();
    return provider.received.at(-1);
  }
  async function mcp() {
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
    onTestFinished(() => client.close());
    return client;
  }
  return {
    token,
    url: `${url}/t/${token}`,
    send,
    post,
    forwardRequest,
    mcp,
    read: async (path) => (await send(path)).json(),
  };
}

/** Starts a real gateway in this process, on loopback. It closes when the test ends. */
export async function startReplica({ home, provider, drainMs = 0, overrides }) {
  const logLines = [];
  const settings = new SettingsFile(home, { port: 0, upstream: provider.url, ...overrides });
  const gateway = await startGateway(home, settings, {
    host: '127.0.0.1',
    drainMs,
    onLogLine: (line) => logLines.push(line),
  });
  let closePromise;
  const close = () => {
    closePromise ??= gateway.close();
    return closePromise;
  };
  onTestFinished(() => {
    provider.server.closeAllConnections();
    return close();
  });
  return { url: gateway.url, home, provider, settings, logLines, close };
}

async function openMemberRepository(home) {
  const roster = await MemberRepository.open(home);
  onTestFinished(() => roster.close());
  return roster;
}

/** Starts a gateway with the tenants ada and bob. */
export async function startTeam({ postgres, provider, ...options } = {}) {
  const home = { ...createTempDataPaths(), postgres };
  const roster = await openMemberRepository(home);
  const [ada, bob] = [await roster.add('ada'), await roster.add('bob')];
  const gateway = await startReplica({
    home,
    provider: provider ?? (await startMockProvider(respondWithUsage)),
    ...options,
  });
  return { ...gateway, roster, ada: createMemberClient(gateway, ada), bob: createMemberClient(gateway, bob) };
}
