import { join } from 'node:path';
import envPaths from 'env-paths';

const platform = `${process.platform}-${process.arch}`;

/** Optional agents are installed only when named. */
const defineOptionalAgents = (registry, binDirectory, agents) =>
  Object.fromEntries(
    Object.entries(agents).map(([id, [name, version, program]]) => [
      id,
      { registry, name, version, program: `${binDirectory}/${program}`, optional: true },
    ]),
  );

/** The agents under test. No install script is run, so `program` names the binary that such a script would link. */
export const PINNED_AGENTS = {
  claude: {
    registry: 'npm',
    name: '@anthropic-ai/claude-code',
    version: '2.1.358',
    program: `node_modules/@anthropic-ai/claude-code-${platform}/claude`,
  },
  codex: { registry: 'npm', name: '@openai/codex', version: '0.177.4', program: 'node_modules/.bin/codex' },
  gemini: { registry: 'npm', name: '@google/gemini-cli', version: '0.72.0', program: 'node_modules/.bin/gemini' },
  opencode: {
    registry: 'npm',
    name: 'opencode-ai',
    version: '1.19.5',
    program: `node_modules/opencode-${platform}/bin/opencode`,
  },
  copilot: {
    registry: 'npm',
    name: '@github/copilot',
    version: '1.0.102',
    program: `node_modules/@github/copilot-${platform}/copilot`,
  },
  aider: { registry: 'pip', name: 'aider-chat', version: '0.86.2', program: 'bin/aider' },
  ...defineOptionalAgents('npm', 'node_modules/.bin', {
    continue: ['@continuedev/cli', '1.5.47', 'cn'],
    cline: ['cline', '3.0.76', 'cline'],
    openclaw: ['openclaw', '2026.9.6', 'openclaw'],
    kimi: ['@moonshot-ai/kimi-code', '2.11.1', 'kimi'],
    grok: ['@xai-official/grok', '1.0.41', 'grok'],
    pi: ['@mariozechner/pi-coding-agent', '0.73.1', 'pi'],
  }),
  ...defineOptionalAgents('pip', 'bin', {
    openhands: ['openhands', '1.16.0', 'openhands'],
    vibe: ['mistral-vibe', '3.0.2', 'vibe'],
    hermes: ['hermes-agent[mcp]', '0.19.0', 'hermes'],
  }),
};

const CACHE_DIRECTORY = process.env.HEADROOM_TEST_AGENTS || envPaths('headroom-test-agents', { suffix: '' }).cache;

export const getAgentDirectory = (id) => join(CACHE_DIRECTORY, `${id}-${PINNED_AGENTS[id].version}`);
