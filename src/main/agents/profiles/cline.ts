import { join } from 'node:path';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { buildBaseUrlEdits } from './shared/base-urls.ts';
import { buildMcpServerEdits, listConfigKeys } from './shared/edits.ts';

const getSettingsPath = ({ configDirectory }: ProfileContext, name: string): string =>
  join(configDirectory, 'data', 'settings', name);

export const clineProfile: AgentProfile = {
  id: 'cline',
  name: 'Cline',
  executable: 'cline',
  installHint: 'npm install -g cline, or the Cline extension',
  testedVersion: '3.0.76',
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('CLINE_DIR') ?? join(userHome, '.cline'),
  getRoutingEdits(context) {
    const file = getSettingsPath(context, 'providers.json');
    return listConfigKeys(context, file, 'providers').flatMap((id) =>
      buildBaseUrlEdits(context, file, ['providers', id, 'settings', 'baseUrl']),
    );
  },
  getRetrievalEdits: (context) => buildMcpServerEdits(context, getSettingsPath(context, 'cline_mcp_settings.json')),
  getManualSteps: ({ proxyBaseUrl }) => [
    `For Anthropic in the editor extension: open Settings, API Configuration, tick "Use custom base URL" and enter ${proxyBaseUrl}`,
  ],
};
