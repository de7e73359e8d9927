import { join } from 'node:path';
import { HeadroomError } from '../../../core/errors.ts';
import { mapValues } from '../../../core/util/collections.ts';
import { toObject, toStringOrEmpty } from '../../../core/util/json.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { findCopilotApiUrl, formatUnknownHostNote } from './shared/copilot-host.ts';
import { buildMcpServerEdits } from './shared/edits.ts';
import { buildStatusLineSetting, STATUS_LINE_KEY } from './shared/status-line.ts';

const UNKNOWN_HOST_NOTE = formatUnknownHostNote('COPILOT_API_URL');
const SERVER_OPTIONS = { type: 'local', tools: ['*'], deferTools: 'never' };
const ALLOW_RETRIEVE_FLAG = '--allow-tool=headroom(headroom_retrieve)';

function findGithubHost({ getVariable, readConfig, configDirectory }: ProfileContext): string | undefined {
  const config = toObject(readConfig(join(configDirectory, 'config.json')));
  const loginHost = toStringOrEmpty(toObject(config.lastLoggedInUser ?? config.last_logged_in_user).host);
  return getVariable('COPILOT_GH_HOST') ?? getVariable('GH_HOST') ?? (loginHost || undefined);
}

/** A custom provider and a GitHub login are routed by different variables. Returns `undefined` for an unknown host. */
function getRoutingVariable(context: ProfileContext): [name: string, url: string] | undefined {
  const { getVariable, getProxyUrl } = context;
  const customProviderUrl = getVariable('COPILOT_PROVIDER_BASE_URL');
  if (customProviderUrl) return ['COPILOT_PROVIDER_BASE_URL', getProxyUrl(customProviderUrl)];
  const apiUrl = getVariable('COPILOT_API_URL') ?? findCopilotApiUrl(findGithubHost(context));
  return apiUrl ? ['COPILOT_API_URL', getProxyUrl(apiUrl)] : undefined;
}

export const copilotProfile: AgentProfile = {
  id: 'copilot',
  name: 'Copilot CLI',
  executable: 'copilot',
  installHint: 'npm install -g @github/copilot',
  testedVersion: '1.0.102',
  serenaContext: 'copilot-cli',
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('COPILOT_HOME') ?? join(userHome, '.copilot'),

  buildLaunch(context) {
    if (context.statusLine)
      throw new HeadroomError('invalid_request', 'Copilot CLI reads its status line only from a file. Add --lasting.');
    const mcpServers = mapValues(context.mcpServers, (server) => ({ ...server, ...SERVER_OPTIONS }));
    const mcpConfigFlag = `--additional-mcp-config=@${context.writeTempFile('mcp.json', { mcpServers })}`;
    const variable = getRoutingVariable(context);
    return {
      args: [mcpConfigFlag, ALLOW_RETRIEVE_FLAG, ...context.args],
      ...(variable ? { env: Object.fromEntries([variable]) } : { notes: [UNKNOWN_HOST_NOTE] }),
    };
  },

  getRetrievalEdits: (context) =>
    buildMcpServerEdits(context, join(context.configDirectory, 'mcp-config.json'), 'mcpServers', SERVER_OPTIONS),
  getStatusLineEdit({ configDirectory, readConfig, statusLineCommand, platform }) {
    const file = join(configDirectory, 'settings.json');
    // Earlier versions keep the user's settings in config.json.
    if ([file, join(configDirectory, 'config.json')].some((path) => readConfig(path, STATUS_LINE_KEY)))
      return undefined;
    const value = buildStatusLineSetting(statusLineCommand, platform === 'win32' ? 'cmd' : 'posix');
    return { file, path: [STATUS_LINE_KEY], value };
  },
  getManualSteps(context) {
    const assignment = getRoutingVariable(context)?.join('=');
    if (!assignment) return [UNKNOWN_HOST_NOTE];
    return [
      `Copilot CLI reads its base URL only from a variable. Set ${assignment} in your shell's profile.`,
      'Allow headroom_retrieve when Copilot first asks.',
    ];
  },
};
