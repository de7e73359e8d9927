import type { IncomingMessage, ServerResponse } from 'node:http';
import { QUOTA_ROUTE } from '../../../core/wire/quota.ts';
import type { WireFormat } from '../../../core/wire/types.ts';
import { needsAwsSigning, signAwsRequest } from './aws.ts';
import type { ProxyContext } from './context.ts';
import { sendProxyFailure } from './errors.ts';
import type { RetrievalLoop } from './extras/retrieve-injection.ts';
import {
  createClientSink,
  filterRequestHeaders,
  forwardRequest,
  type ResponseSink,
  type UpstreamRequest,
} from './forward.ts';
import { ModelRequest } from './model-request.ts';
import { sendWithFallback } from './pruning/fallback.ts';
import { decodeBody, getContentLength, readBody, withBodyPermit } from './request-body.ts';
import { type ProxyRoute, parseRoute } from './route.ts';
import { resolveUpstream, type UpstreamTarget } from './upstream.ts';
import { UsageSink } from './usage-sink.ts';

/** A relayed body up to this size is buffered, so that it can use an idle connection and be resent if that has closed. */
const MAX_BUFFERED_RELAY_BYTES = 2 ** 20;

interface UpstreamPayload {
  body?: UpstreamRequest['body'];
  /** `body` differs from the client's bytes. */
  isChanged?: boolean;
  /** Receives the response instead of the client. */
  sink?: ResponseSink;
}

/** Handles one proxied HTTP request: rewrites it, forwards it, and streams the response back. */
export class HttpProxyHandler {
  readonly #request: IncomingMessage;
  readonly #client: ServerResponse;
  readonly #context: ProxyContext;
  readonly #route: ProxyRoute;
  /** Absent for a request that is forwarded without being parsed. */
  readonly #wire?: WireFormat;
  #shouldSign = false;
  #modelRequest: ModelRequest;
  #endedModelRequest?: ModelRequest;

  constructor(request: IncomingMessage, client: ServerResponse, context: ProxyContext) {
    this.#request = request;
    this.#client = client;
    this.#context = context;
    this.#route = parseRoute(request);
    this.#wire = request.method === 'POST' ? this.#route.wire : undefined;
    this.#modelRequest = new ModelRequest(this.#route, context, this.#wire);
  }

