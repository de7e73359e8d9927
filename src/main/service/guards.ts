import type { IncomingHttpHeaders } from 'node:http';
import type { onRequestAsyncHookHandler } from 'fastify';
import { HeadroomError } from '../../core/errors.ts';
import { isLoopbackHost } from '../settings/own-address.ts';

/** Returns an error message if a web page may have sent the request, through DNS rebinding or from another origin. */
export function findCrossOriginViolation({ host = '', origin }: IncomingHttpHeaders): string | undefined {
  if (!isLoopbackHost(host)) return 'Headroom only accepts a loopback Host header.';
  if (origin !== undefined && origin !== `http://${host}`) return 'Headroom rejects requests from another Origin.';
  return undefined;
}

export const rejectCrossOriginRequest: onRequestAsyncHookHandler = async (request, reply) => {
  const message = findCrossOriginViolation(request.headers);
  if (message) return reply.code(403).send({ error: { type: 'forbidden', message } });
};

/** Forwarding a browser's request for a page or icon would send the cookies of every local app to a provider. */
export function rejectBrowserNavigation({ 'sec-fetch-dest': destination = 'empty' }: IncomingHttpHeaders): void {
  if (destination === 'empty') return;
  throw new HeadroomError('not_found', 'Headroom has no page here. Its dashboard is at /dashboard.');
}
