import { toStringOrEmpty } from '../../../../core/util/json.ts';
import type { ConfigEdit, KeySelector } from '../../config-edits/types.ts';
import type { ProfileContext } from '../../types.ts';

/** For each provider that the proxy detects from the request: its SDK's base URL variables and version suffix. */
export const SDK_BASE_URL_VARIABLES = new Map([
  ['anthropic', { variables: ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_BASE'], suffix: '' }],
  ['openai', { variables: ['OPENAI_BASE_URL', 'OPENAI_API_BASE'], suffix: '/v1' }],
]);

export const OPENROUTER_URL = 'https://openrouter.ai/api/v1';

/** Returns the proxy URL that forwards to `baseUrl`, or the default proxy URL plus `suffix` if `baseUrl` is unset. */
export const resolveProxyUrl = (
  { getProxyUrl, proxyBaseUrl }: ProfileContext,
  baseUrl: unknown,
  suffix = '',
): string => (toStringOrEmpty(baseUrl) ? getProxyUrl(toStringOrEmpty(baseUrl)) : proxyBaseUrl + suffix);

/** Returns the proxy URL for `baseUrl`, or else for `provider`. Returns `undefined` if the upstream is unknown. */
export function findProviderProxyUrl(context: ProfileContext, provider: unknown, baseUrl: unknown): string | undefined {
  const upstreamUrl = toStringOrEmpty(baseUrl) || (provider === 'openrouter' ? OPENROUTER_URL : '');
  // A URL with a placeholder is expanded by the agent, so it cannot be routed.
  if (upstreamUrl) return /^https?:\/\/[^{$]+$/.test(upstreamUrl) ? context.getProxyUrl(upstreamUrl) : undefined;
  const suffix = SDK_BASE_URL_VARIABLES.get(toStringOrEmpty(provider))?.suffix;
  return suffix === undefined ? undefined : context.proxyBaseUrl + suffix;
}

/** Points the base URL at `path` to the proxy. Returns no edit if the upstream is unknown. */
export function buildBaseUrlEdits(
  context: ProfileContext,
  file: string,
  path: KeySelector[],
  provider?: unknown,
): ConfigEdit[] {
  const value = findProviderProxyUrl(context, provider, context.readConfig(file, ...path));
  return value ? [{ file, path, value }] : [];
}
