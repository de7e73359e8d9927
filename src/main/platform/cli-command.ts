// How the user runs this installation's CLI. `headroom` may be missing from the PATH, or may be Python Headroom.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { CLI_SCRIPT_PATH } from './build-info.ts';
import { type DataPaths, resolveDataPaths } from './data-paths.ts';

const IS_WINDOWS = process.platform === 'win32';
const EXECUTABLE_NAME = IS_WINDOWS ? 'headroom.cmd' : 'headroom';
/** The desktop app's launcher script. Other installations have none. */
const APP_LAUNCHER_PATH = resolve(CLI_SCRIPT_PATH, '../../../../bin', EXECUTABLE_NAME);
/** npm adds these to the PATH of its scripts only. */
const NPM_BIN_DIRECTORY = /node_modules[\\/]\.bin$/;

const isSameFile = (a: string, b: string): boolean =>
  existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);

export const quoteShellArgument = (argument: string): string => `'${argument.replaceAll("'", "'\\''")}'`;

export const quotePowerShellArgument = (argument: string): string => `'${argument.replaceAll("'", "''")}'`;

function formatPath(path: string): string {
  if (IS_WINDOWS) return /^[\w.:\\-]+$/.test(path) ? path : quotePowerShellArgument(path);
  return /^[\w./@+-]+$/.test(path) ? path : quoteShellArgument(path);
}

const formatProgram = (path: string): string => formatPath(path).replace(/^'/, IS_WINDOWS ? "& '" : "'");

/** Returns the shortest command that runs this installation's CLI in any directory, given the PATH `searchPath`. */
function resolveCliProgram(searchPath = ''): string {
  const directories = searchPath.split(delimiter).filter((directory) => !NPM_BIN_DIRECTORY.test(directory));
  const findProgram = (name: string): string =>
    directories.map((directory) => join(directory, name)).find(existsSync) ?? '';
  const linkPath = findProgram(EXECUTABLE_NAME);
  // On Windows, npm writes a script beside its `node_modules` instead of a symbolic link.
  const target = IS_WINDOWS ? join(linkPath, '../node_modules/headroom-ts/dist/main/cli.js') : linkPath;
  if (isSameFile(target, CLI_SCRIPT_PATH) || isSameFile(linkPath, APP_LAUNCHER_PATH)) return 'headroom';
  if (process.versions.electron) return formatProgram(APP_LAUNCHER_PATH);
  const isNodeOnPath = isSameFile(findProgram(IS_WINDOWS ? 'node.exe' : 'node'), process.execPath);
  return `${isNodeOnPath ? 'node' : formatProgram(process.execPath)} ${formatPath(CLI_SCRIPT_PATH)}`;
}

/** Returns the command that reaches the data directory of `paths` from a new shell. */
export function resolveCliCommand({ directory }: DataPaths, env = process.env): string {
  const program = resolveCliProgram(env.PATH);
  if (directory === resolveDataPaths({}).directory) return program;
  return IS_WINDOWS
    ? `$env:HEADROOM_HOME=${quotePowerShellArgument(directory)}; ${program}`
    : `HEADROOM_HOME=${formatPath(directory)} ${program}`;
}

/** Rewrites each "`headroom …`" in `message`, so that it works in the shell that started this process. */
export const rewriteCliCommands = (message: string, env = process.env): string =>
  message.replaceAll('`headroom ', () => `\`${resolveCliProgram(env.PATH)} `);
