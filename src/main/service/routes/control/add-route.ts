import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { ApiOutput, ApiRoute } from '../../../api/routes.ts';

/** A handler returns the route's declared output, or `reply` after it has sent bytes itself. */
type RouteResult<Route extends ApiRoute> = ApiOutput<Route> | FastifyReply;

/** Registers `handler` for a route of `api/routes.ts`. Its input is untrusted, so the handler must validate it. */
export function addRoute<Route extends ApiRoute>(
  app: FastifyInstance,
  route: Route,
  handler: (request: FastifyRequest, reply: FastifyReply) => RouteResult<Route> | Promise<RouteResult<Route>>,
): void {
  const [method = '', url = ''] = route.split(' ');
  app.route({ method, url, handler: (request, reply) => handler(request, reply) as unknown });
}
