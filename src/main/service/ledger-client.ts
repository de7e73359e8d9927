import { getErrorCode, getErrorMessage, HeadroomError } from '../../core/errors.ts';
import {
  type ExchangeSummary,
  summarizeExchange,
  summarizeResponse,
} from '../../core/ledger/record/exchange-summary.ts';
import { removeTextSamples } from '../../core/ledger/record/token-counts.ts';
import { createSerialQueue } from '../../core/util/async.ts';
import type { LedgerArgument, LedgerOperation, LedgerResult } from '../workers/tasks/ledger.ts';
import { createWorkerThread, type WorkerThread } from '../workers/thread.ts';
import type { Exchange, TenantContext } from './context.ts';
import { LedgerQueue } from './ledger-queue.ts';

/** A small heap makes V8 collect early. */
const LEDGER_RESOURCE_LIMITS = { maxOldGenerationSizeMb: 128, maxYoungGenerationSizeMb: 2 };
/** Writes are batched, or the thread would compete with the next request for a core. A query flushes immediately. */
const FLUSH_DELAY_MS = 1000;
/** Posting more summaries at once would stall running streams. */
const FLUSH_BATCH_SIZE = 32;

type LedgerClientDependencies = Pick<TenantContext, 'paths' | 'settings' | 'healthIssues' | 'events'>;

/** Creates the thread that the ledgers of all tenants share. */
export const createLedgerThread = (): WorkerThread =>
  createWorkerThread({ resourceLimits: LEDGER_RESOURCE_LIMITS, isPersistent: true });

/** Records each exchange in one data directory's ledger and queries it, through the ledger thread. */
export class LedgerClient {
  readonly #thread: WorkerThread;
  readonly #dependencies: LedgerClientDependencies;
  readonly #queue: LedgerQueue;
  readonly #summaries = new WeakMap<Exchange, ExchangeSummary>();
  readonly #runSerially = createSerialQueue();
  #flushTimer?: NodeJS.Timeout;
  #failureCount = 0;
  #hasUsedThread = false;
  #isClosed = false;

  constructor(thread: WorkerThread, dependencies: LedgerClientDependencies) {
    const { paths, events, healthIssues } = dependencies;
    this.#thread = thread;
    this.#dependencies = dependencies;
    this.#queue = new LedgerQueue(paths.ledgerQueue, (error) => healthIssues.report('ledger-queue-failed', error));
    this.#scheduleFlush();
    events.on('forwarded', (exchange) => this.#summarizeEarly(exchange));
    // Only the summary is queued. The exchange references the entire conversation, which must be garbage-collected.
    events.on('exchange', (exchange) => {
      const summary = this.#summaries.get(exchange) ?? summarizeExchange(exchange);
      this.#summaries.set(exchange, summary);
      this.#queue.add({ ...summary, ...summarizeResponse(exchange) });
      if (this.#queue.entries.length === FLUSH_BATCH_SIZE) void this.#flush();
      else this.#scheduleFlush();
    });
  }

  /** Runs `operation` in the ledger thread, after an attempt to record the queued exchanges. */
  async callWorker<Name extends LedgerOperation>(
    operation: Name,
    argument: LedgerArgument<Name>,
  ): Promise<LedgerResult<Name>> {
    if (this.#isClosed) throw new HeadroomError('service', 'The service is stopping.');
    await this.#flush();
    return this.#runOperation(operation, argument);
  }

  /** Erases the labels of the results whose original is `hash`, or without `hash` all labels and titles. */
  async eraseLabels(hash?: string): Promise<void> {
    await this.callWorker('eraseLabels', hash);
    this.#queue.eraseRemoved();
  }

  /** Erases the title of the conversation `id`. */
  async eraseTitle(id: string): Promise<void> {
    await this.callWorker('eraseTitle', id);
    this.#queue.eraseRemoved();
  }

  /** Flushes first. What the ledger does not accept stays in the queue's file for the next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#flush();
    if (this.#hasUsedThread) await this.#runOperation('close', undefined).catch(() => {});
    this.#queue.close();
  }

  /** The end of a response waits for its queue entry, so most of the entry is computed while the provider works. */
  #summarizeEarly(exchange: Exchange): void {
    this.#queue.open();
    try {
      if (!this.#summaries.has(exchange)) this.#summaries.set(exchange, summarizeExchange(exchange));
    } catch {
      // The `exchange` listener fails in the same way, and its emitter reports that.
    }
  }

  #runOperation<Name extends LedgerOperation>(operation: Name, argument: LedgerArgument<Name>) {
    this.#hasUsedThread = true;
    const { paths, settings } = this.#dependencies;
    const location = { ledger: paths.ledger, postgres: paths.postgres, tenant: paths.tenant };
    const task = { location, operation, argument, prices: settings.current.prices };
    return this.#thread.run('ledger', task).catch((error) => {
      // Counting the same texts again would exhaust the heap again.
      if (getErrorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY')
        for (const entry of this.#queue.entries) entry.summary = removeTextSamples(entry.summary);
      // A crash of the thread is also reported as a storage error.
      throw new HeadroomError('store', getErrorMessage(error));
    }) as Promise<LedgerResult<Name>>;
  }

  #scheduleFlush(): void {
    if (this.#queue.entries.length > 0 && !this.#isClosed)
      this.#flushTimer ??= setTimeout(() => this.#flush(), FLUSH_DELAY_MS);
  }

  /** Records the entries that are queued now. After a failure they stay queued, and a timer retries. */
  #flush(): Promise<void> {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = undefined;
    const { entries } = this.#queue;
    const [newestEntry, failureCount] = [entries.at(-1), this.#failureCount];
    return this.#runSerially(async () => {
      // Concurrent callers share one failure, so that each does not wait for a lock timeout of its own.
      while (newestEntry && entries.includes(newestEntry) && failureCount === this.#failureCount)
        await this.#recordBatch();
      this.#scheduleFlush();
    });
  }

  async #recordBatch(): Promise<void> {
    const { events, healthIssues } = this.#dependencies;
    const batch = this.#queue.entries.slice(0, FLUSH_BATCH_SIZE);
    try {
      for (const error of await this.#runOperation('record', batch))
        healthIssues.report('exchange-not-recorded', error);
      this.#queue.remove(batch);
      events.emit('changed', { type: 'ledger' });
    } catch (error) {
      this.#failureCount++;
      healthIssues.report('ledger-failed', error);
    }
  }
}
