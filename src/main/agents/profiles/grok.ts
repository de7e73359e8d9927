import { join } from 'node:path';
import { toStringOrEmpty } from '../../../core/util/json.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { buildMcpServerEdits, LOSSLESS_ONLY_NOTE } from './shared/edits.ts';

/** Each `key` under `[endpoints]` takes precedence over the `GROK_` variable of the same name. */
const LOGIN_ENDPOINT = { key: 'cli_chat_proxy_base_url', fallback: 'https://cli-chat-proxy.grok.com/v1' };
const API_KEY_ENDPOINT = { key: 'models_base_url', fallback: 'https://api.x.ai/v1' };

const getConfigPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'config.toml');
const getVariableName = (key: string): string => `GROK_${key.toUpperCase()}`;

function resolveEndpoint(context: ProfileContext): { key: string; value: string } {
  const readBaseUrl = (key: string): string =>
    toStringOrEmpty(
      context.readConfig(getConfigPath(context), 'endpoints', key) ?? context.getVariable(getVariableName(key)),
    );
  const { key, fallback } =
    readBaseUrl(API_KEY_ENDPOINT.key) || context.hasVariable('XAI_API_KEY') ? API_KEY_ENDPOINT : LOGIN_ENDPOINT;
  return { key, value: context.getProxyUrl(readBaseUrl(key) || fallback) };
}

export const grokProfile: AgentProfile = {
  id: 'grok',
  name: 'Grok',
  executable: 'grok',
  installHint: 'npm install -g @xai-official/grok',
  testedVersion: '1.0.41',
  notes: [LOSSLESS_ONLY_NOTE],
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('GROK_HOME') ?? join(userHome, '.grok'),
  buildLaunch(context) {
    const { key, value } = resolveEndpoint(context);
    const configuredUrl = toStringOrEmpty(context.readConfig(getConfigPath(context), 'endpoints', key));
    const isOverridden = configuredUrl !== '' && !configuredUrl.startsWith(new URL(value).origin);
    const note = `${key} in ${getConfigPath(context)} overrides the launch variable, so nothing is routed. Use --lasting.`;
    return { env: { [getVariableName(key)]: value }, notes: isOverridden ? [note] : [] };
  },
  getRoutingEdits(context) {
    const { key, value } = resolveEndpoint(context);
    return [{ file: getConfigPath(context), path: ['endpoints', key], value }];
  },
  getRetrievalEdits: (context) => buildMcpServerEdits(context, getConfigPath(context), 'mcp_servers'),
};
