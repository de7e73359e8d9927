import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape as percentDecode } from 'node:querystring';
import type { FastifyInstance } from 'fastify';
import { HeadroomError } from '../../../core/errors.ts';
import { sendProxyFailure } from '../../service/proxy/errors.ts';
import { acceptHttp2 } from '../../service/proxy/http2.ts';
import { parseRoute } from '../../service/proxy/route.ts';
import { createSocketResponse, onWebSocketUpgrade } from '../../service/proxy/websocket/index.ts';
import { MEMBER_TOKEN_PATTERN, type TeamMember } from '../member-repository.ts';
import { serveMonitorRequest } from './monitor.ts';
import type { TenantRegistry } from './tenant-registry.ts';

/** For clients that can configure only a base URL. */
const TOKEN_PATH_PREFIX = /^\/t\/([^/?]*)\/?/;

const INVALID_TOKEN_MESSAGE =
  'This Headroom gateway requires a valid member token, in the header x-headroom-proxy-token or as /t/TOKEN at the ' +
  "start of the path. Send the provider's key as usual.";

/** Returns the member token and removes it from the URL and headers of `request`, so that it is never forwarded. */
function extractMemberToken(request: IncomingMessage): string | undefined {
  const { url = '/', headers } = request;
  const candidates = [TOKEN_PATH_PREFIX.exec(url)?.[1], headers['x-headroom-proxy-token'], headers.authorization];
  const token = MEMBER_TOKEN_PATTERN.exec(candidates.join())?.[0];
  request.url = url.replace(TOKEN_PATH_PREFIX, '/');
  for (const [name, value] of Object.entries(headers))
    if (MEMBER_TOKEN_PATTERN.test(String(value))) delete headers[name];
  if (!MEMBER_TOKEN_PATTERN.test(percentDecode(request.url))) return token;
  throw new HeadroomError(
    'invalid_request',
    'A Headroom token in a URL must be at the start of the path: /t/TOKEN/v1/…',
  );
}

/** Dispatches each request and WebSocket to the app of the tenant that its token identifies. */
export async function registerTenantRouter(app: FastifyInstance, registry: TenantRegistry): Promise<void> {
  async function authenticateRequest(request: IncomingMessage): Promise<TeamMember> {
    const token = extractMemberToken(request);
    const member = token && (await registry.findMemberByToken(token));
    if (!member) throw new HeadroomError('unauthorized', INVALID_TOKEN_MESSAGE);
    return member;
  }

  function getTenantApp({ name }: TeamMember): Promise<FastifyInstance> {
    const tenant = registry.tenants.get(name);
    if (!tenant) throw new HeadroomError('forbidden', `${name} is not a tenant.`);
    return tenant.getApp();
  }

  async function dispatchRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const member = await authenticateRequest(request);
    if (member.role === 'monitor') await serveMonitorRequest(request, response, [...registry.tenants.values()]);
    else (await getTenantApp(member)).routing(request, response);
  }

  const rejectRequest = (request: IncomingMessage, response: ServerResponse, error: unknown): void =>
    sendProxyFailure(response, error, parseRoute(request).wire, undefined);

  app.all(
    '/*',
    {
      async onRequest({ raw }, reply) {
        await dispatchRequest(raw, reply.hijack().raw).catch((error) => rejectRequest(raw, reply.raw, error));
      },
    },
    () => {},
  );
  onWebSocketUpgrade(app.server, (request, socket) =>
    authenticateRequest(request)
      .then(getTenantApp)
      .then(({ server }) => void server.emit('upgrade', request, socket, Buffer.alloc(0)))
      .catch((error) => rejectRequest(request, createSocketResponse(socket, request), error)),
  );
  const closeHttp2 = acceptHttp2(app.server);
  app.addHook('preClose', async () => closeHttp2());
}
