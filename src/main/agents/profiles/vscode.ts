import { join } from 'node:path';
import { toObject, toStringOrEmpty } from '../../../core/util/json.ts';
import { getRoamingDirectory } from '../headroom-installation.ts';
import type { AgentProfile, HostEnvironment, ProfileContext } from '../types.ts';
import { findCopilotApiUrl, formatUnknownHostNote } from './shared/copilot-host.ts';
import { buildMcpServerEdits } from './shared/edits.ts';

const BASE_URL_SETTING = 'github.copilot.advanced.debug.overrideCapiUrl';

function getAppDataDirectory(host: HostEnvironment): string {
  if (host.platform === 'darwin') return join(host.userHome, 'Library', 'Application Support');
  return host.platform === 'win32' ? getRoamingDirectory(host) : host.configHome;
}

const getSettingsPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'settings.json');

function findApiUrl(context: ProfileContext): string | undefined {
  const settings = toObject(context.readConfig(getSettingsPath(context)));
  const configuredUrl = toStringOrEmpty(settings[BASE_URL_SETTING]);
  if (configuredUrl) return configuredUrl;
  const enterpriseUri = toStringOrEmpty(settings['github-enterprise.uri']);
  const authProvider =
    settings['github.copilot.advanced.authProvider'] ?? toObject(settings['github.copilot.advanced']).authProvider;
  if (authProvider === 'github-enterprise') return findCopilotApiUrl(enterpriseUri);
  // Without `authProvider`, the signed-in account can be on either host.
  return !authProvider && /\.ghe\.com\b/i.test(enterpriseUri) ? undefined : findCopilotApiUrl();
}

export const vscodeCopilotProfile: AgentProfile = {
  id: 'vscode-copilot',
  aliases: ['vscode'],
  name: 'Copilot in VS Code',
  installHint: 'See https://code.visualstudio.com/docs/copilot/setup',
  notes: ['The route is a debugging setting of the extension, which GitHub may change without notice.'],
  getConfigDirectory: (host) => join(getAppDataDirectory(host), 'Code', 'User'),
  getRoutingEdits(context) {
    const apiUrl = findApiUrl(context);
    return apiUrl
      ? [{ file: getSettingsPath(context), path: [BASE_URL_SETTING], value: context.getProxyUrl(apiUrl) }]
      : [];
  },
  getRetrievalEdits: (context) =>
    buildMcpServerEdits(context, join(context.configDirectory, 'mcp.json'), 'servers', { type: 'stdio' }),
  getManualSteps: (context) => [
    findApiUrl(context)
      ? 'Reload the VS Code window, and trust the "headroom" MCP server when it asks.'
      : formatUnknownHostNote(BASE_URL_SETTING),
  ],
};
