import dns from 'node:dns';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import { generate } from 'selfsigned';
import { Agent } from 'undici';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { DispatcherPool, loadTrustedCertificates } from '../../../src/main/service/proxy/dispatchers.ts';
import { spawnProxy } from '../../support/cli.ts';
import { attachWebSocketServer, openWebSocket, sendWebSocketRequest } from '../../support/proxy.ts';
import { createTempDataPaths, createTempDirectory, startProxy } from '../../support/service.ts';
import { createResponseEvents } from '../../support/wire-cases.ts';

// Resolve all mock hosts to loopback, and ignore this machine's proxy variables.
beforeEach(() => {
  const { lookup } = dns;
  vi.spyOn(dns, 'lookup').mockImplementation((_host, ...rest) => lookup('127.0.0.1', ...rest));
  for (const name of Object.keys(process.env)) if (/^(https?|no)_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  return () => vi.unstubAllEnvs().restoreAllMocks();
});

async function listenOnLoopback(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** Starts a provider with a self-signed certificate. It offers HTTP/2, as real providers do. */
async function startTlsProvider(name) {
  const { private: key, cert } = await generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: name }] }],
  });
  const caFile = join(createTempDirectory(), 'ca.pem');
  writeFileSync(caFile, cert);
  const httpVersions = [];
  const server = createSecureServer({ key, cert, allowHTTP1: true }, (request, response) => {
    httpVersions.push(request.httpVersion);
    response.end(name);
  });
  const host = `${name}:${await listenOnLoopback(server)}`;
  return attachWebSocketServer({ server, key, cert, host, url: `https://${host}`, caFile, httpVersions });
}

async function startCorporateProxy() {
  const tunnels = [];
  const server = createServer().on('connect', ({ url, headers }, client) => {
    tunnels.push({ host: url, login: headers['proxy-authorization'] });
    const upstream = connect(Number(url.split(':')[1]), '127.0.0.1');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
  });
  return { host: `127.0.0.1:${await listenOnLoopback(server)}`, tunnels };
}

async function startProxyWithUpstreams(providers, network) {
  const upstreams = Object.fromEntries(Object.entries(providers).map(([name, { url }]) => [name, url]));
  const proxy = await startProxy({ overrides: { upstreams, network } });
  return { ...proxy, postToUpstream: async (name) => (await proxy.post(`/u/${name}/v1/responses`, {})).text() };
}

test('through a proxy, trusts each extra CA for HTTP and WebSocket, and reports an untrusted certificate', async () => {
  const [first, second, stranger] = await Promise.all(
    ['first.test', 'second.test', 'stranger.test'].map(startTlsProvider),
  );
  const corporateProxy = await startCorporateProxy();
  vi.stubEnv('HTTPS_PROXY', `http://me:p%40ss@${corporateProxy.host}`);
  vi.stubEnv('NODE_EXTRA_CA_CERTS', first.caFile);
  const proxy = await startProxyWithUpstreams({ first, second, stranger }, { caFile: second.caFile });

  expect([await proxy.postToUpstream('first'), await proxy.postToUpstream('second')]).toEqual([
    'first.test',
    'second.test',
  ]);
  expect(await proxy.postToUpstream('stranger')).toMatch(
    /could not reach stranger\.test:\d+: self.signed.*network\.caFile/,
  );
  const authorization = `Basic ${btoa('me:p@ss')}`;
  expect(corporateProxy.tunnels).toEqual([first, second, stranger].map(({ host }) => ({ host, login: authorization })));

  const secondProxy = await startProxyWithUpstreams({ first });
  const socket = await openWebSocket(secondProxy, { path: '/u/first/v1/responses' });
  expect(await sendWebSocketRequest(socket, { input: [] })).toEqual(createResponseEvents('resp_1'));
  expect(corporateProxy.tunnels.slice(3)).toEqual([{ host: first.host, login: authorization }]);
});

test('loopback and the hosts in NO_PROXY are reached directly', async () => {
  const [inside, outside, local] = await Promise.all(
    ['llm.corp.test', 'outside.test', 'localhost'].map(startTlsProvider),
  );
  const corporateProxy = await startCorporateProxy();
  vi.stubEnv('https_proxy', corporateProxy.host);
  vi.stubEnv('NO_PROXY', 'other.test, .corp.test');
  vi.stubEnv('SSL_CERT_FILE', inside.caFile);
  vi.stubEnv('REQUESTS_CA_BUNDLE', outside.caFile);
  const { postToUpstream } = await startProxyWithUpstreams({ inside, outside, local }, { caFile: local.caFile });
  expect(await Promise.all(['inside', 'outside', 'local'].map(postToUpstream))).toEqual([
    'llm.corp.test',
    'outside.test',
    'localhost',
  ]);
  expect(corporateProxy.tunnels.map(({ host }) => host)).toEqual([outside.host]);
});

test.each(['localhost', 'direct.test', 'proxied.test'])(
  'requests to %s use HTTP/1.1 although it offers HTTP/2',
  async (name) => {
    const [provider, corporateProxy] = await Promise.all([startTlsProvider(name), startCorporateProxy()]);
    const network = { caFile: provider.caFile, proxy: `http://${corporateProxy.host}`, noProxy: 'direct.test' };
    const proxy = await startProxyWithUpstreams({ provider }, network);
    expect(await proxy.postToUpstream('provider')).toBe(name);
    expect(provider.httpVersions).toEqual(['1.1']);
    expect(corporateProxy.tunnels).toHaveLength(name === 'proxied.test' ? 1 : 0);
  },
);

