import { join } from 'node:path';
import type { AgentProfile } from '../types.ts';
import { buildBaseUrlEdits } from './shared/base-urls.ts';
import { buildMcpServerEdits, listConfigKeys } from './shared/edits.ts';

export const kimiProfile: AgentProfile = {
  id: 'kimi',
  name: 'Kimi Code',
  executable: 'kimi',
  installHint: 'npm install -g @moonshot-ai/kimi-code',
  testedVersion: '2.11.1',
  notes: ['Providers with an API key are routed. One that `kimi login` manages is not.'],
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('KIMI_CODE_HOME') ?? join(userHome, '.kimi-code'),
  getRoutingEdits(context) {
    const file = join(context.configDirectory, 'config.toml');
    return listConfigKeys(context, file, 'providers')
      .filter((id) => !context.readConfig(file, 'providers', id, 'oauth'))
      .flatMap((id) => buildBaseUrlEdits(context, file, ['providers', id, 'base_url']));
  },
  getRetrievalEdits: (context) => buildMcpServerEdits(context, join(context.configDirectory, 'mcp.json')),
};
