import { existsSync } from 'node:fs';
import { cp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { type CliProgram, VERSION } from '../platform/build-info.ts';

/**
 * Copies the mounted AppImage to `directory`. The mount path changes on each start and disappears when the app exits,
 * but the service outlives the app and agent configs contain the command's path.
 */
export async function copyAppImageFiles({ node, cli }: CliProgram, directory: string): Promise<CliProgram> {
  const mountDirectory = dirname(node);
  const versionFile = join(directory, `version-${VERSION}`);
  if (!existsSync(versionFile)) {
    const stagingDirectory = `${directory}.partial`;
    await rm(stagingDirectory, { recursive: true, force: true });
    await cp(mountDirectory, stagingDirectory, { recursive: true, verbatimSymlinks: true });
    await rm(directory, { recursive: true, force: true });
    await rename(stagingDirectory, directory);
    await writeFile(versionFile, '');
  }
  return { node: join(directory, relative(mountDirectory, node)), cli: join(directory, relative(mountDirectory, cli)) };
}
