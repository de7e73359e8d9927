import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SettingOverride } from '../../../api/agents.ts';
import type { ProfileContext } from '../../types.ts';

export const listAncestorDirectories = (directory: string): string[] =>
  dirname(directory) === directory ? [directory] : [directory, ...listAncestorDirectories(dirname(directory))];

/** Finds the files called `names` in `startDirectory` and its ancestors, nearest first. */
export const findFilesUpward = (startDirectory: string, ...names: string[]): string[] =>
  listAncestorDirectories(startDirectory)
    .flatMap((directory) => names.map((name) => join(directory, name)))
    .filter((file) => existsSync(file));

/** Routing to a repository's base URL could leak the user's key before the agent shows its trust prompt. */
export const formatUntrustedProjectNote = ({ setting, source }: SettingOverride): string =>
  `${source} sets ${setting}, and this project may not be trusted, so this launch does not pass through Headroom.`;

export const findFileOverrides = (
  context: ProfileContext,
  files: string[],
  ...keyPaths: string[][]
): SettingOverride[] =>
  files.flatMap((source) =>
    keyPaths.flatMap((path) => (context.readConfig(source, ...path) ? { setting: path.join('.'), source } : [])),
  );

export const findEnvironmentOverrides = (
  { getVariable, proxyBaseUrl }: ProfileContext,
  ...names: string[]
): SettingOverride[] =>
  names.flatMap((setting) =>
    getVariable(setting)?.startsWith(proxyBaseUrl) === false ? { setting, source: 'the environment' } : [],
  );
