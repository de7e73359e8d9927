import { HeadroomError } from '../../../core/errors.ts';
import { assertNotOwnAddress } from '../../settings/own-address.ts';
import { findIssuerByHost, findIssuerByKey } from '../../settings/provider-keys.ts';
import { DEFAULT_UPSTREAMS, type Settings } from '../../settings/schema.ts';
import { assertKeysBelongToHost, listRequestKeys } from './key-guard.ts';
import { getHeadroomHeader, type ProxyRoute } from './route.ts';

/** A base path with this suffix replaces the version prefix (`/v1`) of the client's path. */
const VERSIONED_BASE = /\/(v\d+\w*|codex|v\d+\w*\/openai)$/;
const VERSION_PREFIX = /^((\/openai)?\/v\d+\w*|\/backend-api\/codex)(?=\/)/;
/** Codex's base URL for a ChatGPT login has this in place of `/v1`. */
const CODEX_BACKEND_PREFIX = /^\/backend-api\/codex(?=\/)/;
const FEDRAMP_KEY = /^sk-(proj|svcacct)-fedramp-/;
const VERTEX_ORIGIN = /^https:\/\/([a-z]+-[a-z]+\d+-aiplatform|aiplatform(\.(us|eu)\.rep)?)\.googleapis\.com(?=\/|$)/;
const VERTEX_LOCATION = /\/locations\/(?:(?<region>[a-z]+-[a-z]+\d+)|(?<continent>us|eu))\//;

/** A malformed request to one of Headroom's own routes. Its content and token must not reach a provider. */
const RESERVED_PATH = /^\/(control|v1\/(compress|retrieve))(\/|$)/;