test('requests to an http: upstream pass the proxy in a CONNECT tunnel', async () => {
  const host = `plain.test:${await listenOnLoopback(createServer((_request, response) => response.end('plain')))}`;
  const corporateProxy = await startCorporateProxy();
  const proxy = await startProxyWithUpstreams(
    { plain: { url: `http://${host}` } },
    { proxy: `http://${corporateProxy.host}` },
  );
  expect(await proxy.postToUpstream('plain')).toBe('plain');
  expect(corporateProxy.tunnels).toEqual([{ host }]);
});

test('a proxy in the settings applies from the next request', async () => {
  const [remote, corporateProxy] = await Promise.all([startTlsProvider('remote.test'), startCorporateProxy()]);
  vi.stubEnv('SSL_CERT_FILE', remote.caFile);
  const proxy = await startProxyWithUpstreams({ remote });
  await proxy.postToUpstream('remote');
  proxy.settings.set('network.proxy', `http://${corporateProxy.host}`);
  expect(await proxy.postToUpstream('remote')).toBe('remote.test');
  expect(corporateProxy.tunnels).toHaveLength(1);
});

test("extra certificates are added to Node's roots, and the error names a missing file", async () => {
  const { caFile } = await startTlsProvider('corp.test');
  const defaults = loadTrustedCertificates(undefined, {});
  expect(defaults).toEqual(expect.arrayContaining([...rootCertificates]));
  expect(loadTrustedCertificates(caFile, { SSL_CERT_FILE: `${caFile}.gone` }).slice(0, -1)).toEqual(defaults);
  expect(() => loadTrustedCertificates(`${caFile}.gone`, {})).toThrow(/extra certificates.*ca\.pem\.gone/);
});

// OpenSSL's directory is the system store on Linux, and Node reads it once per process.
test.runIf(process.platform === 'linux')("trusts a CA in the system's store", async () => {
  const provider = await startTlsProvider('localhost');
  const env = { SSL_CERT_DIR: dirname(provider.caFile) };
  const { url } = await spawnProxy(createTempDataPaths(), ['--upstream', provider.url], env);
  expect(await (await fetch(`${url}/v1/models`)).text()).toBe('localhost');
});

test('presents a client certificate to an upstream that requires one', async () => {
  const [{ key, cert, caFile }, client] = await Promise.all(['localhost', 'client.test'].map(startTlsProvider));
  const server = createSecureServer(
    { key, cert, allowHTTP1: true, requestCert: true, rejectUnauthorized: false },
    ({ socket }, response) => response.end(socket.getPeerCertificate().subject?.CN),
  );
  const clientKeyFile = `${client.caFile}.key`;
  writeFileSync(clientKeyFile, client.key);
  vi.stubEnv('CLAUDE_CODE_CLIENT_CERT', client.caFile);
  const gateway = { url: `https://localhost:${await listenOnLoopback(server)}` };
  const { postToUpstream } = await startProxyWithUpstreams({ gateway }, { caFile, clientKeyFile });
  expect(await postToUpstream('gateway')).toBe('client.test');
});

test('an address in a NO_PROXY range gets a direct dispatcher', () => {
  const env = { HTTPS_PROXY: 'http://proxy.test', NO_PROXY: 'corp.test,192.0.2.0/25, 2001:db8::/32,198.51.100.0/99' };
  const pool = new DispatcherPool({ current: { network: {} } }, env);
  const hosts = ['192.0.2.7', '[2001:db8::1]', '192.0.2.200', '198.51.100.1'];
  expect(hosts.map((host) => pool.getDispatcher(`http://${host}`) instanceof Agent)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

describe('idle connections', () => {
  /** Starts a provider that sends no Keep-Alive hint. `handleReuse` answers a connection's later requests. */
  async function startIdleProvider(handleReuse) {
    const sockets = new Set();
    const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
      if (sockets.has(request.socket)) return handleReuse(request.socket, response);
      sockets.add(request.socket);
      response.end(`${(await request.toArray()).reduce((sum, { length }) => sum + length, 0)} bytes`);
    });
    const proxy = await startProxyWithUpstreams({
      idle: { url: `http://127.0.0.1:${await listenOnLoopback(server)}` },
    });
    const post = async (path, body) => (await proxy.post(`/u/idle${path}`, body)).text();
    await post('/v1/responses', '{}');
    return { sockets, post };
  }

  test("are reused after undici's default timeout", async () => {
    const { post } = await startIdleProvider((_socket, response) => response.end('reused'));
    await sleep(4500);
    expect(await post('/v1/responses', '{}')).toBe('reused');
  });

  test('are not reused after the computer has slept', async () => {
    const { post } = await startIdleProvider((_socket, response) => response.end('reused'));
    const { now } = Date;
    vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000);
    expect(await post('/v1/responses', '{}')).toBe('2 bytes');
  });

  test.each([
    ['/v1/responses', 2, 'destroy'],
    ['/v1/responses', 3e6, 'resetAndDestroy'],
    ['/v1/embeddings', 2, 'resetAndDestroy'],
    ['/v1/files', 3e6, 'destroy'],
  ])('a request to %s of %d bytes survives a connection closed by %s', async (path, byteCount, close) => {
    const { post, sockets } = await startIdleProvider((socket) => socket[close]());
    expect([await post(path, ' '.repeat(byteCount)), sockets.size]).toEqual([`${byteCount} bytes`, 2]);
  });

  test('a request whose response has started is not resent', async () => {
    const { post, sockets } = await startIdleProvider((socket, response) =>
      response.write('a', () => socket.destroy()),
    );
    await expect(post('/v1/responses', '{}')).rejects.toThrow('terminated');
    expect(sockets.size).toBe(1);
  });
});
