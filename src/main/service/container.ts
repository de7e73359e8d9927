import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { CompressionPipeline } from '../../core/pipeline/index.ts';
import { waitUntil } from '../../core/util/async.ts';
import { MINUTE_MS } from '../../core/util/time.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import type { SettingsFile } from '../settings/index.ts';
import { assertNotOwnAddress } from '../settings/own-address.ts';
import type { ServiceEvents, TenantContext } from './context.ts';
import { HealthIssueTracker } from './health-issues.ts';
import { createLedgerThread, LedgerClient } from './ledger-client.ts';
import { ExchangeObserver } from './observability/index.ts';
import { CompressionScheduler } from './offload/compression-scheduler.ts';
import { yieldToEventLoop } from './scheduler.ts';
import { ServiceStore } from './store.ts';

const FIRST_EVICTION_DELAY_MS = 10_000;
const EVICTION_INTERVAL_MS = 10 * MINUTE_MS;
/** A record that is not refreshed in time is refreshed by its conversation's next request. */
const RETENTION_REFRESH_TIMEOUT_MS = 5000;

/** Owns the per-process resources and the contexts that share them: one for a single user, or one per tenant. */
export class ServiceContainer {
  readonly observer: ExchangeObserver;
  readonly #settings: SettingsFile;
  readonly #printIssue: (line: string) => void;
  readonly #compressionScheduler = new CompressionScheduler();
  readonly #ledgerThread = createLedgerThread();
  readonly #contexts = new Set<TenantContext>();
  #evictionTimer = setTimeout(() => this.#evictExpired(), FIRST_EVICTION_DELAY_MS).unref();

  /** `printIssue` receives the message of each new health issue. */
  constructor(paths: DataPaths, settings: SettingsFile, printIssue: (line: string) => void) {
    const { port, upstream, upstreams } = settings.current;
    for (const upstreamUrl of upstream ? [upstream] : Object.values(upstreams)) assertNotOwnAddress(upstreamUrl, port);
    this.observer = new ExchangeObserver(paths, settings);
    this.#settings = settings;
    this.#printIssue = printIssue;
    let { retention } = settings.current;
    settings.onChange((current) => {
      if (!isDeepStrictEqual(current.retention, retention)) void this.#evictExpired();
      retention = current.retention;
    });
  }

  async openContext(paths: DataPaths): Promise<TenantContext> {
    const events = new EventEmitter<ServiceEvents>();
    const healthIssues = new HealthIssueTracker((line, code, error) => {
      this.#printIssue(line);
      this.observer.log.writeIssue(code, error, paths.tenant);
      events.emit('changed', { type: 'problems' });
    });
    const store = new ServiceStore(paths, this.#compressionScheduler, (path) =>
      this.#ledgerThread.run('checkpointWal', path),
    );
    await store.open().catch((error) => healthIssues.report('compression-failed', error));
    const dependencies = {
      paths,
      settings: this.#settings,
      store,
      compress: this.#compressionScheduler.compress,
      healthIssues,
      events,
    };
    const tenantContext = {
      ...dependencies,
      pipeline: createPipeline(dependencies),
      ledger: new LedgerClient(this.#ledgerThread, dependencies),
      inFlightCount: 0,
    };
    events.on('exchange', (exchange) => this.observer.handleExchange(exchange, tenantContext));
    this.#contexts.add(tenantContext);
    return tenantContext;
  }

  /** Flushes pending writes first. */
  async close(): Promise<void> {
    clearTimeout(this.#evictionTimer);
    const contexts = [...this.#contexts];
    this.#contexts.clear();
    await waitUntil(() => contexts.every(({ pipeline }) => pipeline.retention.isIdle), RETENTION_REFRESH_TIMEOUT_MS);
    await Promise.all(contexts.map(({ pipeline }) => pipeline.retention.close()));
    await Promise.all(contexts.flatMap(({ store, ledger }) => [store.close(), ledger.close()]));
    await Promise.all([this.#compressionScheduler.close(), this.#ledgerThread.close(), this.observer.close()]);
  }

  async #evictExpired(): Promise<void> {
    clearTimeout(this.#evictionTimer);
    this.#evictionTimer = setTimeout(() => this.#evictExpired(), EVICTION_INTERVAL_MS).unref();
    for (const tenantContext of this.#contexts) {
      const { store, events, healthIssues } = tenantContext;
      await store.evictExpired(this.#settings.current.retention).then(
        () => events.emit('evicted'),
        // Closing interrupts an eviction, which continues after the next start.
        (error) => this.#contexts.has(tenantContext) && healthIssues.report('eviction-failed', error),
      );
    }
  }
}

export const createPipeline = ({
  store,
  compress,
  healthIssues,
}: Pick<TenantContext, 'store' | 'compress' | 'healthIssues'>): CompressionPipeline =>
  new CompressionPipeline({
    store,
    compress,
    yieldControl: yieldToEventLoop,
    onError: (error) => healthIssues.report('compression-failed', error),
  });
