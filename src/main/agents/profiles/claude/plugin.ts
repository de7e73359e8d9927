// Installs Claude Code's plugin, and finds what speaks for or against it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toObject, toStringOrEmpty } from '../../../../core/util/json.ts';
import { resolveDistPath, VERSION } from '../../../platform/build-info.ts';
import { type DataPaths, readOrCreateToken } from '../../../platform/data-paths.ts';
import { readFileIfExists, writeFileAtomically } from '../../../platform/files.ts';
import type { ConfigEdit } from '../../config-edits/types.ts';
import type { ProfileContext, ProxyDrawback } from '../../types.ts';
import { findFileOverrides } from '../shared/overrides.ts';
import { findCloudProvider } from './routing.ts';
import {
  createUserVariableResolver,
  createVariableResolver,
  getManagedSettingsPaths,
  getProjectSettingsPaths,
  getStatePath,
  getUserSettingsPath,
} from './settings.ts';

const MACOS_POLICY_PATH = '/Library/Managed Preferences/com.anthropic.claudecode.plist';
const ORGANIZATION_PLAN = /team|enterprise/i;
const PLUGIN_BLOCKING_POLICIES = ['disableAllHooks', 'allowManagedHooksOnly', 'disableSideloadFlags'];

export const PLUGIN_DIRECTORIES_VARIABLE = 'CLAUDE_CODE_PLUGIN_DIRS';

/** Writes the plugin and the token that it reads. */
export function installClaudePlugin(paths: DataPaths): void {
  readOrCreateToken(paths);
  const manifest = { name: 'headroom', description: 'Compresses tool results with Headroom.' };
  writePlugin(paths.plugin, manifest, readFileSync(resolveDistPath('main/claude-plugin.js'), 'utf8'));
}

/** An unchanged file is skipped, as a write reloads open sessions. */
export function writePlugin(directory: string, manifest: { name: string; description: string }, source: string): void {
  const files = {
    'hooks/register.js': source,
    'hooks/hooks.json': JSON.stringify({ modules: ['./register.js'] }),
    '.claude-plugin/plugin.json': JSON.stringify({ ...manifest, version: VERSION }),
  };
  for (const [name, text] of Object.entries(files))
    if (readFileIfExists(join(directory, name)) !== text) writeFileAtomically(join(directory, name), text);
}

/** Adds `directories` to those from which Claude Code loads plugins. */
export function buildPluginDirectoryEdits(context: ProfileContext, ...directories: string[]): ConfigEdit[] {
  const delimiter = context.platform === 'win32' ? ';' : ':';
  const current = createUserVariableResolver(context)(PLUGIN_DIRECTORIES_VARIABLE)?.split(delimiter) ?? [];
  const value = [...new Set([...current, ...directories])].join(delimiter);
  return [{ file: getUserSettingsPath(context), path: ['env', PLUGIN_DIRECTORIES_VARIABLE], value }];
}

/** Returns what a base URL would disable or break. It reads the login's record, and never its credentials. */
export function findProxyDrawback(context: ProfileContext): ProxyDrawback | undefined {
  const { readConfig, platform, hasVariable } = context;
  const account = readConfig(getStatePath(context), 'oauthAccount');
  if (ORGANIZATION_PLAN.test(toStringOrEmpty(toObject(account).organizationType))) {
    const reason = "With a Team or Enterprise login, a proxy switches off your organization's server-managed settings.";
    return { reason, isCritical: true };
  }
  const policyFile =
    getManagedSettingsPaths(context).find((file) => Object.keys(toObject(readConfig(file))).length > 0) ??
    (platform === 'darwin' && existsSync(MACOS_POLICY_PATH) && MACOS_POLICY_PATH);
  if (policyFile) return { reason: `A proxy could bypass or violate the policy in ${policyFile}.`, isCritical: true };

  const settings = [...getProjectSettingsPaths(context), getUserSettingsPath(context)].map((file) => readConfig(file));
  const cloud = findCloudProvider(createVariableResolver(context, ...settings));
  if (cloud) return { reason: `With ${cloud.enableVariable}, ${cloud.proxyLimit}.`, isCritical: true };
  // A token's plan is unknown, so it may be an organization's.
  if (hasVariable('CLAUDE_CODE_OAUTH_TOKEN'))
    return { reason: "A proxy switches off the server-managed settings of a token's organization.", isCritical: true };
  return account ? { reason: 'A proxy hides Remote Control and Artifacts.', isCritical: false } : undefined;
}

/** Returns the setting that keeps Claude Code from loading a user's plugin, as a sentence. */
export function findPluginBlocker(context: ProfileContext): string | undefined {
  const managedFiles = getManagedSettingsPaths(context);
  const userFiles = [getUserSettingsPath(context), ...getProjectSettingsPaths(context)];
  // This policy is an option of a built-in plugin whose id differs between versions, so it can be at any depth.
  const modPolicyFiles = managedFiles.filter((file) =>
    JSON.stringify(context.readConfig(file) ?? {}).includes('"allowManagedModsOnly":true'),
  );
  const [blocker] = [
    ...findFileOverrides(context, managedFiles, ...PLUGIN_BLOCKING_POLICIES.map((name) => [name])),
    ...modPolicyFiles.map((source) => ({ setting: 'allowManagedModsOnly', source })),
    ...findFileOverrides(context, userFiles, ['disableAllHooks']),
  ];
  return blocker && `${blocker.setting} in ${blocker.source} forbids the plugin.`;
}
