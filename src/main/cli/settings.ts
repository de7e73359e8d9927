import type { DataPaths } from '../platform/data-paths.ts';
import type { SettingsFile } from '../settings/index.ts';
import type { SettingsOverrides } from '../settings/schema.ts';

/** Loads the settings. `flags` override environment variables, which override the file. */
export async function loadCliSettings(paths: DataPaths, flags: SettingsOverrides = {}): Promise<SettingsFile> {
  const { SettingsFile, readEnvironmentOverrides } = await import('../settings/index.ts');
  return new SettingsFile(paths, readEnvironmentOverrides(process.env), flags);
}
