import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HeadroomError } from '../../../core/errors.ts';
import type { PromptItem } from '../../../core/optimize/types.ts';
import { toStringOrEmpty } from '../../../core/util/json.ts';
import { LOGIN_TOKEN_PREFIXES } from '../../settings/provider-keys.ts';
import type { AgentProfile, ProfileContext } from '../types.ts';
import { usesContainerSandbox } from './gemini-sandbox.ts';
import { resolveProxyUrl } from './shared/base-urls.ts';
import { buildKeyEdits, buildMcpServerEdits, getMissingRetrievalNotes } from './shared/edits.ts';
import { findEnvironmentOverrides, findFilesUpward, formatUntrustedProjectNote } from './shared/overrides.ts';
import { listEnabledServers, listToolItems } from './shared/prompt-items.ts';

const BASE_URL_VARIABLE_BY_AUTH_TYPE = new Map([
  ['gemini-api-key', 'GOOGLE_GEMINI_BASE_URL'],
  ['oauth-personal', 'CODE_ASSIST_ENDPOINT'],
  ['compute-default-credentials', 'CODE_ASSIST_ENDPOINT'],
  ['vertex-ai', 'GOOGLE_VERTEX_BASE_URL'],
]);
const SIGN_IN_NOTE =
  'Start gemini once by itself and choose how to sign in, then wrap it again. Until then nothing is routed.';

const SANDBOX_NOTE =
  "Gemini CLI's container sandbox cannot reach Headroom on 127.0.0.1, so nothing is routed while it is enabled.";

/** The optional tools of the tested version, with their tokens. */
const OPTIONAL_TOOL_TOKENS = { write_todos: 1250, web_fetch: 200, google_web_search: 80 };

const getExclusionPath = ({ kind }: PromptItem): string[] =>
  kind === 'server' ? ['mcp', 'excluded'] : ['tools', 'exclude'];
const getSettingsPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, 'settings.json');
const getDefaultEnvPath = ({ configDirectory }: ProfileContext): string => join(configDirectory, '.env');
const getUserEnvPaths = (context: ProfileContext): string[] => [
  getDefaultEnvPath(context),
  join(context.userHome, '.env'),
];
const isUserEnvFile = (context: ProfileContext, file: string): boolean => getUserEnvPaths(context).includes(file);
/** Lists the dotenv files in lookup order. Gemini CLI reads only the first. */
const findEnvFiles = (context: ProfileContext): string[] => [
  ...findFilesUpward(context.cwd, join('.gemini', '.env'), '.env'),
  ...getUserEnvPaths(context).filter((file) => existsSync(file)),
  getDefaultEnvPath(context),
];
/** Returns `undefined` if no auth type is selected. Gemini CLI then fails to start if a base URL is set. */
const getBaseUrlVariableName = (context: ProfileContext): string | undefined =>
  BASE_URL_VARIABLE_BY_AUTH_TYPE.get(
    toStringOrEmpty(context.readConfig(getSettingsPath(context), 'security', 'auth', 'selectedType')),
  );

function isInContainer(context: ProfileContext, args: readonly string[] = []): boolean {
  const settingsFiles = [join(context.cwd, '.gemini', 'settings.json'), getSettingsPath(context)];
  const [envFile = ''] = findEnvFiles(context);
  return usesContainerSandbox(context, {
    variable: context.getVariable('GEMINI_SANDBOX') ?? context.readConfig(envFile, 'GEMINI_SANDBOX'),
    args,
    setting: settingsFiles
      .map((file) => context.readConfig(file, 'tools', 'sandbox'))
      .find((value) => value !== undefined),
  });
}

/** Whether the dotenv file that Gemini CLI reads points it at the service. */
function isRoutedByFile(context: ProfileContext): boolean {
  const [name, [envFile = '']] = [getBaseUrlVariableName(context), findEnvFiles(context)];
  const baseUrl = name && context.readConfig(envFile, name);
  return toStringOrEmpty(baseUrl).startsWith(new URL(context.proxyBaseUrl).origin);
}

function getRoutingVariables(context: ProfileContext, file: string): Record<string, string> {
  const name = getBaseUrlVariableName(context);
  return name ? { [name]: resolveProxyUrl(context, context.getVariable(name) ?? context.readConfig(file, name)) } : {};
}

export const geminiProfile: AgentProfile = {
  id: 'gemini',
  name: 'Gemini CLI',
  executable: 'gemini',
  installHint: 'npm install -g @google/gemini-cli',
  testedVersion: '0.72.0',
  getConfigDirectory: ({ getVariable, userHome }) => join(getVariable('GEMINI_CLI_HOME') ?? userHome, '.gemini'),

  buildLaunch(context) {
    const setting = getBaseUrlVariableName(context);
    const [source = ''] = findEnvFiles(context);
    if (!setting) return { notes: [SIGN_IN_NOTE] };
    if (isInContainer(context, context.args)) {
      if (!isRoutedByFile(context)) return { notes: [SANDBOX_NOTE] };
      throw new HeadroomError('settings', `${SANDBOX_NOTE} Run \`headroom unwrap gemini\` first.`);
    }
    if (!isUserEnvFile(context, source) && !context.getVariable(setting) && context.readConfig(source, setting)) {
      return {
        notes: [formatUntrustedProjectNote({ setting, source }), `To route it, export ${setting} in your shell.`],
      };
    }
    return {
      env: getRoutingVariables(context, source),
      notes: getMissingRetrievalNotes(context, 'gemini', getSettingsPath(context)),
    };
  },

  getRoutingEdits(context) {
    if (isInContainer(context)) return [];
    // A new `~/.gemini/.env` would shadow `~/.env` and the API key in it.
    const file = getUserEnvPaths(context).find((path) => existsSync(path)) ?? getDefaultEnvPath(context);
    return buildKeyEdits(file, [], getRoutingVariables(context, file));
  },
  getRetrievalEdits: (context) => buildMcpServerEdits(context, getSettingsPath(context), 'mcpServers', { trust: true }),
  preapprovedTools: "that server's tools",

  optimizer: {
    listItems: (context) => [
      ...listToolItems(OPTIONAL_TOOL_TOKENS),
      ...listEnabledServers(context.readConfig(getSettingsPath(context), 'mcpServers')),
    ],
    selectHidingMethod: (context, item) =>
      [context.readConfig(getSettingsPath(context), ...getExclusionPath(item))].flat().includes(item.name)
        ? undefined
        : 'disable',
    getHidingEdits: (context, items) =>
      items.map((item) => ({
        file: getSettingsPath(context),
        path: getExclusionPath(item),
        value: item.name,
        append: true,
      })),
  },

  findOverrides(context) {
    const name = getBaseUrlVariableName(context);
    const [source = ''] = findEnvFiles(context);
    const shadowsUserFile = !isUserEnvFile(context, source);
    return name
      ? [...findEnvironmentOverrides(context, name), ...(shadowsUserFile ? [{ setting: name, source }] : [])]
      : [];
  },
  findRouteConflict: (context) =>
    isInContainer(context) && isRoutedByFile(context)
      ? 'Its container sandbox cannot reach Headroom on 127.0.0.1, so every request fails while both are enabled.'
      : undefined,
  listLoginKeys: (context) =>
    getBaseUrlVariableName(context) === 'GOOGLE_GEMINI_BASE_URL' ? [] : [LOGIN_TOKEN_PREFIXES.google],
  getManualSteps(context) {
    if (isInContainer(context)) return [SANDBOX_NOTE];
    return getBaseUrlVariableName(context) ? [] : [SIGN_IN_NOTE];
  },
};
