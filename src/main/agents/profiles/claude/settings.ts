// Where Claude Code keeps its settings, and how it resolves a variable from them.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { toObject } from '../../../../core/util/json.ts';
import type { ProfileContext } from '../../types.ts';

/** Resolves a variable as Claude Code does: its settings take precedence over the environment. */
export type VariableResolver = (name: string) => string | undefined;

const MANAGED_DIRECTORIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const getUserSettingsPath = ({ configDirectory }: ProfileContext): string =>
  join(configDirectory, 'settings.json');

export const getStatePath = ({ getVariable, userHome }: ProfileContext): string =>
  join(getVariable('CLAUDE_CONFIG_DIR') ?? userHome, '.claude.json');

export const getProjectSettingsPaths = (context: ProfileContext): string[] =>
  ['settings.local.json', 'settings.json']
    .map((name) => join(context.cwd, '.claude', name))
    .filter((file) => file !== getUserSettingsPath(context));

/** Returns the files that may hold an organization's policy, with the cached copy of its server-managed settings. */
export function getManagedSettingsPaths({ platform, configDirectory, getVariable }: ProfileContext): string[] {
  const directory =
    getVariable('CLAUDE_CODE_MANAGED_SETTINGS_PATH') ?? MANAGED_DIRECTORIES[platform] ?? '/etc/claude-code';
  const dropInDirectory = join(directory, 'managed-settings.d');
  const dropInNames = existsSync(dropInDirectory) ? readdirSync(dropInDirectory) : [];
  return [
    join(configDirectory, 'remote-settings.json'),
    join(directory, 'managed-settings.json'),
    ...dropInNames.filter((name) => name.endsWith('.json')).map((name) => join(dropInDirectory, name)),
  ];
}

/** Resolves a variable from the first item of `settings` that defines it, then from the environment. */
export const createVariableResolver =
  (context: ProfileContext, ...settings: unknown[]): VariableResolver =>
  (name) => {
    const configured = settings
      .map((layer) => toObject(toObject(layer).env)[name])
      .find((value) => value !== undefined);
    return configured === undefined ? context.getVariable(name) : `${configured}` || undefined;
  };

export const createUserVariableResolver = (context: ProfileContext): VariableResolver =>
  createVariableResolver(context, context.readConfig(getUserSettingsPath(context)));
