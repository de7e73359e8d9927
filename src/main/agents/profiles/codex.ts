import { join } from 'node:path';
import { stringify } from '@decimalturn/toml-patch';
import { toObject, toStringOrEmpty } from '../../../core/util/json.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { resolveProxyUrl } from './shared/base-urls.ts';
import { extractOption } from './shared/command-line.ts';
import { buildMcpServerEdits } from './shared/edits.ts';

/** Without this, the model must search for the tool before it can call it. */
const NON_DEFERRED_SERVER_OPTIONS = { omit_tools_from: ['deferred'] };
/** Makes Codex wait for the MCP server, which starts the service and adds a tool, before its first request. */
const REQUIRED_SERVER_OPTIONS = { ...NON_DEFERRED_SERVER_OPTIONS, required: true };

const getConfigPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'config.toml');
const readAuthFile = ({ configDirectory, readConfig }: ProfileContext): Record<string, unknown> =>
  toObject(readConfig(join(configDirectory, 'auth.json')));
const serializeInlineToml = (value: unknown): string =>
  stringify({ value }, { inlineTableStart: 0 }).replace('value = ', '').trim();

/** Changes only the provider's base URL. Its ID stays, because Codex indexes its history by provider ID. */
function buildRouteEdits(
  context: ProfileContext,
  readSetting: (...path: string[]) => unknown,
): { path: string[]; value: string }[] {
  const provider = toStringOrEmpty(readSetting('model_provider')) || 'openai';
  const path = provider === 'openai' ? ['openai_base_url'] : ['model_providers', provider, 'base_url'];
  const baseUrl = readSetting(...path);
  if (!baseUrl && provider !== 'openai') return [];
  // Codex enables voice and its ChatGPT-only request modes by the base URL's suffix.
  const suffix = usesChatGptLogin(context, readSetting('cli_auth_credentials_store')) ? '/backend-api/codex' : '/v1';
  return [{ path, value: resolveProxyUrl(context, baseUrl, suffix) }];
}

/** A login in the keyring cannot be read, and is assumed to be ChatGPT's. Either suffix reaches the right host. */
function usesChatGptLogin(context: ProfileContext, credentialsStore: unknown): boolean {
  if (context.hasVariable('CODEX_API_KEY')) return false;
  const { OPENAI_API_KEY: apiKey, tokens } = readAuthFile(context);
  return Boolean(tokens) || (!apiKey && (credentialsStore === 'keyring' || credentialsStore === 'auto'));
}

const buildUserRouteEdits = (context: ProfileContext): ReturnType<typeof buildRouteEdits> =>
  buildRouteEdits(context, (...path) => context.readConfig(getConfigPath(context), ...path));

/** Returns the unquoted value of the last `-c key=value` pair for `key`. */
function findFlagValue(pairs: string[], key: string): string | undefined {
  const [, ...value] = pairs.map((pair) => pair.split('=')).findLast(([name]) => name?.trim() === key) ?? [];
  return value.length > 0
    ? value
        .join('=')
        .trim()
        .replace(/^["']|["']$/g, '')
    : undefined;
}

const UNROUTED_NOTE =
  "Codex's provider has no base_url in its settings, so its traffic does not pass through Headroom.";

export const codexProfile: AgentProfile = {
  id: 'codex',
  name: 'Codex',
  executable: 'codex',
  installHint: 'npm install -g @openai/codex',
  testedVersion: '0.177.4',
  serenaContext: 'codex',
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('CODEX_HOME') ?? join(userHome, '.codex'),

  buildLaunch(context) {
    // A `-c` after the subcommand discards all those before it, so the user's are grouped with Headroom's.
    const { values: userFlags, rest } = extractOption(context.args, '-c', '--config');
    const profileFiles = extractOption(rest, '-p', '--profile').values.map((name) =>
      join(context.configDirectory, `${name}.config.toml`),
    );
    const readFromFiles = (path: string[]): unknown =>
      [...profileFiles, getConfigPath(context)].map((file) => context.readConfig(file, ...path)).find(Boolean);
    const route = buildRouteEdits(
      context,
      (...path) => findFlagValue(userFlags, path.join('.')) ?? readFromFiles(path),
    );
    const injectedFlags = [
      ...route.map(({ path, value }) => `${path.join('.')}=${serializeInlineToml(value)}`),
      ...Object.entries(context.mcpServers).map(
        ([name, server]) =>
          `mcp_servers.${name}=${serializeInlineToml({ ...server, ...(name === 'headroom' && REQUIRED_SERVER_OPTIONS) })}`,
      ),
    ];
    return {
      args: [...[...userFlags, ...injectedFlags].flatMap((pair) => ['-c', pair]), ...rest],
      notes: route[0] ? [] : [UNROUTED_NOTE],
    };
  },

  getRoutingEdits: (context) => buildUserRouteEdits(context).map((edit) => ({ ...edit, file: getConfigPath(context) })),
  getRetrievalEdits: (context, isRouted) =>
    buildMcpServerEdits(
      context,
      getConfigPath(context),
      'mcp_servers',
      isRouted ? REQUIRED_SERVER_OPTIONS : NON_DEFERRED_SERVER_OPTIONS,
    ),
  // Codex defers MCP tools, and lists a skill in one short line, so only its web tool is worth hiding.
  optimizer: {
    listItems: () => [],
    selectHidingMethod: (context, { name }) =>
      name === 'web' && context.readConfig(getConfigPath(context), 'web_search') === undefined ? 'disable' : undefined,
    getHidingEdits: (context) => [{ file: getConfigPath(context), path: ['web_search'], value: 'disabled' }],
  },
  listLoginKeys(context) {
    const { OPENAI_API_KEY: apiKey, tokens } = readAuthFile(context);
    return [apiKey, toObject(tokens).access_token].flatMap((key) => toStringOrEmpty(key) || []);
  },
  getManualSteps: (context) => (buildUserRouteEdits(context)[0] ? [] : [UNROUTED_NOTE]),
};
