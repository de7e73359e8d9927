import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Dispatcher } from 'undici';
import { HeadroomError } from '../../../core/errors.ts';
import { hashText } from '../../../core/util/hash.ts';
import { type JsonObject, toObject, toStringOrEmpty, tryParseJson } from '../../../core/util/json.ts';
import { HOUR_MS } from '../../../core/util/time.ts';
import { parseJwtClaims } from '../../settings/provider-keys.ts';

const CHATGPT_ORIGIN = 'https://chatgpt.com';
const WORKSPACE_ORIGIN = /^https:\/\/([\w-]+\.)*chatgpt\.com$/;
const ROUTING_HEADER = 'x-openai-account-routing-override';
const UNCONSTRAINED = 'NO_CONSTRAINT';
/** These plans have no workspace, and so no residency. */
const PERSONAL_PLAN = /^(free|go|plus|pro|prolite|promax)$/;
const DISCOVERY_TIMEOUT_MS = 15_000;

interface RoutableRequest {
  origin: string;
  path: string;
  headers: IncomingHttpHeaders;
}

interface WorkspaceRouting {
  origin: string;
  routingOverride?: string;
}

/** By a hash of the account and its token. */
const routingCache = new LRUCache<string, WorkspaceRouting>({ max: 1000, ttl: HOUR_MS });

/**
 * Returns `request` with the host and residency header of its ChatGPT workspace. Codex looks them up only for its
 * default base URL, so behind a proxy it would send a data-residency or government workspace's prompts to chatgpt.com.
 * https://github.com/openai/codex/blob/main/codex-rs/model-provider/src/workspace_routing.rs
 */
export async function applyWorkspaceRouting<Request extends RoutableRequest>(
  request: Request,
  getDispatcher: (origin: string) => Dispatcher,
): Promise<Request> {
  const { origin, path, headers } = request;
  const { authorization = '', 'chatgpt-account-id': accountId } = headers;
  if (origin !== CHATGPT_ORIGIN || !accountId || headers[ROUTING_HEADER] || !/\/responses\b/.test(path)) return request;
  const claims = toObject(parseJwtClaims(authorization.replace(/^bearer +/i, ''))?.['https://api.openai.com/auth']);
  if (PERSONAL_PLAN.test(toStringOrEmpty(claims.chatgpt_plan_type))) return request;

  const cacheKey = hashText(`${accountId} ${authorization}`, 32);
  const routing = routingCache.get(cacheKey) ?? (await discoverRouting(request, getDispatcher(origin)));
  if (!routingCache.has(cacheKey)) routingCache.set(cacheKey, routing);
  const routingHeaders = routing.routingOverride && { [ROUTING_HEADER]: routing.routingOverride };
  return { ...request, origin: routing.origin, headers: { ...headers, ...routingHeaders } };
}

/** Fails as Codex does if the routing is unknown, so that no prompt leaves its region. */
async function discoverRouting({ headers }: RoutableRequest, dispatcher: Dispatcher): Promise<WorkspaceRouting> {
  const identityHeaders = Object.entries(headers).filter(([name]) =>
    /^(authorization|chatgpt-account-id|x-openai-fedramp|originator|user-agent)$/.test(name),
  );
  const { statusCode, body } = await dispatcher.request({
    origin: CHATGPT_ORIGIN,
    path: '/backend-api/wham/accounts/check',
    method: 'GET',
    headers: Object.fromEntries(identityHeaders),
    signal: AbortSignal.timeout(DISCOVERY_TIMEOUT_MS),
  });
  const { accounts } = toObject(tryParseJson(await body.text()));
  // On a 401, Codex refreshes its token and retries.
  if (statusCode === 401) throw new HeadroomError('unauthorized', 'ChatGPT rejected the login token.');
  const account = listAccounts(accounts).find(
    ({ id, account_id }) => (id ?? account_id) === headers['chatgpt-account-id'],
  );
  const backend = toStringOrEmpty(account?.workspace_backend_origin).replace(/\/$/, '');
  const origin = backend === UNCONSTRAINED ? CHATGPT_ORIGIN : backend;
  const routingOverride = toStringOrEmpty(account?.account_routing_override);
  if (WORKSPACE_ORIGIN.test(origin) && /^\w+$/.test(routingOverride))
    return { origin, routingOverride: routingOverride === UNCONSTRAINED ? undefined : routingOverride };
  const cause = statusCode === 200 ? `it stated the host "${backend}"` : `it answered with status ${statusCode}`;
  throw new Error(
    `the request was not sent, because its workspace's region is unknown (${cause}). If this persists, run \`headroom unwrap codex\``,
  );
}

/** `accounts` is a list of accounts, or a map of entries that each contain one. */
const listAccounts = (accounts: unknown): JsonObject[] =>
  Object.values(accounts ?? {}).map((entry) => toObject(toObject(entry).account ?? entry));
