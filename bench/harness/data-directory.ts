import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type DataPaths, resolveDataPaths } from '../../src/main/platform/data-paths.ts';

const tempDirectory = mkdtempSync(join(tmpdir(), 'headroom-bench-'));
process.on('exit', () => rmSync(tempDirectory, { recursive: true, force: true, maxRetries: 5 }));

/** Creates an empty data directory, which is removed when the process exits. */
export const createTempDataPaths = (): DataPaths =>
  resolveDataPaths({ HEADROOM_HOME: mkdtempSync(join(tempDirectory, 'home-')) });

/** Creates a working directory, because a home directory is not treated as a project. */
export function createProjectDirectory(paths: DataPaths): string {
  const directory = join(paths.directory, 'shop');
  mkdirSync(directory, { recursive: true });
  return directory;
}
