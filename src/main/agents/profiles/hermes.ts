import { join } from 'node:path';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { buildBaseUrlEdits } from './shared/base-urls.ts';
import { buildMcpServerEdits } from './shared/edits.ts';

const getConfigPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'config.yaml');

export const hermesProfile: AgentProfile = {
  id: 'hermes',
  name: 'Hermes',
  executable: 'hermes',
  installHint: 'uv tool install "hermes-agent[mcp]"',
  testedVersion: '0.19.0',
  notes: ['Hermes picks a key by the host that it calls, so only its "custom" provider is routed.'],
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('HERMES_HOME') ?? join(userHome, '.hermes'),
  getRoutingEdits: (context) =>
    context.readConfig(getConfigPath(context), 'model', 'provider') === 'custom'
      ? buildBaseUrlEdits(context, getConfigPath(context), ['model', 'base_url'])
      : [],
  getRetrievalEdits: (context) => buildMcpServerEdits(context, getConfigPath(context), 'mcp_servers'),
};
