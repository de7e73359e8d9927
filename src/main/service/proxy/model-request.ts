import type { AppliedExtras } from '../../../core/extras/types.ts';
import { resolveRelativePrices } from '../../../core/ledger/price-lookup.ts';
import { listSessionIds, resolveProjectName } from '../../../core/ledger/record/client-identity.ts';
import { TOKEN_COUNT_PATH } from '../../../core/ledger/record/exchange-summary.ts';
import { createResultEdits } from '../../../core/pipeline/index.ts';
import type { CompressionOutcome, CompressionPolicy } from '../../../core/pipeline/types.ts';
import { hasRetrieveTool } from '../../../core/retrieve/tool-availability.ts';
import { type JsonObject, toObject, tryParseJson } from '../../../core/util/json.ts';
import { type ParsedBody, spliceBody } from '../../../core/wire/body/parsed-body.ts';
import { usesLongCacheTtl } from '../../../core/wire/cache-ttl.ts';
import { rebaseChainEdits } from '../../../core/wire/chains.ts';
import { countDroppedReasoning } from '../../../core/wire/dropped-reasoning.ts';
import { extractQuotaReport } from '../../../core/wire/quota.ts';
import { parseServiceTier } from '../../../core/wire/service-tier.ts';
import {
  BAD_GATEWAY_STATUS,
  parseStreamErrorStatus,
  parseStreamState,
  type StreamState,
} from '../../../core/wire/stream-state.ts';
import type { AccumulatedResponse, Conversation, WireFormat } from '../../../core/wire/types.ts';
import { listExclusions } from '../../settings/schema.ts';
import type { Exchange } from '../context.ts';
import { compressImageInSubprocess } from '../offload/image.ts';
import { yieldToEventLoop } from '../scheduler.ts';
import type { ProxyContext } from './context.ts';
import type { ExtrasResult } from './extras/types.ts';
import type { RequestPruner } from './pruning/request-pruner.ts';
import type { EditedRequest } from './pruning/types.ts';
import { createExchange, type ProxyRoute } from './route.ts';
import { readSavedOutput } from './saved-output.ts';

/** Matches the events that need parsing. Most events contain only a few words of text. */
const RECORDED_EVENT_FIELD =
  /"(usage|error"|message_stop|response\.(created|completed)|codex\.rate_limits|buckets|copilot_quota)/;

interface RewriteOptions {
  context: ProxyContext;
  route: ProxyRoute;
  exchange: Readonly<Exchange>;
  isRetrievalTextOnly: boolean;
}

interface RewrittenRequest {
  json: Buffer;
  conversation: Conversation;
  outcomes: CompressionOutcome[];
  /** Set if the conversation uses extras. */
  extrasResult?: ExtrasResult;
  applied?: AppliedExtras;
  /** Set if the history is pruned. */
  pruner?: RequestPruner;
}

/** One request to a model, over HTTP or WebSocket. Rewrites the request, and records the response in `exchange`. */
export class ModelRequest {
  readonly exchange: Exchange;
  /** Set when the proxy executes retrievals itself. It cannot return images, so they are not compressed. */
  isRetrievalTextOnly = false;
  readonly #context: ProxyContext;
  readonly #route: ProxyRoute;
  #extrasResult?: ExtrasResult;
  #pruner?: RequestPruner;
  #accumulateResponse?: (event: JsonObject) => void;
  #onEnd?: () => void;
  #isRetentionRefreshed = false;
  #streamState?: StreamState;

  constructor(route: ProxyRoute, context: ProxyContext, wire?: WireFormat) {
    this.exchange = { ...createExchange(route), wire };
    this.#route = route;
    this.#context = context;
  }

  /** Set if the rewritten request asks the provider to clear old results. */
  get editedRequest(): EditedRequest | undefined {
    return this.#pruner?.editedRequest;
  }

