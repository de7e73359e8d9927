import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { FastifyInstance, onRequestHookHandler } from 'fastify';
import { HeadroomError } from '../../../core/errors.ts';
import { resolveDistPath } from '../../platform/build-info.ts';

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** The page displays untrusted tool output, so it may load and contact only its own origin. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const RESPONSE_HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

/** The build output is one flat directory. */
const FILE_NAME_PATTERN = /^[\w-]+\.\w+$/;

/** Sends a browser from the root URL to the dashboard. An API client's request for `/` still reaches the provider. */
export const redirectToDashboard: onRequestHookHandler = ({ method, url, headers }, reply, done) => {
  if (method === 'GET' && url === '/' && headers.accept?.includes('text/html')) reply.redirect('/dashboard');
  else done();
};

/** A browser signs in per origin, and `localhost` can also resolve to another program on ::1. */
export const redirectLocalhost: onRequestHookHandler = ({ url, headers: { host = '' } }, reply, done) => {
  if (/^\/dashboard\/?$/.test(url) && /^localhost\b/i.test(host))
    reply.redirect(`http://${host.replace(/^localhost/i, '127.0.0.1')}${url}`);
  else done();
};

/** Serves the dashboard's static assets. They contain no user data, so they require no token. */
export async function registerDashboardRoutes(app: FastifyInstance): Promise<void> {
  for (const route of ['/dashboard', '/dashboard/*']) {
    app.get<{ Params: { '*'?: string } }>(route, async ({ params }, reply) => {
      const fileName = params['*'] || 'index.html';
      const contentType = FILE_NAME_PATTERN.test(fileName) && CONTENT_TYPES[extname(fileName)];
      const content = contentType && (await readFile(resolveDistPath(`renderer/${fileName}`)).catch(() => undefined));
      if (!content) throw new HeadroomError('not_found', `The dashboard has no file ${JSON.stringify(fileName)}.`);
      return reply.headers(RESPONSE_HEADERS).type(contentType).send(content);
    });
  }
}
