import { join } from 'node:path';
import { toStringOrEmpty } from '../../../core/util/json.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { findProviderProxyUrl, SDK_BASE_URL_VARIABLES } from './shared/base-urls.ts';
import { buildMcpServerEdits } from './shared/edits.ts';

const getSettingsPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'agent_settings.json');

function resolveBaseUrl(context: ProfileContext): string | undefined {
  const readSetting = (name: string): unknown => context.readConfig(getSettingsPath(context), 'llm', name);
  const [provider = ''] = toStringOrEmpty(readSetting('model')).split('/');
  // Without `base_url`, OpenHands uses the SDK's variables, so its API key belongs to that host.
  const readFromEnvironment = (): unknown =>
    SDK_BASE_URL_VARIABLES.get(provider)?.variables.map(context.getVariable).find(Boolean);
  return findProviderProxyUrl(context, provider, readSetting('base_url') || readFromEnvironment());
}

export const openhandsProfile: AgentProfile = {
  id: 'openhands',
  name: 'OpenHands',
  executable: 'openhands',
  installHint: 'uv tool install openhands --python 3.12',
  testedVersion: '1.16.0',
  getConfigDirectory: ({ getVariable, userHome }) =>
    getVariable('OPENHANDS_PERSISTENCE_DIR') ?? join(userHome, '.openhands'),
  getRoutingEdits(context) {
    const value = resolveBaseUrl(context);
    return value ? [{ file: getSettingsPath(context), path: ['llm', 'base_url'], value }] : [];
  },
  getRetrievalEdits: (context) => buildMcpServerEdits(context, join(context.configDirectory, 'mcp.json')),
};
