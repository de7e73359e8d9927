import { join } from 'node:path';
import { toObjectArray, toStringOrEmpty } from '../../../core/util/json.ts';
import type { AgentProfile, ProcessCommand, ProfileContext } from '../types.ts';
import { LOSSLESS_ONLY_NOTE } from './shared/edits.ts';

/** Vibe's built-in provider, used when its config does not list one of this name. */
const DEFAULT_MISTRAL_PROVIDER = {
  name: 'mistral',
  api_base: 'https://api.mistral.ai/v1',
  api_key_env_var: 'MISTRAL_API_KEY',
  backend: 'mistral',
};

const getConfigPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'config.toml');
const getConfiguredProviders = (context: ProfileContext): Record<string, unknown>[] =>
  toObjectArray(context.readConfig(getConfigPath(context), 'providers'));
const getImplicitProviders = (context: ProfileContext): Record<string, unknown>[] =>
  getConfiguredProviders(context).some(({ name }) => name === DEFAULT_MISTRAL_PROVIDER.name)
    ? []
    : [DEFAULT_MISTRAL_PROVIDER];
const routeProvider = (
  { getProxyUrl }: ProfileContext,
  provider: Record<string, unknown>,
): Record<string, unknown> => ({
  ...provider,
  api_base: getProxyUrl(toStringOrEmpty(provider.api_base)),
});
/** `command` is an array, because Vibe splits a string command at spaces. */
const buildServerEntry = (name: string, { command, ...rest }: ProcessCommand): object => ({
  name,
  transport: 'stdio',
  command: [command],
  ...rest,
});

export const vibeProfile: AgentProfile = {
  id: 'vibe',
  name: 'Mistral Vibe',
  executable: 'vibe',
  installHint: 'uv tool install mistral-vibe',
  testedVersion: '3.0.2',
  notes: [LOSSLESS_ONLY_NOTE],
  serenaContext: 'ide',
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('VIBE_HOME') ?? join(userHome, '.vibe'),

  buildLaunch(context) {
    const providers = [...getConfiguredProviders(context), ...getImplicitProviders(context)];
    const servers = Object.entries(context.mcpServers).map(([name, server]) => buildServerEntry(name, server));
    return {
      env: {
        VIBE_PROVIDERS: JSON.stringify(providers.map((provider) => routeProvider(context, provider))),
        VIBE_MCP_SERVERS: JSON.stringify(servers),
      },
    };
  },

  getRoutingEdits(context) {
    const file = getConfigPath(context);
    return [
      ...getConfiguredProviders(context).map((provider) => ({
        file,
        path: ['providers', { name: toStringOrEmpty(provider.name) }, 'api_base'],
        value: routeProvider(context, provider).api_base,
      })),
      ...getImplicitProviders(context).map((provider) => ({
        file,
        path: ['providers'],
        value: routeProvider(context, provider),
        append: true,
      })),
    ];
  },

  getRetrievalEdits: (context) => [
    {
      file: getConfigPath(context),
      path: ['mcp_servers'],
      value: buildServerEntry('headroom', context.mcpServer),
      append: true,
    },
  ],
};
