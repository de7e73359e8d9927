import { join } from 'node:path';
import type { AgentProfile } from '../types.ts';
import { buildMcpServerEdits } from './shared/edits.ts';

export const cursorProfile: AgentProfile = {
  id: 'cursor',
  name: 'Cursor',
  installHint: 'See https://cursor.com/download',
  notes: [
    'Cursor calls models from its own servers, even with your own key, so its traffic cannot pass through Headroom.',
  ],
  getConfigDirectory: ({ userHome }) => join(userHome, '.cursor'),
  getRetrievalEdits: (context) => buildMcpServerEdits(context, join(context.configDirectory, 'mcp.json')),
  getManualSteps: () => [
    'In Cursor Settings, under MCP, switch on "headroom".',
    'Add a rule: "Pipe long command output through `headroom compress`, and fetch what it hides with headroom_retrieve."',
  ],
};
