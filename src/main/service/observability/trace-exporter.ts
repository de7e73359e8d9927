import { unescape as percentDecode } from 'node:querystring';
import { HeadroomError } from '../../../core/errors.ts';
import { TOKEN_COUNT_PATH } from '../../../core/ledger/record/exchange-summary.ts';
import { createSerialQueue } from '../../../core/util/async.ts';
import { VERSION } from '../../platform/build-info.ts';
import type { SettingsFile } from '../../settings/index.ts';
import { getTracesEndpoint } from '../../settings/schema.ts';
import type { Exchange } from '../context.ts';
import { DispatcherPool } from '../proxy/dispatchers.ts';
import { postToCollector } from './collector.ts';
import type { RequestMetadata } from './request-metadata.ts';
import { buildTraceSpan, toOtlpAttributes } from './span.ts';

const FLUSH_DELAY_MS = 2000;
/** Spans beyond this limit are dropped while the collector is slow. */
const MAX_BUFFERED_CHARS = 2_000_000;
const LANGFUSE_PATH = '/api/public/otel';

/** Posts spans in batches, as OTLP over HTTP: https://opentelemetry.io/docs/specs/otlp/#otlphttp */
export class TraceExporter {
  readonly #settings: SettingsFile;
  readonly #env: NodeJS.ProcessEnv;
  readonly #dispatchers: DispatcherPool;
  readonly #unsubscribeFromSettings: () => void;
  readonly #enqueue = createSerialQueue();
  #bufferedSpans = '';
  #abortController = new AbortController();
  #flushTimer?: NodeJS.Timeout;

  constructor(settings: SettingsFile, env: NodeJS.ProcessEnv) {
    this.#settings = settings;
    this.#env = env;
    this.#dispatchers = new DispatcherPool(settings, env);
    const serializeConsent = (): string =>
      JSON.stringify([getTracesEndpoint(settings.current), settings.current.traces.content]);
    let lastConsent = serializeConsent();
    this.#unsubscribeFromSettings = settings.onChange(() => {
      if (serializeConsent() !== lastConsent) this.#discardSpans();
      lastConsent = serializeConsent();
    });
  }

  add(exchange: Exchange, metadata: RequestMetadata, onError: (error: unknown) => void): void {
    const { current } = this.#settings;
    if (!getTracesEndpoint(current) || TOKEN_COUNT_PATH.test(exchange.path)) return;
    if (this.#bufferedSpans.length > MAX_BUFFERED_CHARS)
      throw new HeadroomError(
        'service',
        `The collector is too slow: over ${MAX_BUFFERED_CHARS} characters of spans are buffered.`,
      );
    this.#bufferedSpans += `,${JSON.stringify(buildTraceSpan(exchange, metadata, current.traces.content))}`;
    this.#flushTimer ??= setTimeout(() => this.#flush().catch(onError), FLUSH_DELAY_MS).unref();
  }

  /** Flushes the buffered spans first. */
  async close(): Promise<void> {
    await this.#flush().catch(() => {});
    this.#unsubscribeFromSettings();
    await this.#dispatchers.close();
  }

  /** Spans collected under earlier consent settings are discarded, and their request is aborted. */
  #discardSpans(): void {
    this.#bufferedSpans = '';
    this.#abortController.abort();
    this.#abortController = new AbortController();
  }

  #flush(): Promise<void> {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = undefined;
    return this.#enqueue(() => this.#postSpans());
  }

  async #postSpans(): Promise<void> {
    const endpoint = getTracesEndpoint(this.#settings.current);
    const spans = this.#bufferedSpans.slice(1);
    this.#bufferedSpans = '';
    if (!endpoint || !spans) return;
    const url = new URL(endpoint);
    url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, '/v1/traces');
    const { signal } = this.#abortController;
    const json = serializeSpanBatch(spans, this.#env.OTEL_SERVICE_NAME || 'headroom');
    const headers = buildAuthHeaders(url, this.#env);
    const failure = await postToCollector(this.#dispatchers, url.href, { json, headers, signal });
    if (failure && !signal.aborted) throw new HeadroomError('service', `Cannot post to ${url.host}. ${failure}`);
  }
}

function serializeSpanBatch(spans: string, serviceName: string): string {
  const resource = JSON.stringify({
    attributes: toOtlpAttributes({ 'service.name': serviceName, 'service.version': VERSION }),
  });
  return `{"resourceSpans":[{"resource":${resource},"scopeSpans":[{"scope":{"name":"headroom"},"spans":[${spans}]}]}]}`;
}

/** Reads credentials only from `env`, so that the settings contain no key. Langfuse keys are sent only to a Langfuse path. */
function buildAuthHeaders({ pathname }: URL, env: NodeJS.ProcessEnv): Record<string, string> {
  const { LANGFUSE_PUBLIC_KEY: user, LANGFUSE_SECRET_KEY: password, OTEL_EXPORTER_OTLP_HEADERS: pairs = '' } = env;
  const headers: Record<string, string> = {};
  if (user && password && pathname.includes(LANGFUSE_PATH))
    headers.authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
  for (const [name = '', ...value] of pairs.split(',').map((pair) => pair.split('=')))
    if (name.trim()) headers[name.trim().toLowerCase()] = percentDecode(value.join('=').trim());
  return headers;
}
