import { existsSync, readFileSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import { createSecureContext, getCACertificates, rootCertificates, type SecureContext } from 'node:tls';
import type { Dispatcher } from 'undici';
// The package's index also loads fetch, WebSocket, caches and mocks, which would slow every start.
import Agent from 'undici/lib/dispatcher/agent.js';
import EnvHttpProxyAgent from 'undici/lib/dispatcher/env-http-proxy-agent.js';
import { DISPATCHER_OPTIONS } from '../../../core/dispatcher-options.ts';
import { getErrorMessage, HeadroomError } from '../../../core/errors.ts';
import type { SettingsFile } from '../../settings/index.ts';
import { isLoopbackHost } from '../../settings/own-address.ts';
import type { Settings } from '../../settings/schema.ts';

/** Timeouts are left to the client, because a model can reason for many minutes. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
/** undici's default of 4 s would add a TCP and TLS handshake to every turn that follows a longer tool call. */
const KEEP_ALIVE = { keepAliveTimeout: 120_000 };
/** The wall clock gains this much on the monotonic clock only if the computer has slept. */
const MIN_SLEEP_MS = 10_000;
const NO_KEEP_ALIVE = { pipelining: 0 };
/** The variables that agents read for corporate CAs. Headroom makes the TLS connection, so it reads them too. */
const CA_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'CODEX_CA_CERTIFICATE',
  'REQUESTS_CA_BUNDLE',
  'AWS_CA_BUNDLE',
];

/** Provides an undici dispatcher per upstream, configured with the corporate proxy and extra CAs, if any. */
export class DispatcherPool {
  readonly #settings: SettingsFile;
  readonly #env: NodeJS.ProcessEnv;
  readonly #dispatchers = new Map<string, Dispatcher>();
  /** Saves resolving the proxy settings for each request. */
  #latestKeepAlive?: { origin: string; network: Settings['network']; dispatcher: Dispatcher };
  #clockOffsetMs = Date.now() - performance.now();

  constructor(settings: SettingsFile, env: NodeJS.ProcessEnv) {
    this.#settings = settings;
    this.#env = env;
  }

  /** Returns a dispatcher that opens a new connection for each request. */
  getDispatcher(origin: string): Dispatcher {
    return this.#getOrCreateDispatcher(origin, NO_KEEP_ALIVE);
  }

  /** Returns a dispatcher that reuses connections. The caller must resend a request that fails on a stale one. */
  getKeepAliveDispatcher(origin: string): Dispatcher {
    this.#closeConnectionsAfterSleep();
    const { network } = this.#settings.current;
    if (this.#latestKeepAlive?.origin !== origin || this.#latestKeepAlive.network !== network)
      this.#latestKeepAlive = { origin, network, dispatcher: this.#getOrCreateDispatcher(origin, KEEP_ALIVE) };
    return this.#latestKeepAlive.dispatcher;
  }

  /** Idle timers stop during sleep, and a connection from another network would hang instead of failing. */
  #closeConnectionsAfterSleep(): void {
    const previousOffsetMs = this.#clockOffsetMs;
    this.#clockOffsetMs = Date.now() - performance.now();
    if (this.#clockOffsetMs - previousOffsetMs < MIN_SLEEP_MS) return;
    // `close` lets running requests finish.
    for (const dispatcher of this.#dispatchers.values()) dispatcher.close().catch(() => {});
    this.#dispatchers.clear();
    this.#latestKeepAlive = undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  /** Created lazily, since reading certificates is slow, and again when the network settings change. */
  #getOrCreateDispatcher(origin: string, connectionOptions: Agent.Options): Dispatcher {
    const { host, hostname, protocol } = new URL(origin);
    const { network } = this.#settings.current;
    const proxyOptions = this.#resolveProxyOptions(network);
    const isDirect = isLoopbackHost(host) || isInAddressRange(hostname, proxyOptions.noProxy);
    const key = JSON.stringify([isDirect, protocol, network, connectionOptions]);
    const existing = this.#dispatchers.get(key);
    if (existing) return existing;
    const tls = protocol === 'https:' ? { secureContext: createTlsContext(network, this.#env) } : undefined;
    const options = { ...DISPATCHER_OPTIONS, ...NO_TIMEOUTS, ...connectionOptions, connect: tls };
    const dispatcher = isDirect
      ? new Agent(options)
      : new EnvHttpProxyAgent({
          ...options,
          ...proxyOptions,
          proxyTls: { ...DISPATCHER_OPTIONS.proxyTls, ...tls },
        });
    this.#dispatchers.set(key, dispatcher);
    return dispatcher;
  }

  #resolveProxyOptions({ proxy, noProxy }: Settings['network']): EnvHttpProxyAgent.Options {
    const readVariable = (name: string): string => this.#env[name] || this.#env[name.toUpperCase()] || '';
    return {
      httpProxy: proxy ?? addDefaultScheme(readVariable('http_proxy')),
      httpsProxy: proxy ?? addDefaultScheme(readVariable('https_proxy')),
      noProxy: noProxy ?? readVariable('no_proxy'),
    };
  }
}

/** curl accepts a proxy without a scheme, such as `proxy.corp:8080`, so that form is common. */
const addDefaultScheme = (proxy: string): string => (!proxy || proxy.includes('://') ? proxy : `http://${proxy}`);

/** Whether `hostname` is an IP address in one of the CIDR ranges of `noProxy`. undici matches only its other entries. */
function isInAddressRange(hostname: string, noProxy = ''): boolean {
  const address = hostname.replace(/^\[|\]$/g, '');
  const version = isIP(address);
  if (!version) return false;
  const [family, maxPrefixLength] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const ranges = new BlockList();
  for (const [, network = '', prefixLength] of noProxy.matchAll(/([\da-f.:]+)\/(\d+)/gi)) {
    if (isIP(network) === version && Number(prefixLength) <= maxPrefixLength)
      ranges.addSubnet(network, Number(prefixLength), family);
  }
  return ranges.check(address, family);
}

function createTlsContext(network: Settings['network'], env: NodeJS.ProcessEnv): SecureContext {
  const ca = loadTrustedCertificates(network.caFile, env);
  const certFile = network.clientCertFile ?? env.CLAUDE_CODE_CLIENT_CERT;
  if (!certFile) return createSecureContext({ ca });
  try {
    const [cert, key] = [certFile, network.clientKeyFile ?? (env.CLAUDE_CODE_CLIENT_KEY || certFile)].map((file) =>
      readFileSync(file),
    );
    return createSecureContext({ ca, cert, key, passphrase: env.CLAUDE_CODE_CLIENT_KEY_PASSPHRASE });
  } catch (cause) {
    const message = `Headroom could not load the client certificate ${certFile}: ${getErrorMessage(cause)}.`;
    throw new HeadroomError('settings', message, { cause });
  }
}

/** Returns Node's roots, the system's and the extra CAs. A `ca` list replaces the defaults. */
export function loadTrustedCertificates(caFile: string | undefined, env: NodeJS.ProcessEnv): string[] {
  // A variable may be left over from another tool, so its file is optional. `caFile` must exist.
  const environmentFiles = CA_VARIABLES.flatMap((name) => env[name] || []).filter(existsSync);
  const files = [...new Set([...environmentFiles, ...(caFile ? [caFile] : [])])];
  try {
    const extraCertificates = files.map((file) => readFileSync(file, 'utf8'));
    return [...new Set([...rootCertificates, ...getCACertificates('system'), ...extraCertificates])];
  } catch (cause) {
    throw new HeadroomError('settings', `Headroom could not read its extra certificates: ${getErrorMessage(cause)}.`, {
      cause,
    });
  }
}
