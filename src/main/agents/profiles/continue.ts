import { join } from 'node:path';
import { toObjectArray } from '../../../core/util/json.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { findProviderProxyUrl } from './shared/base-urls.ts';

const getConfigPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'config.yaml');

export const continueProfile: AgentProfile = {
  id: 'continue',
  name: 'Continue',
  executable: 'cn',
  installHint: 'npm install -g @continuedev/cli, or the Continue extension',
  testedVersion: '1.5.47',
  notes: ['Only the models that config.yaml defines are routed, and not those that it takes from the hub.'],
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('CONTINUE_GLOBAL_DIR') ?? join(userHome, '.continue'),

  getRoutingEdits: (context) =>
    toObjectArray(context.readConfig(getConfigPath(context), 'models')).flatMap(({ name, provider, apiBase }) => {
      const value =
        apiBase || provider !== 'anthropic'
          ? findProviderProxyUrl(context, provider, apiBase)
          : `${context.proxyBaseUrl}/v1`;
      if (!value || typeof name !== 'string') return [];
      return { file: getConfigPath(context), path: ['models', { name }, 'apiBase'], value };
    }),

  // Continue rejects a config without its top-level `name`, so no new file is created.
  getRetrievalEdits: (context) =>
    context.readConfig(getConfigPath(context), 'name')
      ? [
          {
            file: getConfigPath(context),
            path: ['mcpServers'],
            value: { name: 'headroom', ...context.mcpServer },
            append: true,
          },
        ]
      : [],
};