  /** Returns `json` with its tool results compressed, or `json` itself if it cannot be parsed or rewriting fails. */
  async rewrite(json: Buffer, wire: WireFormat, parsedBody?: ParsedBody): Promise<Buffer> {
    const { exchange, isRetrievalTextOnly } = this;
    const context = this.#context;
    const startTime = performance.now();
    try {
      // A WebSocket frame is already parsed, and its chain must be tracked before the next event arrives.
      if (!parsedBody) await yieldToEventLoop(json.length);
      const body = parsedBody ?? (await context.bodyCache.parse(json));
      this.#trackChain(body.fields, json.length, wire);
      const rewritten = await rewriteRequest(body, wire, {
        context,
        route: this.#route,
        exchange,
        isRetrievalTextOnly,
      });
      if (!rewritten) return json;
      exchange.conversation = rewritten.conversation;
      exchange.outcomes = rewritten.outcomes;
      exchange.extras = rewritten.applied;
      this.#pruner = rewritten.pruner;
      this.#extrasResult = rewritten.extrasResult;
      return rewritten.json;
    } catch (error) {
      context.tenantContext.healthIssues.report('rewrite-failed', error);
      return json;
    } finally {
      exchange.addedMs += performance.now() - startTime;
    }
  }

  handleResponseStart(status: number, responseHeaders: Exchange['responseHeaders']): void {
    this.exchange.status = status;
    this.exchange.responseHeaders = responseHeaders;
    this.#refreshRetention();
  }

  /** Like `handleEvent`, but parses `json` only if the event may be needed. */
  handleEventJson(json: string): void {
    if (this.#accumulateResponse || this.#extrasResult?.handleEvent || RECORDED_EVENT_FIELD.test(json)) {
      this.handleEvent(tryParseJson(json));
    }
  }

  /** `event` is a complete response or the next event of a stream. */
  handleEvent(event: unknown): void {
    const { exchange } = this;
    const fields = toObject(event);
    exchange.usage = exchange.wire?.parseUsage(event, exchange.usage);
    exchange.auxiliaryUsage = exchange.wire?.parseAuxiliaryUsage?.(fields) ?? exchange.auxiliaryUsage;
    exchange.serviceTier = parseServiceTier(fields) ?? exchange.serviceTier;
    // A response that the user interrupts states no reason.
    if (exchange.wire?.keepWarm)
      exchange.waitingFor = exchange.wire.keepWarm.parseWaitReason(fields) ?? exchange.waitingFor ?? 'user';
    this.#streamState = parseStreamState(fields) ?? this.#streamState;
    if (exchange.status < 400) exchange.status = parseStreamErrorStatus(fields) ?? exchange.status;
    exchange.droppedReasoningCount = countDroppedReasoning(fields) ?? exchange.droppedReasoningCount;
    const report = extractQuotaReport(fields);
    if (report) exchange.quotaReports.push(report);
    this.#accumulateResponse?.(fields);
    this.#extrasResult?.handleEvent?.(fields);
    this.#pruner?.handleEvent(fields);
  }

  /**
   * Call if a connection closed during the response. A response that the client cancels is billed, and so is not a
   * failure.
   */
  handleDisconnect(side: 'client' | 'upstream'): void {
    if (side === 'client') this.#streamState = 'complete';
    else this.#streamState ??= 'open';
  }

  /** Resolves when `end` is called. Supports only one caller. */
  waitForEnd(): Promise<void> {
    return new Promise((resolve) => {
      this.#onEnd = resolve;
    });
  }

  /** Emits the `exchange` event, from which the ledger records the request. */
  end(): void {
    const { events, healthIssues } = this.#context.tenantContext;
    if (this.#streamState === 'open' && this.exchange.status < 400) this.exchange.status = BAD_GATEWAY_STATUS;
    // The provider may have read a request that got no response.
    this.#refreshRetention();
    try {
      events.emit('exchange', this.exchange);
    } catch (error) {
      healthIssues.report('exchange-not-recorded', error);
    }
    if (this.exchange.status === 400) this.#extrasResult?.onRejected();
    this.#pruner?.handleEnd();
    this.#onEnd?.();
  }

  /** The provider has the request by now, so this adds no latency. */
  #refreshRetention(): void {
    if (this.#isRetentionRefreshed || this.exchange.outcomes.length === 0 || TOKEN_COUNT_PATH.test(this.#route.path))
      return;
    this.#isRetentionRefreshed = true;
    void this.#context.tenantContext.pipeline.retention.refreshRetention(this.exchange.outcomes);
  }

  /** If the provider stores the conversation, caches the response that a later request will continue from. */
  #trackChain(body: JsonObject, byteCount: number, wire: WireFormat): void {
    const { chaining } = wire;
    if (!chaining?.isStoredByProvider(body)) return;
    const response: AccumulatedResponse = { items: [] };
    this.#accumulateResponse = (event) => {
      chaining.accumulateResponse(event, response);
      if (!response.isComplete) return;
      // Do not wait for the stream to close: the client may already be sending the next request.
      this.#context.chainCache.recordResponse(body, byteCount, wire, response);
      if (response.id) this.#extrasResult?.onResponseStored(response.id);
      this.#accumulateResponse = undefined;
    };
  }
}

