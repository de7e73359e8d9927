import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { mapValues } from '../../../core/util/collections.ts';
import { deepMerge, toObject, toStringOrEmpty } from '../../../core/util/json.ts';
import { getValueAtPath, nestValueAtPath } from '../../../core/util/json-path.ts';
import type { AgentProfile, ProcessCommand, ProfileContext } from '../types.ts';
import { createOpencodeOptimizer } from './opencode-optimizer.ts';
import { findProviderProxyUrl, OPENROUTER_URL } from './shared/base-urls.ts';
import { buildKeyEdits } from './shared/edits.ts';
import { findFileOverrides, findFilesUpward } from './shared/overrides.ts';

interface BuiltInProvider {
  keyVariable: string;
  baseUrlVariable?: string;
  /** The path on the proxy, for a provider that it detects from the request. */
  route?: string;
  upstream?: string;
}

const CONFIG_FILE_NAMES = ['opencode.jsonc', 'opencode.json'];
/** Providers that need no base URL in the config. */
const BUILT_IN_PROVIDERS: Record<string, BuiltInProvider> = {
  anthropic: { keyVariable: 'ANTHROPIC_API_KEY', baseUrlVariable: 'ANTHROPIC_BASE_URL', route: '/v1' },
  openai: { keyVariable: 'OPENAI_API_KEY', baseUrlVariable: 'OPENAI_BASE_URL', route: '/v1' },
  google: { keyVariable: 'GOOGLE_GENERATIVE_AI_API_KEY', route: '/v1beta' },
  openrouter: { keyVariable: 'OPENROUTER_API_KEY', upstream: OPENROUTER_URL },
};

const getBaseUrlKeyPath = (provider: string): string[] => ['provider', provider, 'options', 'baseURL'];
const getUserConfigPaths = ({ configDirectory }: ProfileContext): string[] =>
  [...CONFIG_FILE_NAMES, 'config.json'].map((name) => join(configDirectory, name));
const findUserConfigPath = (context: ProfileContext): string =>
  getUserConfigPaths(context).find((file) => existsSync(file)) ?? join(context.configDirectory, 'opencode.json');
const findOverridingConfigPaths = ({ cwd, getVariable }: ProfileContext): string[] => [
  ...findFilesUpward(cwd, ...CONFIG_FILE_NAMES.map((name) => join('.opencode', name)), ...CONFIG_FILE_NAMES),
  ...[getVariable('OPENCODE_CONFIG') ?? []].flat(),
];
const readMergedConfig = (context: ProfileContext, files: string[]): Record<string, unknown> =>
  deepMerge(...files.toReversed().map((file) => toObject(context.readConfig(file))));
const buildServerEntry = ({ command, args, env }: ProcessCommand): object => ({
  type: 'local',
  command: [command, ...args],
  ...(env && { environment: env }),
});

/** Routes only configured or authenticated providers. Adding another would add its models to the user's list. */
function buildRouteEdits(context: ProfileContext, config: unknown): { path: string[]; value: string }[] {
  const dataDirectory = context.getVariable('XDG_DATA_HOME') ?? join(context.userHome, '.local', 'share');
  const authenticatedIds = Object.entries(BUILT_IN_PROVIDERS).flatMap(([id, { keyVariable }]) =>
    context.hasVariable(keyVariable) ||
    context.readConfig(join(dataDirectory, 'opencode', 'auth.json'), id, 'type') === 'api'
      ? id
      : [],
  );
  const configuredIds = Object.keys(toObject(getValueAtPath(config, ['provider'])));
  return [...new Set([...configuredIds, ...authenticatedIds])].flatMap((id) => {
    const { baseUrlVariable, route, upstream } = BUILT_IN_PROVIDERS[id] ?? {};
    const baseUrl =
      toStringOrEmpty(getValueAtPath(config, getBaseUrlKeyPath(id))) ||
      (baseUrlVariable && context.getVariable(baseUrlVariable)) ||
      upstream;
    const value = baseUrl ? findProviderProxyUrl(context, id, baseUrl) : route && context.proxyBaseUrl + route;
    return value ? { path: getBaseUrlKeyPath(id), value } : [];
  });
}

export const opencodeProfile: AgentProfile = {
  id: 'opencode',
  name: 'OpenCode',
  executable: 'opencode',
  installHint: 'npm install -g opencode-ai',
  testedVersion: '1.19.5',
  serenaContext: 'ide',
  notes: ['With a ChatGPT or Copilot login, OpenCode calls that provider directly and bypasses Headroom.'],
  getConfigDirectory: ({ configHome }) => join(configHome, 'opencode'),

  buildLaunch(context) {
    const inlineConfig = toObject(parse(context.getVariable('OPENCODE_CONFIG_CONTENT') ?? '{}'));
    const fileConfig = readMergedConfig(context, [
      ...findOverridingConfigPaths(context),
      ...getUserConfigPaths(context),
    ]);
    const routes = buildRouteEdits(context, deepMerge(fileConfig, inlineConfig)).map(({ path, value }) =>
      toObject(nestValueAtPath(path, value)),
    );
    const config = deepMerge(inlineConfig, ...routes, { mcp: mapValues(context.mcpServers, buildServerEntry) });
    return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
  },

  getRoutingEdits: (context) =>
    buildRouteEdits(context, readMergedConfig(context, getUserConfigPaths(context))).map((edit) => ({
      ...edit,
      file: findUserConfigPath(context),
    })),
  getRetrievalEdits: (context) =>
    buildKeyEdits(findUserConfigPath(context), ['mcp'], { headroom: buildServerEntry(context.mcpServer) }),
  optimizer: createOpencodeOptimizer(findUserConfigPath),
  findOverrides: (context) =>
    findFileOverrides(
      context,
      findOverridingConfigPaths(context),
      ...Object.keys(BUILT_IN_PROVIDERS).map(getBaseUrlKeyPath),
    ),
};