  async run(): Promise<void> {
    const settings = this.#context.tenantContext.settings.current;
    let upstream: UpstreamTarget | undefined;
    try {
      upstream = resolveUpstream(this.#route, settings, this.#request.socket.localPort ?? 0);
      this.#modelRequest.exchange.upstream = upstream.name;
      if (this.#request.method !== 'GET') await this.#context.tenantContext.checkBudget?.();
      this.#shouldSign = needsAwsSigning(this.#route, upstream, settings);
      await (this.#wire ? this.#rewriteAndForward(upstream, this.#wire) : this.#forwardUnchanged(upstream));
    } catch (error) {
      const hadResponseStarted = this.#client.headersSent;
      if (hadResponseStarted) this.#modelRequest.handleDisconnect(this.#client.destroyed ? 'client' : 'upstream');
      sendProxyFailure(this.#client, error, this.#route.wire, upstream);
      if (!hadResponseStarted && this.#client.headersSent) this.#modelRequest.exchange.status = this.#client.statusCode;
    }
    this.#endModelRequest();
  }

  #endModelRequest(): void {
    if (this.#endedModelRequest !== this.#modelRequest) this.#modelRequest.end();
    this.#endedModelRequest = this.#modelRequest;
  }

  async #forwardUnchanged(upstream: UpstreamTarget): Promise<void> {
    const { headers } = this.#request;
    if (!('content-length' in headers || 'transfer-encoding' in headers)) return this.#forwardPayload(upstream, {});
    const isSmall = Number(headers['content-length']) <= MAX_BUFFERED_RELAY_BYTES;
    // A signature covers the body, so the body must be buffered first.
    if (!isSmall && !this.#shouldSign) return this.#forwardPayload(upstream, { body: this.#request });
    const readRequestBody = () => readBody(this.#request);
    return this.#forwardPayload(
      upstream,
      await withBodyPermit(getContentLength(this.#request), readRequestBody, async (body) => ({ body })),
    );
  }

  async #rewriteAndForward(upstream: UpstreamTarget, wire: WireFormat): Promise<void> {
    const payload = await withBodyPermit(
      getContentLength(this.#request),
      () => readBody(this.#request),
      (rawBody) => this.#preparePayload(rawBody, wire),
    );
    return 'finishRound' in payload
      ? this.#runRetrievalLoop(upstream, wire, payload)
      : this.#forwardPayload(upstream, payload);
  }

  async #preparePayload(rawBody: Buffer, wire: WireFormat): Promise<UpstreamPayload | RetrievalLoop> {
    const json = await decodeBody(rawBody, this.#request.headers['content-encoding']);
    if (!json) return { body: rawBody };
    const retrievalLoop = await this.#injectRetrieveTool(json, wire);
    if (retrievalLoop) return retrievalLoop;
    const body = await this.#modelRequest.rewrite(json, wire);
    return body === json ? { body: rawBody } : { body, isChanged: true };
  }

  async #injectRetrieveTool(json: Buffer, wire: WireFormat): Promise<RetrievalLoop | undefined> {
    const { injectedTurns, tenantContext } = this.#context;
    const { injectRetrieve, paused, level } = tenantContext.settings.current;
    if (!injectRetrieve && !(await injectedTurns.isInUse())) return undefined;
    const allowNewConversation =
      injectRetrieve && !paused && !this.#route.isBypassed && level !== 'observe' && level !== 'lossless';
    const { injectRetrieveTool } = await import('./extras/retrieve-injection.ts');
    return injectRetrieveTool({ json, wire, client: this.#client, allowNewConversation }, this.#context).catch(
      (error) => void tenantContext.healthIssues.report('tool-injection-failed', error),
    );
  }

  /** Each round is billed, so each is recorded as a separate exchange. */
  async #runRetrievalLoop(upstream: UpstreamTarget, wire: WireFormat, retrievalLoop: RetrievalLoop): Promise<void> {
    this.#modelRequest.isRetrievalTextOnly = true;
    const body = await this.#modelRequest.rewrite(retrievalLoop.json, wire);
    await this.#forwardPayload(upstream, { body, isChanged: true, sink: retrievalLoop.sink });
    if (!(await retrievalLoop.finishRound())) return;
    this.#modelRequest = new ModelRequest(this.#route, this.#context, wire);
    this.#modelRequest.exchange.upstream = upstream.name;
    await this.#runRetrievalLoop(upstream, wire, retrievalLoop);
  }

  async #forwardPayload(
    { origin, path }: UpstreamTarget,
    { body, isChanged = false, sink }: UpstreamPayload,
  ): Promise<void> {
    const { method = 'GET', headers } = this.#request;
    const upstreamRequest: UpstreamRequest = {
      origin,
      path,
      method,
      headers: filterRequestHeaders(headers, isChanged),
      body,
    };
    if (sink) upstreamRequest.headers['accept-encoding'] = 'identity';

    const usageSink = new UsageSink(this.#modelRequest, this.#wire !== undefined || QUOTA_ROUTE.test(this.#route.path));
    // The end of the response follows its ledger entry, so that a crash cannot lose a request that the client saw complete.
    const sinks = [sink ?? { ...createClientSink(this.#client), onEnd: () => this.#client.cork() }, usageSink];
    const { editedRequest } = this.#modelRequest;
    const sending = editedRequest
      ? sendWithFallback(upstreamRequest, editedRequest, sinks, this.#sendRequest.bind(this))
      : this.#sendRequest(upstreamRequest, sinks);
    await sending.finally(() => usageSink.finish());
    this.#endModelRequest();
    if (!sink) this.#client.end();
  }

  async #sendRequest(request: UpstreamRequest, sinks: readonly ResponseSink[]): Promise<void> {
    if (this.#shouldSign) request.headers = await signAwsRequest(request);
    this.#context.extras.keepWarm(this.#modelRequest.exchange, request, () => this.#modelRequest.waitForEnd());
    const { exchange } = this.#modelRequest;
    // The listeners' work must not delay the request's last bytes.
    const onSent = () => void setImmediate(() => this.#context.tenantContext.events.emit('forwarded', exchange));
    await forwardRequest(this.#context.dispatchers, { ...request, onSent }, this.#client, sinks);
  }
}