/** Compresses the tool results in `request` and applies the extras. Returns `undefined` if it is not in `wire`'s format. */
async function rewriteRequest(
  request: ParsedBody,
  wire: WireFormat,
  options: RewriteOptions,
): Promise<RewrittenRequest | undefined> {
  const { context, route, exchange } = options;
  const { pipeline, settings, healthIssues } = context.tenantContext;
  const expanded = context.chainCache.expandRequest(request.fields, wire);
  const { body: expandedBody, storedItemCount, isPartial } = expanded;
  const conversation = wire.parseRequest(expandedBody, settings.current.images || (await pipeline.images.isInUse()));
  if (!conversation) return undefined;
  conversation.model ||= route.model;

  const policy = createPolicy(conversation, expandedBody, options);
  const isTokenCount = TOKEN_COUNT_PATH.test(route.path);
  const pruner = await context.extras.createPruner({ ...expanded, wire, exchange, conversation, policy, isTokenCount });
  const outcomes = await pipeline.resolveOutcomes(conversation, policy, {
    body: expandedBody,
    session: listSessionIds(exchange.requestHeaders).join(''),
    isPartial,
    isDryRun: isTokenCount,
    findClearedResults: pruner && ((oldOutcomes) => pruner.findClearedResults(oldOutcomes)),
  });
  const edits = createResultEdits(pruner ? await pruner.pruneOutcomes(outcomes) : outcomes);
  const requestEdits = storedItemCount === 0 ? edits : rebaseChainEdits(storedItemCount, edits);
  const splicedJson = await spliceBody(request, requestEdits, yieldToEventLoop);
  const json = pruner?.addMessageNotes(splicedJson) ?? splicedJson;
  const extrasResult = await context.extras
    .apply({
      json,
      body: request.fields,
      wire,
      exchange,
      conversation,
      isPartial,
      isPaused: policy.paused,
    })
    .catch((error) => void healthIssues.report('rewrite-failed', error));
  const rewritten = {
    json: extrasResult?.json ?? json,
    conversation,
    outcomes,
    extrasResult,
    applied: extrasResult?.applied,
  };
  if (!pruner?.isPruned) return rewritten;
  const { applied = {} } = rewritten;
  return { ...rewritten, json: pruner.addProviderEdit(rewritten.json, applied), applied, pruner };
}

function createPolicy(
  conversation: Conversation,
  body: JsonObject,
  { context, route, isRetrievalTextOnly }: RewriteOptions,
): CompressionPolicy & { paused: boolean } {
  const { settings, paths } = context.tenantContext;
  const { level, paused, images } = settings.current;
  const { model = '', tools } = conversation;
  return {
    level,
    paused: paused || route.isBypassed,
    isBypassed: route.isBypassed,
    neverTouch: listExclusions(settings.current, () => resolveProjectName(route.project, conversation.entries)),
    retrievable: hasRetrieveTool(conversation),
    allowBackReferences: !conversation.serverClearsResults,
    canStartClearing: conversation.canStartClearing,
    prices: resolveRelativePrices(model, usesLongCacheTtl(body), settings.current.prices),
    modelsDir: paths.models,
    // A tenant's paths are on another machine, and must not select files of the gateway.
    readSavedOutput: paths.tenant ? undefined : readSavedOutput,
    images: images && !isRetrievalTextOnly ? { model, tools, compressImage: compressImageInSubprocess } : undefined,
  };
}
