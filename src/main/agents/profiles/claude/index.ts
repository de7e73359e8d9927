import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { HeadroomError } from '../../../../core/errors.ts';
import { deepMerge, isRecord, toObject, tryParseJson } from '../../../../core/util/json.ts';
import type { ConfigEdit } from '../../config-edits/types.ts';
import type { AgentProfile, LaunchConfig, LaunchContext, ProfileContext } from '../../types.ts';
import { extractOption } from '../shared/command-line.ts';
import { buildKeyEdits, buildMcpServerEdits } from '../shared/edits.ts';
import { findFileOverrides, formatUntrustedProjectNote, listAncestorDirectories } from '../shared/overrides.ts';
import { listClaudeLoginKeys } from './login-keys.ts';
import { claudeOptimizer } from './optimizer.ts';
import { buildPluginDirectoryEdits, findPluginBlocker, findProxyDrawback, installClaudePlugin } from './plugin.ts';
import { CLOUD_PROVIDERS, findCloudProvider, getClaudeRoutingVariables } from './routing.ts';
import {
  createUserVariableResolver,
  createVariableResolver,
  getManagedSettingsPaths,
  getProjectSettingsPaths,
  getStatePath,
  getUserSettingsPath,
  type VariableResolver,
} from './settings.ts';
import { addLaunchStatusLine, getClaudeStatusLineEdit } from './status-line.ts';

const RETRIEVE_PERMISSION = 'mcp__headroom__headroom_retrieve';
const BASE_URL_KEY_PATHS = [
  'ANTHROPIC_BASE_URL',
  ...CLOUD_PROVIDERS.flatMap((cloud) => cloud.baseUrlVariable ?? []),
].map((name) => ['env', name]);
const CLOUD_FLAG_KEY_PATHS = CLOUD_PROVIDERS.map((cloud) => ['env', cloud.enableVariable]);
/** The largest value that Claude Code accepts. */
const MAX_BASH_OUTPUT_CHARS = '150000';

/**
 * Claude Code excerpts a failed command from its first 30,000 characters, which loses a long run's summary. This
 * variable widens that range, and the excerpt keeps its size.
 */
const getOutputLimitVariables = (getVariable: VariableResolver): Record<string, string> =>
  getVariable('BASH_MAX_OUTPUT_LENGTH') ? {} : { BASH_MAX_OUTPUT_LENGTH: MAX_BASH_OUTPUT_CHARS };

/** Parses the last `--settings` argument, which is JSON or a file path. Claude Code ignores earlier ones. */
function parseSettingsFlag({ args, cwd, readConfig }: LaunchContext): Record<string, unknown> {
  const flag = extractOption(args, '--settings').values.at(-1) ?? '{}';
  const settings = tryParseJson(flag) ?? (existsSync(resolve(cwd, flag)) && readConfig(resolve(cwd, flag)));
  if (isRecord(settings)) return settings;
  throw new HeadroomError('invalid_request', 'The value of --settings is neither a JSON object nor a file.');
}

/** Adds the MCP servers, the retrieve permission and the status line, and replaces `--settings` with `baseSettings`. */
function buildLaunchArgs(context: LaunchContext, baseSettings: Record<string, unknown>): string[] {
  const { args, writeTempFile, mcpServers } = context;
  const settings = addLaunchStatusLine(context, baseSettings);
  const allow = [toObject(settings.permissions).allow ?? [], RETRIEVE_PERMISSION].flat();
  return [
    // Without `=`, the variadic `--mcp-config` would consume the prompt.
    `--mcp-config=${writeTempFile('mcp.json', { mcpServers })}`,
    `--settings=${writeTempFile('settings.json', deepMerge(settings, { permissions: { allow } }))}`,
    ...extractOption(args, '--settings').rest,
  ];
}

function getUnroutedCloudNotes(context: ProfileContext, getVariable: VariableResolver): string[] {
  const cloud = findCloudProvider(getVariable);
  if (!cloud || Object.keys(getClaudeRoutingVariables(context, getVariable)).length > 0) return [];
  return [`With ${cloud.enableVariable}, the proxy gets no request and nothing is compressed. Use --plugin.`];
}

function isProjectTrusted(context: ProfileContext): boolean {
  const hasAcceptedTrust = (directory: string): unknown =>
    context.readConfig(getStatePath(context), 'projects', directory.replaceAll(sep, '/'), 'hasTrustDialogAccepted');
  return listAncestorDirectories(context.cwd).some(hasAcceptedTrust);
}

