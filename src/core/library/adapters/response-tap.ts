import { createParser } from 'eventsource-parser';
import { tryParseJson } from '../../util/json.ts';

/** The promise class of the OpenAI and Anthropic SDKs. Its `then` would consume the body and drop the helpers. */
export interface ApiPromise {
  responsePromise: Promise<{ response: Response }>;
  _thenUnwrap(transform: (body: unknown) => unknown): ApiPromise;
}

export interface ResponseListener {
  isStream: boolean;
  /** Receives the response body, or each event if `isStream` is true. */
  onEvent(event: unknown): void;
}

/**
 * Passes the response to a listener just before the caller receives it, without buffering or reading ahead.
 * `getListener` is called when the response arrives, because the request may still be pending before then.
 */
export function tapResponse(apiPromise: ApiPromise, getListener: () => ResponseListener | undefined): ApiPromise {
  // Taps the byte stream, because some SDK helpers build their own stream from the response.
  apiPromise.responsePromise
    .then(({ response }) => {
      const listener = getListener();
      if (listener?.isStream) tapEventStream(response, listener.onEvent);
    })
    // The caller receives the same rejection through the returned promise.
    .catch(() => {});
  return apiPromise._thenUnwrap((body) => {
    const listener = getListener();
    if (listener && !listener.isStream) listener.onEvent(body);
    return body;
  });
}

function tapEventStream(response: Response, onEvent: (event: unknown) => void): void {
  const { body } = response;
  if (!(body instanceof ReadableStream)) return;
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: ({ data }) => onEvent(tryParseJson(data)) });
  const tapStream = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      parser.feed(decoder.decode(chunk, { stream: true }));
      controller.enqueue(chunk);
    },
  });
  let tapped: ReadableStream | undefined;
  // Piping locks the body, so it is deferred until `body` is accessed.
  Object.defineProperty(response, 'body', { get: () => (tapped ??= body.pipeThrough(tapStream)) });
}
