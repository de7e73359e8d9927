import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { getErrorCode } from '../../../core/errors.ts';

const CONNECTION_CLOSED_CODE = /^(UND_ERR_SOCKET|ECONNRESET|EPIPE)$/;
/** A closed connection fails within a round trip. After a later failure the provider may have started a billed response. */
const MAX_FAILURE_DELAY_MS = 2000;

const usedSockets = new WeakSet<Socket>();
/** The send time of each undici request that went out on a reused connection and has no response yet. */
const sendTimes = new WeakMap<object, number>();
const staleConnectionErrors = new WeakSet<object>();

// undici's handlers do not expose the socket: https://undici.nodejs.org/#/docs/api/DiagnosticsChannel
subscribe('undici:client:sendHeaders', (message) => {
  const { request, socket } = message as { request: object; socket: Socket };
  if (usedSockets.has(socket)) sendTimes.set(request, performance.now());
  usedSockets.add(socket);
});
subscribe('undici:request:headers', (message) => sendTimes.delete((message as { request: object }).request));
subscribe('undici:request:error', (message) => {
  const { request, error } = message as { request: object; error: Error };
  const delayMs = performance.now() - (sendTimes.get(request) ?? -Infinity);
  if (delayMs < MAX_FAILURE_DELAY_MS && CONNECTION_CLOSED_CODE.test(getErrorCode(error) ?? ''))
    staleConnectionErrors.add(error);
});

/** Whether a request failed with `error` because the upstream had closed its idle connection. It is safe to resend. */
export const isStaleConnectionError = (error: unknown): boolean => staleConnectionErrors.has(error as object);
