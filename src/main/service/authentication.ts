/**
 * Who may call the control routes: a holder of the data directory's token, or a browser that has signed in with it.
 *
 * A browser keeps neither the token nor a cookie, which it would send to every port of 127.0.0.1. It keeps a key that
 * scripts cannot export, and signs the running service's challenge with it. Another program that takes the port while
 * the service is down therefore sees only signatures that no later service accepts.
 */
import { createHmac, randomUUID, timingSafeEqual } from 'node:crypto';
import type { FastifyRequest, onRequestAsyncHookHandler } from 'fastify';
import { hashText } from '../../core/util/hash.ts';
import { type DataPaths, readOrCreateToken } from '../platform/data-paths.ts';

/** Changes with each start of the service. */
export const SESSION_CHALLENGE = randomUUID();

const signText = (key: string, text: string): string => createHmac('sha256', key).update(text).digest('hex');

/** The key depends on the port, so that a program on a former port cannot relay the challenge of the current one. */
export const deriveBrowserKey = (token: string, { socket }: FastifyRequest): string =>
  signText(token, `dashboard ${socket.localPort}`);

const computeDigest = (text: string): Buffer => Buffer.from(hashText(text, 64));

export const hasBearerToken = ({ headers }: FastifyRequest, token: string): boolean =>
  timingSafeEqual(computeDigest(headers.authorization ?? ''), computeDigest(`Bearer ${token}`));

export function createTokenGuard(paths: DataPaths): onRequestAsyncHookHandler {
  return async (request, reply) => {
    const token = readOrCreateToken(paths);
    if (hasBearerToken(request, token)) return;
    if (hasBearerToken(request, signText(deriveBrowserKey(token, request), SESSION_CHALLENGE))) return;
    const message = 'This route requires the token from the data directory, as a bearer token.';
    return reply.code(401).send({ error: { type: 'unauthorized', message } });
  };
}
