import type { ResponseSink, UpstreamRequest } from '../forward.ts';
import type { EditedRequest } from './types.ts';

/** The statuses with which a provider may reject an edit or its beta. None of them is billed. */
const REJECTION_STATUSES = [400, 401, 403, 422];

/**
 * Sends `request`, which has the provider's edit. If the provider rejects it, `sinks` get only the response to the same
 * request without the edit.
 */
export async function sendWithFallback(
  request: UpstreamRequest,
  { headers, fallbackJson, onFallback }: EditedRequest,
  sinks: readonly ResponseSink[],
  send: (request: UpstreamRequest, sinks: readonly ResponseSink[]) => Promise<void>,
): Promise<void> {
  let acceptingSinks: readonly ResponseSink[] = [];
  const filter: ResponseSink = {
    onStart(status, ...parameters) {
      if (!REJECTION_STATUSES.includes(status)) acceptingSinks = sinks;
      for (const sink of acceptingSinks) sink.onStart(status, ...parameters);
    },
    onChunk(chunk) {
      for (const sink of acceptingSinks) sink.onChunk(chunk);
    },
    onEnd() {
      for (const sink of acceptingSinks) sink.onEnd();
    },
  };
  await send({ ...request, headers: { ...request.headers, ...headers } }, [filter]);
  if (acceptingSinks === sinks) return;
  onFallback();
  await send({ ...request, body: fallbackJson }, sinks);
}
