import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { type Duplex, Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { applyWorkspaceRouting } from './chatgpt-workspace.ts';
import type { DispatcherPool } from './dispatchers.ts';
import { isStaleConnectionError } from './stale-connections.ts';

/** https://www.rfc-editor.org/rfc/rfc9110#section-7.6.1 */
const HOP_BY_HOP_HEADER = /^(connection|keep-alive|proxy-\w+|te|trailer|transfer-encoding|upgrade|http2-settings)$/;
/** Addressed to Headroom, not to the provider. */
const PROXY_ONLY_HEADER = /^(host|expect|x-headroom-.*)$/;
/** undici decodes a reason phrase as UTF-8, and Node throws when asked to write the resulting characters. */
const INVALID_STATUS_TEXT_CHAR = /[^\t -~]/g;

export interface UpstreamRequest {
  origin: string;
  path: string;
  method: string;
  headers: IncomingHttpHeaders;
  body?: Buffer | Readable;
  upgrade?: string;
  /** Called when the whole request has been written to the connection. */
  onSent?(): void;
}

/** A consumer of an upstream response. */
export interface ResponseSink {
  onStart(status: number, headers: IncomingHttpHeaders, statusText?: string): void;
  onChunk(chunk: Buffer): void;
  onEnd(): void;
}

export interface UpgradedConnection {
  socket: Duplex;
  headers: IncomingHttpHeaders;
}

/** Creates a sink that writes each chunk to `client` as it arrives. */
export const createClientSink = (client: ServerResponse): ResponseSink => ({
  onStart: (status, headers, statusText) =>
    client
      .writeHead(status, statusText?.replace(INVALID_STATUS_TEXT_CHAR, '?'), filterResponseHeaders(headers))
      .flushHeaders(),
  onChunk: (chunk) => void client.write(chunk),
  onEnd: () => void client.end(),
});

/**
 * Sends `request` and passes its response to `sinks`, propagating backpressure and aborts from `client`.
 * Resolves to the connection if the upstream accepts an upgrade.
 */
export async function forwardRequest(
  dispatchers: DispatcherPool,
  unroutedRequest: UpstreamRequest,
  client: ServerResponse,
  sinks: readonly ResponseSink[],
): Promise<UpgradedConnection | undefined> {
  const request = await applyWorkspaceRouting(unroutedRequest, (origin) => dispatchers.getDispatcher(origin));
  const sendOnNewConnection = () => dispatchRequest(dispatchers.getDispatcher(request.origin), request, client, sinks);
  // A streamed body cannot be sent twice.
  if (request.body instanceof Readable) return sendOnNewConnection();
  return dispatchRequest(dispatchers.getKeepAliveDispatcher(request.origin), request, client, sinks).catch((error) => {
    if (isStaleConnectionError(error)) return sendOnNewConnection();
    throw error;
  });
}

function dispatchRequest(
  dispatcher: Dispatcher,
  request: UpstreamRequest,
  client: ServerResponse,
  sinks: readonly ResponseSink[],
): Promise<UpgradedConnection | undefined> {
  let upstream: Dispatcher.DispatchController | undefined;
  const abortUpstream = (): void => upstream?.abort(new Error('The client closed the connection.'));
  const resumeUpstream = (): void => upstream?.resume();
  client.on('drain', resumeUpstream).on('close', abortUpstream);
  return new Promise<UpgradedConnection | undefined>((resolve, reject) => {
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        upstream = controller;
        if (client.destroyed) abortUpstream();
      },
      onRequestSent: () => request.onSent?.(),
      onRequestUpgrade: (_controller, _status, headers, socket) => resolve({ socket, headers }),
      onResponseStart(_controller, status, headers, statusText) {
        if (status >= 200) for (const sink of sinks) sink.onStart(status, headers, statusText);
      },
      onResponseData(controller, chunk) {
        for (const sink of sinks) sink.onChunk(chunk);
        if (client.writableNeedDrain) controller.pause();
      },
      onResponseEnd() {
        for (const sink of sinks) sink.onEnd();
        resolve(undefined);
      },
      onResponseError: (_controller, error) => reject(error),
    });
  }).finally(() => client.off('drain', resumeUpstream).off('close', abortUpstream));
}

export const filterResponseHeaders = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  omitHeaders(headers, (name) => HOP_BY_HOP_HEADER.test(name));

/** With `isBodyChanged`, also omits Content-Encoding and Content-Length, which describe the client's body. */
export const filterRequestHeaders = (headers: IncomingHttpHeaders, isBodyChanged: boolean): IncomingHttpHeaders =>
  omitHeaders(
    headers,
    (name) =>
      HOP_BY_HOP_HEADER.test(name) ||
      PROXY_ONLY_HEADER.test(name) ||
      (isBodyChanged && /^content-(length|encoding)$/.test(name)),
  );

const omitHeaders = (headers: IncomingHttpHeaders, shouldOmit: (name: string) => boolean): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !shouldOmit(name)));
