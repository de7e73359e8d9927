import type { FastifyInstance } from 'fastify';
import { HeadroomError } from '../../../core/errors.ts';
import { resolveCliCommand } from '../../platform/cli-command.ts';
import { readOrCreateToken } from '../../platform/data-paths.ts';
import { deriveBrowserKey, hasBearerToken, SESSION_CHALLENGE } from '../authentication.ts';
import type { TenantContext } from '../context.ts';
import { addRoute } from './control/add-route.ts';

/** Registers the routes with which a browser signs in to the single-user service. */
export async function registerSignInRoutes(app: FastifyInstance, { paths }: TenantContext): Promise<void> {
  addRoute(app, 'GET /dashboard/sign-in', () => ({ challenge: SESSION_CHALLENGE, command: resolveCliCommand(paths) }));
  addRoute(app, 'POST /dashboard/sign-in', (request) => {
    const token = readOrCreateToken(paths);
    // A session's signature is not enough, because it would then yield a credential that outlasts the session.
    if (!hasBearerToken(request, token))
      throw new HeadroomError('unauthorized', 'Signing in requires the token from the data directory.');
    return { key: deriveBrowserKey(token, request) };
  });
}