/** Paths that only one provider serves. */
const PROVIDER_PATH_PATTERNS: [provider: string, path: RegExp][] = [
  ['cloudcode', /^\/v1internal\b/],
  ['vertex', /^(\/v1\w*)?\/(projects\/[^/]+\/locations|publishers)\//],
  ['gemini', /^(\/upload)?\/v1(beta|alpha)\//],
  ['bedrock', /^\/(model|guardrail|inference-profiles|foundation-models)(\/|$)/],
  ['azure', /^\/openai\//],
];

const GOOGLE_PROVIDERS = ['gemini', 'cloudcode', 'vertex'];

export interface UpstreamTarget {
  name: string;
  origin: string;
  /** With the query. */
  path: string;
}

/** Selects the upstream for `route` and builds its URL. Throws a `HeadroomError` if none may receive its key. */
export function resolveUpstream(route: ProxyRoute, settings: Settings, ownPort: number): UpstreamTarget {
  if (RESERVED_PATH.test(route.path)) {
    throw new HeadroomError(
      'not_found',
      `Headroom serves ${route.path} only as documented, with no prefix or final slash.`,
    );
  }
  const requestedName = route.upstreamName ?? findUpstreamByUrl(getHeadroomHeader(route.headers, 'base-url'), settings);
  const name = requestedName ?? detectProvider(route, settings.upstreams);
  const configuredUrl = Object.hasOwn(settings.upstreams, name) ? settings.upstreams[name] : undefined;
  const address = requestedName ? configuredUrl : (settings.upstream ?? configuredUrl);
  if (!address) {
    const cause = requestedName ? '' : ", which is the provider of this request's key or path";
    throw new HeadroomError(
      'not_found',
      `Headroom's settings have no upstream named "${name}"${cause}. Add it with: headroom config set upstreams.${name} URL`,
    );
  }
  assertNotOwnAddress(address, ownPort);
  assertKeysBelongToHost(route, { name, url: address, isRequested: requestedName !== undefined }, settings);
  const { origin, hostname, pathname } = new URL(resolveRegionalUrl(address, route) ?? address);
  const basePath = pathname.replace(/\/$/, '');
  if (VERSIONED_BASE.test(basePath)) return { name, origin, path: basePath + route.url.replace(VERSION_PREFIX, '') };
  const keepsPath = requestedName !== undefined || hostname === 'chatgpt.com';
  return { name, origin, path: basePath + (keepsPath ? route.url : route.url.replace(CODEX_BACKEND_PREFIX, '/v1')) };
}

/** Returns the host that a client would select in place of the provider's default `address`, if any. */
function resolveRegionalUrl(address: string, route: ProxyRoute): string | undefined {
  // A wrap registers the host of the agent's default region, and the agent can use another for each model.
  if (VERTEX_ORIGIN.test(address))
    return address.replace(VERTEX_ORIGIN, (origin) => resolveVertexOrigin(route.path) ?? origin);
  const isFedramp = address === DEFAULT_UPSTREAMS.openai && listRequestKeys(route).some((key) => FEDRAMP_KEY.test(key));
  return isFedramp ? 'https://gov.api.openai.com' : undefined;
}

/** Returns the name of the configured upstream at `url`. A header can select an upstream, but never add one. */
function findUpstreamByUrl(url: string | undefined, { upstreams }: Settings): string | undefined {
  if (!url) return undefined;
  const normalizeUrl = (address: string): string => address.toLowerCase().replace(/(\/v1)?\/?$/, '');
  const name = Object.keys(upstreams).find((name) => normalizeUrl(upstreams[name] ?? '') === normalizeUrl(url));
  if (name) return name;
  throw new HeadroomError(
    'invalid_request',
    "x-headroom-base-url is not one of the upstreams in Headroom's settings. Add it with: headroom config set upstreams.NAME URL",
  );
}

/** Vertex has a separate host for each location. */
function resolveVertexOrigin(path: string): string | undefined {
  const { region, continent } = VERTEX_LOCATION.exec(path)?.groups ?? {};
  if (path.includes('/locations/global/')) return DEFAULT_UPSTREAMS.vertex;
  if (region) return `https://${region}-aiplatform.googleapis.com`;
  return continent && `https://aiplatform.${continent}.rep.googleapis.com`;
}

/** Returns the upstream's name. The API key takes precedence over the path, so that it reaches only its own provider. */
function detectProvider(route: ProxyRoute, upstreams: Record<string, string>): string {
  const routeProvider = detectProviderByRoute(route);
  const keyProvider = detectProviderByKey(route);
  if (keyProvider === 'google') return GOOGLE_PROVIDERS.includes(routeProvider) ? routeProvider : 'gemini';
  if (!keyProvider) return routeProvider;
  // Without an upstream of its own name, a provider can still be configured as the route's upstream.
  const routeUrl = upstreams[routeProvider];
  if (upstreams[keyProvider] || !routeUrl || routeUrl === DEFAULT_UPSTREAMS[routeProvider]) return keyProvider;
  // Gateways also use Azure's header, so it does not identify the key.
  const isOwnHost = keyProvider === 'azure' || findIssuerByHost(new URL(routeUrl).hostname)?.name === keyProvider;
  return isOwnHost ? routeProvider : keyProvider;
}

function detectProviderByKey(route: ProxyRoute): string | undefined {
  const { headers, url } = route;
  if (headers['chatgpt-account-id']) return 'chatgpt';
  const issuer = listRequestKeys(route).map(findIssuerByKey).find(Boolean);
  if (issuer) return issuer.name;
  if (headers['x-goog-api-key'] || /[?&]key=/.test(url)) return 'google';
  return headers['api-key'] ? 'azure' : undefined;
}

function detectProviderByRoute({ path, headers, wire }: ProxyRoute): string {
  const match = PROVIDER_PATH_PATTERNS.find(([, pattern]) => pattern.test(path));
  if (match) return match[0];
  if (headers['anthropic-version']) return 'anthropic';
  return wire?.provider ?? (headers['x-api-key'] || path.startsWith('/api/') ? 'anthropic' : 'openai');
}