function buildLaunch(context: LaunchContext): LaunchConfig {
  const flagSettings = parseSettingsFlag(context);
  const projectFiles = getProjectSettingsPaths(context);
  const isTrusted = isProjectTrusted(context);
  const [projectOverride] = findFileOverrides(context, projectFiles, ...BASE_URL_KEY_PATHS, ...CLOUD_FLAG_KEY_PATHS);
  if (projectOverride && !isTrusted)
    return { args: buildLaunchArgs(context, flagSettings), notes: [formatUntrustedProjectNote(projectOverride)] };

  const files = [...(isTrusted ? projectFiles : []), getUserSettingsPath(context)];
  const getVariable = createVariableResolver(context, flagSettings, ...files.map((file) => context.readConfig(file)));
  const overrideNotes = findFileOverrides(context, getManagedSettingsPaths(context), ...BASE_URL_KEY_PATHS).map(
    ({ setting, source }) => `${setting} in ${source} overrides Headroom's setting. Use --plugin.`,
  );
  const env = { ...getClaudeRoutingVariables(context, getVariable), ...getOutputLimitVariables(getVariable) };
  return {
    args: buildLaunchArgs(context, deepMerge(flagSettings, { env })),
    notes: [...overrideNotes, ...getUnroutedCloudNotes(context, getVariable)],
  };
}

function buildPluginLaunch(context: LaunchContext): LaunchConfig {
  const flagSettings = parseSettingsFlag(context);
  const files = [...getProjectSettingsPaths(context), getUserSettingsPath(context)];
  const getVariable = createVariableResolver(context, flagSettings, ...files.map((file) => context.readConfig(file)));
  const args = buildLaunchArgs(context, deepMerge(flagSettings, { env: getOutputLimitVariables(getVariable) }));
  return { args: [`--plugin-dir=${context.pluginDirectory}`, ...args] };
}

const getPluginEdits = (context: ProfileContext): ConfigEdit[] => [
  ...buildPluginDirectoryEdits(context, context.pluginDirectory),
  ...buildKeyEdits(getUserSettingsPath(context), ['env'], getOutputLimitVariables(createUserVariableResolver(context))),
];

function getRoutingEdits(context: ProfileContext): ConfigEdit[] {
  const getVariable = createUserVariableResolver(context);
  return buildKeyEdits(getUserSettingsPath(context), ['env'], {
    ...getClaudeRoutingVariables(context, getVariable),
    ...getOutputLimitVariables(getVariable),
  });
}

export const claudeProfile: AgentProfile = {
  id: 'claude',
  // The VS Code extension runs the same executable with the same settings.
  aliases: ['vscode-claude'],
  name: 'Claude Code',
  executable: 'claude',
  installHint: 'npm install -g @anthropic-ai/claude-code',
  testedVersion: '2.1.358',
  serenaContext: 'claude-code',
  reloadsSettings: true,
  getConfigDirectory: ({ getVariable, userHome }) => getVariable('CLAUDE_CONFIG_DIR') ?? join(userHome, '.claude'),

  buildLaunch,

  getRoutingEdits,

  getRetrievalEdits: (context) => [
    ...buildMcpServerEdits(context, getStatePath(context)),
    { file: getUserSettingsPath(context), path: ['permissions', 'allow'], value: RETRIEVE_PERMISSION, append: true },
  ],
  preapprovedTools: 'its read-only tool headroom_retrieve',

  plugin: {
    minVersion: '2.1.358',
    fullProxyContextVersion: '2.1.285',
    summaries: {
      plugin:
        'Compresses the same text, and Remote Control, Artifacts and server-managed settings keep working. No extras or image compression.',
      proxy:
        'Also offers the extras and image compression, but disables server-managed settings, Remote Control and Artifacts.',
    },
    install: installClaudePlugin,
    buildLaunch: buildPluginLaunch,
    getEdits: getPluginEdits,
    findProxyDrawback,
    findBlocker: findPluginBlocker,
  },

  optimizer: claudeOptimizer,

  findOverrides: (context) =>
    findFileOverrides(
      context,
      [...getManagedSettingsPaths(context), ...getProjectSettingsPaths(context)],
      ...BASE_URL_KEY_PATHS,
    ),
  listLoginKeys: (context) =>
    listClaudeLoginKeys(
      context,
      context.readConfig(getUserSettingsPath(context)),
      context.readConfig(getStatePath(context)),
    ),
  getStatusLineEdit: getClaudeStatusLineEdit,
  getManualSteps: (context) => getUnroutedCloudNotes(context, createUserVariableResolver(context)),
};
