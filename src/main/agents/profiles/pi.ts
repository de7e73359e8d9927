import { join } from 'node:path';
import type { AgentProfile } from '../types.ts';
import { buildBaseUrlEdits } from './shared/base-urls.ts';
import { listConfigKeys } from './shared/edits.ts';

export const piProfile: AgentProfile = {
  id: 'pi',
  name: 'pi',
  executable: 'pi',
  installHint: 'npm install -g @mariozechner/pi-coding-agent',
  testedVersion: '0.73.1',
  notes: ['pi has no MCP support, so it cannot retrieve and only lossless compression is used.'],
  getConfigDirectory: ({ getVariable, userHome }) =>
    getVariable('PI_CODING_AGENT_DIR') ?? join(userHome, '.pi', 'agent'),
  getRoutingEdits(context) {
    const file = join(context.configDirectory, 'models.json');
    const ids = new Set(['anthropic', 'openai', ...listConfigKeys(context, file, 'providers')]);
    return [...ids].flatMap((id) => buildBaseUrlEdits(context, file, ['providers', id, 'baseUrl'], id));
  },
};
