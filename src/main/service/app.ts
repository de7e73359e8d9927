import type { IncomingMessage } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import { getErrorCode, HeadroomError } from '../../core/errors.ts';
import { sendErrorResponse } from './http-errors.ts';
import { MAX_BODY_BYTES } from './proxy/request-body.ts';

const createUnsupportedCompiler = () => () => {
  throw new Error('Fastify schemas are disabled. Validate route input with zod.');
};
/** Loading Fastify's schema compilers would double the startup time. */
const DISABLED_SCHEMA_CONTROLLER = {
  compilersFactory: { buildValidator: createUnsupportedCompiler, buildSerializer: createUnsupportedCompiler },
};

/** Any other upgrade is served as a plain HTTP/1.1 request. Java's client sends `Upgrade: h2c` with every request. */
const isWebSocketUpgrade = ({ headers }: IncomingMessage): boolean => headers.upgrade?.toLowerCase() === 'websocket';

export function createApp(): FastifyInstance {
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    schemaController: DISABLED_SCHEMA_CONTROLLER,
    http: { shouldUpgradeCallback: isWebSocketUpgrade },
  });
  return app.setErrorHandler((error: FastifyError, _request, reply) => sendErrorResponse(error, reply));
}

/** Listens on `host` and `port`, and returns the base URL. */
export async function startListening(app: FastifyInstance, host: string, port: number): Promise<string> {
  try {
    await app.listen({ host, port });
    return `http://${isIPv6(host) ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
  } catch (cause) {
    if (getErrorCode(cause) !== 'EADDRINUSE') throw cause;
    throw new HeadroomError('service', `Port ${port} is taken. Stop what is using it, or choose another with --port.`, {
      cause,
    });
  }
}
