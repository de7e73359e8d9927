import type { IncomingHttpHeaders } from 'node:http';
import type { JsonObject } from '../../../../core/util/json.ts';
import { toNumber, toObject, tryParseJson } from '../../../../core/util/json.ts';
import { createSingleFragmentBody, type ParsedBody } from '../../../../core/wire/body/parsed-body.ts';
import { extractQuotaReport } from '../../../../core/wire/quota.ts';
import { isResponseEndEvent } from '../../../../core/wire/responses/response.ts';
import type { WireFormat } from '../../../../core/wire/types.ts';
import { yieldToEventLoop } from '../../scheduler.ts';
import type { ProxyContext } from '../context.ts';
import { ModelRequest } from '../model-request.ts';
import { withBodyPermit } from '../request-body.ts';
import type { ProxyRoute } from '../route.ts';

export interface WebSocketConnectionInfo {
  route: ProxyRoute;
  upstreamName: string;
  context: ProxyContext;
}

interface ActiveRequest {
  modelRequest: ModelRequest;
  /** The request without its input. */
  parameters: JsonObject;
  frame: Promise<Buffer>;
  hasResponseStarted?: boolean;
}

/**
 * Tracks the active requests on one Responses WebSocket. The provider answers those of each `stream_id` in order.
 * https://developers.openai.com/api/docs/guides/websocket-mode
 */
export class StreamQueues {
  readonly #wire: WireFormat;
  readonly #connection: WebSocketConnectionInfo;
  readonly #activeRequests: ActiveRequest[] = [];
  /** By `stream_id`: a request with no input that continues from the stream's latest response. */
  readonly #continuationRequests = new Map<unknown, JsonObject>();
  /** They report the quota at connection time, so only the first request records them. */
  #handshakeHeaders: IncomingHttpHeaders;
  #isAborted = false;

  constructor(wire: WireFormat, handshakeHeaders: IncomingHttpHeaders, connection: WebSocketConnectionInfo) {
    this.#wire = wire;
    this.#handshakeHeaders = handshakeHeaders;
    this.#connection = connection;
  }

  get isBusy(): boolean {
    return this.#activeRequests.length > 0;
  }

  /** Returns the payload to forward for the client's `frame`. */
  rewriteClientFrame(frame: Buffer): Promise<Buffer> {
    return withBodyPermit(
      frame.length,
      () => yieldToEventLoop(frame.length),
      async () => {
        const body = await this.#connection.context.bodyCache.parse(frame);
        return body.fields.type === 'response.create' && !this.#isAborted ? this.#startRequest(body).frame : frame;
      },
    );
  }

  handleUpstreamFrame(frame: Buffer): void {
    const event = toObject(tryParseJson(frame.toString()));
    const active =
      this.#activeRequests.find(({ parameters }) => parameters.stream_id === event.stream_id) ??
      this.#startContinuation(event);
    if (!active) {
      this.#handleIdleEvent(event);
      return;
    }
    const { modelRequest } = active;
    if (!active.hasResponseStarted) {
      active.hasResponseStarted = true;
      modelRequest.handleResponseStart(200, this.#handshakeHeaders);
      this.#handshakeHeaders = {};
    }
    modelRequest.handleEvent(event);
    if (event.type === 'error') {
      modelRequest.exchange.status = toNumber(event.status, 500);
      modelRequest.exchange.responseHeaders = { ...modelRequest.exchange.responseHeaders, ...parseErrorHeaders(event) };
      this.#endRequest(active);
    } else if (isResponseEndEvent(event)) {
      this.#continuationRequests.set(event.stream_id, {
        ...active.parameters,
        previous_response_id: toObject(event.response).id,
      });
      this.#endRequest(active);
    }
  }

  abortAll(closedSide: 'client' | 'upstream'): void {
    this.#isAborted = true;
    for (const active of [...this.#activeRequests]) {
      active.modelRequest.handleDisconnect(closedSide);
      this.#endRequest(active);
    }
  }

  #startRequest(body: ParsedBody): ActiveRequest {
    const modelRequest = this.#createModelRequest(this.#wire);
    const active = {
      modelRequest,
      parameters: { ...body.fields, input: [] },
      frame: modelRequest.rewrite(body.json, this.#wire, body),
    };
    this.#activeRequests.push(active);
    this.#connection.context.tenantContext.inFlightCount++;
    return active;
  }

  /** After steering, the provider starts the next response without a request. It is billed and is part of the chain. */
  #startContinuation({ type, stream_id }: JsonObject): ActiveRequest | undefined {
    const body = type === 'response.created' ? this.#continuationRequests.get(stream_id) : undefined;
    return body && this.#startRequest(createSingleFragmentBody(Buffer.from(JSON.stringify(body)), body));
  }

  #handleIdleEvent(event: JsonObject): void {
    if (!extractQuotaReport(event)) return;
    const modelRequest = this.#createModelRequest();
    modelRequest.handleResponseStart(200, {});
    modelRequest.handleEvent(event);
    modelRequest.end();
  }

  #createModelRequest(wire?: WireFormat): ModelRequest {
    const { route, upstreamName, context } = this.#connection;
    const modelRequest = new ModelRequest(route, context, wire);
    modelRequest.exchange.upstream = upstreamName;
    return modelRequest;
  }

  #endRequest(active: ActiveRequest): void {
    this.#activeRequests.splice(this.#activeRequests.indexOf(active), 1);
    this.#connection.context.tenantContext.inFlightCount--;
    void active.frame.then(() => active.modelRequest.end());
  }
}

/** An error frame contains the headers that the same error would have over HTTP. */
const parseErrorHeaders = ({ headers }: JsonObject): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(toObject(headers)).map(([name, value]) => [name.toLowerCase(), String(value)]));
