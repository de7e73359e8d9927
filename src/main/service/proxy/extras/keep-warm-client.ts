import { KeepWarmScheduler } from '../../../../core/extras/keep-warm.ts';
import { type HeaderMap, identifyClient } from '../../../../core/ledger/record/client-identity.ts';
import { toObject, toStringOrEmpty, tryParseJson } from '../../../../core/util/json.ts';
import { sumCacheWriteTokens } from '../../../../core/wire/token-usage.ts';
import type { Conversation } from '../../../../core/wire/types.ts';
import { pruneProcessMarkers } from '../../../agents/process-markers.ts';
import type { Settings } from '../../../settings/schema.ts';
import type { Exchange, TenantContext } from '../../context.ts';
import type { DispatcherPool } from '../dispatchers.ts';
import type { UpstreamRequest } from '../forward.ts';
import { filterRequestHeaders } from '../forward.ts';

const PING_TIMEOUT_MS = 20_000;

/** A conversation's last request as it was forwarded, including the API key. */
interface ForwardedRequest {
  exchange: Pick<Exchange, 'path' | 'upstream' | 'project' | 'requestHeaders' | 'wire'>;
  upstreamRequest: UpstreamRequest & { body: Buffer };
  /** The agents that were running when it was sent. A request does not tell which of them sent it. */
  processMarkers: string[];
}

const isKeepWarmEnabled = ({ keepWarm, paused, offline, level }: Settings): boolean =>
  keepWarm && !paused && !offline && level !== 'observe';

/** Any bearer token may belong to a subscription, whatever its format. */
function hasApiKey({ authorization, 'x-api-key': key }: HeaderMap): boolean {
  return Boolean(key) && !toStringOrEmpty(key).startsWith('sk-ant-oat') && !authorization;
}

/** An auxiliary request, such as for a title, is never resumed. */
const isOneOff = ({ tools, entries }: Conversation): boolean =>
  tools.length === 0 && !entries.some(({ type }) => type === 'assistant');

/** Selects the requests that qualify for keep-warm, and sends and records their pings. */
export class KeepWarmClient {
  readonly #tenantContext: TenantContext;
  readonly #dispatchers: DispatcherPool;
  readonly #scheduler: KeepWarmScheduler<ForwardedRequest>;
  #isClosed = false;

  constructor(tenantContext: TenantContext, dispatchers: DispatcherPool) {
    const { settings, ledger, healthIssues } = tenantContext;
    this.#tenantContext = tenantContext;
    this.#dispatchers = dispatchers;
    this.#scheduler = new KeepWarmScheduler({
      getForecast(conversation) {
        const { keepWarmPings: maxPings, keepWarmDailyUsd: dailyUsd } = settings.current;
        return ledger.callWorker('outlook', { conversation, maxPings, dailyUsd });
      },
      sendPing: (request) => this.#sendPing(request),
      onError: (error) => void healthIssues.report('keep-warm-failed', error),
    });
    settings.onChange((current) => {
      if (isKeepWarmEnabled(current)) this.#scheduler.discardForecasts();
      else void this.#scheduler.cancelAll();
    });
  }

  async trackRequest(fullExchange: Exchange, upstreamRequest: UpstreamRequest, ended: Promise<void>): Promise<void> {
    const { path, upstream, project, requestHeaders, wire, conversation } = fullExchange;
    const { body } = upstreamRequest;
    if (!conversation || !Buffer.isBuffer(body) || !wire?.keepWarm?.isSupported(upstream, path)) return;
    const { conversation: conversationId, plan } = identifyClient(fullExchange, conversation.entries);
    this.#scheduler.cancel(conversationId);
    if (plan || !hasApiKey(requestHeaders) || isOneOff(conversation)) return;
    if (upstreamRequest.headers['content-encoding']) return;
    const processMarkers = pruneProcessMarkers(this.#tenantContext.paths);
    await ended;
    if (fullExchange.status !== 200 || this.#isClosed || !isKeepWarmEnabled(this.#tenantContext.settings.current))
      return;
    const exchange = { path, upstream, project, requestHeaders, wire };
    this.#scheduler.schedule(
      conversationId,
      { exchange, upstreamRequest: { ...upstreamRequest, body }, processMarkers },
      body.length,
    );
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#scheduler.cancelAll();
  }

  #haveAgentsExited(processMarkers: readonly string[]): boolean {
    const runningMarkers = pruneProcessMarkers(this.#tenantContext.paths);
    return processMarkers.length > 0 && !processMarkers.some((marker) => runningMarkers.includes(marker));
  }

  async #sendPing({ exchange, upstreamRequest, processMarkers }: ForwardedRequest): Promise<boolean> {
    if (this.#haveAgentsExited(processMarkers)) return false;
    const fields = toObject(tryParseJson(upstreamRequest.body.toString()));
    const body = exchange.wire?.keepWarm?.createPingRequest(upstreamRequest.body, fields);
    if (!body) return false;
    const timestamp = Date.now();
    const headers = { ...filterRequestHeaders(upstreamRequest.headers, true), 'accept-encoding': 'identity' };
    const response = await this.#dispatchers
      .getDispatcher(upstreamRequest.origin)
      .request({ ...upstreamRequest, headers, body, signal: AbortSignal.timeout(PING_TIMEOUT_MS) });
    const usage = exchange.wire?.parseUsage(tryParseJson(await response.body.text()), undefined);
    this.#tenantContext.events.emit('exchange', {
      ...exchange,
      at: timestamp,
      status: response.statusCode,
      responseHeaders: response.headers,
      conversation: exchange.wire?.parseRequest(fields),
      outcomes: [],
      usage,
      extras: { isPing: true },
      quotaReports: [],
      addedMs: 0,
    });
    return usage !== undefined && usage.cacheRead > sumCacheWriteTokens(usage);
  }
}
