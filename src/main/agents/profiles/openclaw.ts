import { join } from 'node:path';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { buildBaseUrlEdits } from './shared/base-urls.ts';
import { buildKeyEdits, LOSSLESS_ONLY_NOTE, listConfigKeys } from './shared/edits.ts';

const getConfigPath = ({ getVariable, configDirectory }: ProfileContext): string =>
  getVariable('OPENCLAW_CONFIG_PATH') ?? join(configDirectory, 'openclaw.json');

export const openclawProfile: AgentProfile = {
  id: 'openclaw',
  name: 'OpenClaw',
  executable: 'openclaw',
  installHint: 'npm install -g openclaw',
  testedVersion: '2026.9.6',
  notes: ['Only providers that have a baseUrl under models.providers are routed.', LOSSLESS_ONLY_NOTE],
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('OPENCLAW_STATE_DIR') ?? join(userHome, '.openclaw'),
  getRoutingEdits: (context) =>
    listConfigKeys(context, getConfigPath(context), 'models', 'providers').flatMap((id) =>
      buildBaseUrlEdits(context, getConfigPath(context), ['models', 'providers', id, 'baseUrl']),
    ),
  getRetrievalEdits: (context) =>
    buildKeyEdits(getConfigPath(context), ['mcp', 'servers'], { headroom: context.mcpServer }),
};
