import type { ProfileContext } from '../../types.ts';
import { resolveProxyUrl } from '../shared/base-urls.ts';
import { getUserSettingsPath, type VariableResolver } from './settings.ts';

/** Claude Code disables these features by default for any base URL other than Anthropic's. */
const FIRST_PARTY_FEATURE_VARIABLES = {
  ENABLE_TOOL_SEARCH: 'true',
  CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING: '1',
  CLAUDE_CODE_GATEWAY_HINT_HEADERS: '1',
};

const BEDROCK_KEY_VARIABLE = 'AWS_BEARER_TOKEN_BEDROCK';

interface CloudProvider {
  enableVariable: string;
  /** Absent if the proxy does not support the provider. */
  baseUrlVariable?: string;
  /** Why the plugin is the default with this provider. */
  proxyLimit: string;
  /** A signed request cannot be modified in transit. */
  signsRequests?(getVariable: VariableResolver, context: ProfileContext): boolean;
  /** The endpoint used when `baseUrlVariable` is unset, or `undefined` if it is unknown. */
  getDefaultBaseUrl?(getVariable: VariableResolver): string | undefined;
}

export const CLOUD_PROVIDERS: CloudProvider[] = [
  {
    enableVariable: 'CLAUDE_CODE_USE_BEDROCK',
    baseUrlVariable: 'ANTHROPIC_BEDROCK_BASE_URL',
    proxyLimit: 'a proxy invalidates the SigV4 signature of each request that has no bearer key',
    // The key is not read with `getVariable`, which would store a variable's value in the journal.
    signsRequests: (getVariable, context) =>
      !context.hasVariable(BEDROCK_KEY_VARIABLE) &&
      !context.readConfig(getUserSettingsPath(context), 'env', BEDROCK_KEY_VARIABLE) &&
      !getVariable('CLAUDE_CODE_SKIP_BEDROCK_AUTH'),
    getDefaultBaseUrl: (getVariable) =>
      getVariable('AWS_REGION') && `https://bedrock-runtime.${getVariable('AWS_REGION')}.amazonaws.com`,
  },
  {
    enableVariable: 'CLAUDE_CODE_USE_VERTEX',
    baseUrlVariable: 'ANTHROPIC_VERTEX_BASE_URL',
    proxyLimit: 'a proxy gets requests only if CLOUD_ML_REGION or ANTHROPIC_VERTEX_BASE_URL is set',
    getDefaultBaseUrl(getVariable) {
      const region = getVariable('CLOUD_ML_REGION');
      if (region === 'us' || region === 'eu') return `https://aiplatform.${region}.rep.googleapis.com/v1`;
      return region && `https://${region === 'global' ? '' : `${region}-`}aiplatform.googleapis.com/v1`;
    },
  },
  {
    enableVariable: 'CLAUDE_CODE_USE_FOUNDRY',
    baseUrlVariable: 'ANTHROPIC_FOUNDRY_BASE_URL',
    proxyLimit: 'a proxy gets requests only if ANTHROPIC_FOUNDRY_BASE_URL is set',
  },
  ...['MANTLE', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD'].map((name) => ({
    enableVariable: `CLAUDE_CODE_USE_${name}`,
    proxyLimit: 'requests do not pass through the proxy',
  })),
];

export const findCloudProvider = (getVariable: VariableResolver): CloudProvider | undefined =>
  CLOUD_PROVIDERS.find((cloud) => /^(1|true|yes|on)$/i.test(getVariable(cloud.enableVariable) ?? ''));

/** Returns the variables that route Claude Code to the proxy. Empty for a cloud provider that cannot be proxied. */
export function getClaudeRoutingVariables(
  context: ProfileContext,
  getVariable: VariableResolver,
): Record<string, string> {
  const cloud = findCloudProvider(getVariable);
  if (cloud) {
    if (!cloud.baseUrlVariable || cloud.signsRequests?.(getVariable, context)) return {};
    const baseUrl = getVariable(cloud.baseUrlVariable) ?? cloud.getDefaultBaseUrl?.(getVariable);
    return baseUrl ? { [cloud.baseUrlVariable]: context.getProxyUrl(baseUrl) } : {};
  }
  const gateway = getVariable('ANTHROPIC_BASE_URL');
  const isFirstParty = !gateway || gateway.startsWith('https://api.anthropic.com');
  const featureVariables = Object.entries(FIRST_PARTY_FEATURE_VARIABLES).filter(
    ([name]) => isFirstParty && getVariable(name) === undefined,
  );
  return { ANTHROPIC_BASE_URL: resolveProxyUrl(context, gateway), ...Object.fromEntries(featureVariables) };
}
