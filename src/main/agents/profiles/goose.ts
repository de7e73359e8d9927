import { join } from 'node:path';
import { getRoamingDirectory } from '../headroom-installation.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { resolveProxyUrl } from './shared/base-urls.ts';
import { buildKeyEdits, getMissingRetrievalNotes } from './shared/edits.ts';
import { findEnvironmentOverrides } from './shared/overrides.ts';

/** Each is both a variable and a config key. Goose appends the full path, including the API version. */
const HOST_VARIABLES = ['ANTHROPIC_HOST', 'OPENAI_HOST'];

const getConfigPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'config.yaml');
const getRoutingVariables = (context: ProfileContext): Record<string, string> =>
  Object.fromEntries(
    HOST_VARIABLES.map((name) => [
      name,
      resolveProxyUrl(context, context.getVariable(name) ?? context.readConfig(getConfigPath(context), name)),
    ]),
  );

export const gooseProfile: AgentProfile = {
  id: 'goose',
  name: 'Goose',
  executable: 'goose',
  installHint: 'See https://block.github.io/goose/',
  notes: ["Only Goose's Anthropic and OpenAI providers are routed."],
  getConfigDirectory: (host) =>
    host.platform === 'win32'
      ? join(getRoamingDirectory(host), 'Block', 'goose', 'config')
      : join(host.configHome, 'goose'),
  buildLaunch: (context) => ({
    env: getRoutingVariables(context),
    notes: getMissingRetrievalNotes(context, 'goose', getConfigPath(context), 'extensions'),
  }),
  getRoutingEdits: (context) => buildKeyEdits(getConfigPath(context), [], getRoutingVariables(context)),
  getRetrievalEdits(context) {
    const { command: cmd, args, env: envs = {} } = context.mcpServer;
    const headroom = { name: 'headroom', type: 'stdio', enabled: true, cmd, args, envs, timeout: 300 };
    return buildKeyEdits(getConfigPath(context), ['extensions'], { headroom });
  },
  findOverrides: (context) => findEnvironmentOverrides(context, ...HOST_VARIABLES),
};
