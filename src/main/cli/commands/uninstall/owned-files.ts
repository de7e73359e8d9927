import { type Dirent, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { MODEL_MANIFESTS } from '../../../../core/models/manifest.ts';
import { PROCESS_MARKER_PATTERN } from '../../../agents/process-markers.ts';
import type { DataPaths } from '../../../platform/data-paths.ts';
import { removeEmptyDirectories } from '../../../platform/files.ts';
import { isOwnedFile } from './file-signatures.ts';

/** A tenant's directory has the layout of a data directory. */
const TENANT_PREFIX_PATTERN = /^tenants\/[^/]+\//;
/** Subdirectories in which Headroom's files may be mixed with the user's. No other subdirectory is scanned. */
const SHARED_DIRECTORY_PATTERN = /^(journals|memory|models|running|tenants(\/[^/]+)?)$/;

const listEntries = (directory: string): Dirent[] =>
  existsSync(directory) ? readdirSync(directory, { withFileTypes: true }) : [];

/** Finds what Headroom created in the data directory, which may even be the user's home. Symlinks are never owned. */
export async function findOwnedFiles(paths: DataPaths): Promise<string[]> {
  const found: string[] = [];
  for (const { entry, path, name } of walkDataDirectory(paths, paths.directory)) {
    if (entry.isFile() ? await isOwnedFile(name, path) : entry.isDirectory() && isOwnedDirectory(paths, path))
      found.push(path);
  }
  return found;
}

/** Removes `ownedPaths`, and returns the names that remain in the data directory. */
export function removeOwnedFiles(paths: DataPaths, ownedPaths: string[]): string[] {
  for (const path of ownedPaths) rmSync(path, { recursive: true, force: true });
  const sharedDirectories = [...walkDataDirectory(paths, paths.directory)]
    .filter(({ name }) => SHARED_DIRECTORY_PATTERN.test(name))
    .map(({ path }) => path);
  // On Windows the default data directory is headroom-ts\Data.
  const parentDirectories = basename(dirname(paths.directory)) === 'headroom-ts' ? [dirname(paths.directory)] : [];
  removeEmptyDirectories([...sharedDirectories, paths.directory, ...parentDirectories]);
  return listEntries(paths.directory).map(({ name }) => name);
}

function* walkDataDirectory(
  paths: DataPaths,
  directory: string,
): Generator<{ entry: Dirent; path: string; name: string }> {
  for (const entry of listEntries(directory)) {
    const path = join(directory, entry.name);
    const name = relative(paths.directory, path).replaceAll(sep, '/').replace(TENANT_PREFIX_PATTERN, '');
    yield { entry, path, name };
    if (entry.isDirectory() && SHARED_DIRECTORY_PATTERN.test(name)) yield* walkDataDirectory(paths, path);
  }
}

/** Whether all contents of the directory at `path` belong to Headroom. */
function isOwnedDirectory(paths: DataPaths, path: string): boolean {
  if (dirname(path) === paths.running) return PROCESS_MARKER_PATTERN.test(basename(path));
  if (dirname(path) === paths.models) return /^\.installing-\w{6}$/.test(basename(path)) || isOwnedModel(path);
  return [paths.plugin, paths.deferralPlugin, paths.chromium, paths.appImage, `${paths.appImage}.partial`].includes(
    path,
  );
}

/** A user's own copy of the same model has files that are not in the manifest. */
function isOwnedModel(directory: string): boolean {
  const model = MODEL_MANIFESTS.find(({ name }) => name === basename(directory));
  if (!model) return false;
  const manifestPaths = Object.values(model.files).flatMap(({ path }) => [join(path), dirname(path)]);
  return readdirSync(directory, { recursive: true, encoding: 'utf8' }).every((name) => manifestPaths.includes(name));
}
