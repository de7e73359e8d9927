import { fileURLToPath } from 'node:url';
import manifest from '../../../package.json' with { type: 'json' };

export const VERSION = manifest.version;

/** Bundles are two directories below the package root. The source file, which tests import, is three. */
const PACKAGE_ROOT = import.meta.url.endsWith('.ts') ? '../../..' : '../..';

export const resolveDistPath = (name: string): string =>
  fileURLToPath(new URL(`${PACKAGE_ROOT}/dist/${name}`, import.meta.url));

export const resolveResourcePath = (name: string): string => resolveDistPath(`../resources/${name}`);

/** The script that runs `headroom`. */
export const CLI_SCRIPT_PATH = resolveDistPath('main/cli.js');

/** A Node executable, or Electron in Node mode, and the CLI script that it runs. */
export interface CliProgram {
  node: string;
  cli: string;
}

export const CURRENT_CLI_PROGRAM: CliProgram = { node: process.execPath, cli: CLI_SCRIPT_PATH };

/**
 * Node flags of the service process, which cannot be set once it runs. On a small machine, V8's four background threads
 * would starve the main thread, and its default young generation takes 50 MB. package.json and the Dockerfile repeat them.
 */
export const SERVICE_NODE_FLAGS = ['--v8-pool-size=1', '--max-semi-space-size=4'];
