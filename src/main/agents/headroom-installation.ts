import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { toObject, tryParseJson } from '../../core/util/json.ts';
import { CLI_SCRIPT_PATH } from '../platform/build-info.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { resolveStableExecutable } from '../platform/executable.ts';
import { readFileIfExists } from '../platform/files.ts';
import { isProcessAlive } from '../platform/processes.ts';
import type { SettingsFile } from '../settings/index.ts';
import { getServiceFlags } from '../settings/service-flags.ts';
import { listJournaledAgentIds, readJournal } from './journal.ts';
import type { AgentProfile, HostEnvironment, ProcessCommand } from './types.ts';

/** This Headroom installation and the process environment in which agents are configured. */
export interface Installation {
  paths: DataPaths;
  /** The service URL. */
  url: string;
  /** The flags that the service runs with. */
  serviceFlags?: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  platform: NodeJS.Platform;
}

export const createInstallation = (paths: DataPaths, url: string): Installation => ({
  paths,
  url,
  serviceFlags: readServiceFlags(paths),
  env: process.env,
  cwd: process.cwd(),
  platform: process.platform,
});

/** The installation as the service sees it. Its working directory must not be treated as an agent's project. */
export const createServiceInstallation = (
  paths: DataPaths,
  settings: SettingsFile,
  url: string,
  env: NodeJS.ProcessEnv,
): Installation => ({
  ...createInstallation(paths, url),
  env,
  cwd: paths.directory,
  serviceFlags: getServiceFlags(settings),
});

/** Reads the flags of the running service, or else those that the latest wrap recorded. */
export function readServiceFlags(paths: DataPaths): string[] {
  const { pid, flags } = toObject(tryParseJson(readFileIfExists(paths.discoveryFile) ?? ''));
  if (typeof pid === 'number' && isProcessAlive(pid)) return Array.isArray(flags) ? flags : [];
  try {
    const journals = listJournaledAgentIds(paths).flatMap((id) => readJournal(paths, id) ?? []);
    return journals.sort((a, b) => b.at - a.at)[0]?.serviceFlags ?? [];
  } catch {
    // A corrupt journal is reported as its agent's state.
    return [];
  }
}

/** Builds a `headroom` command with absolute paths, because agents and login managers use a different PATH. */
export const buildHeadroomCommand = (paths: DataPaths, ...args: string[]): ProcessCommand => ({
  command: resolveStableExecutable(process.execPath),
  args: [CLI_SCRIPT_PATH, ...args, '--home', paths.directory],
  ...(process.versions.electron && { env: { ELECTRON_RUN_AS_NODE: '1' } }),
});

/** Each variable that a profile reads, and that is set, is recorded in `accessedVariables`. */
export function createHostEnvironment(
  { env, cwd, platform }: Pick<Installation, 'env' | 'cwd' | 'platform'>,
  accessedVariables: Record<string, string> = {},
): HostEnvironment {
  const userHome = (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
  const getVariable = (name: string): string | undefined => {
    if (env[name]) accessedVariables[name] = env[name];
    return env[name] || undefined;
  };
  const hasVariable = (name: string): boolean => {
    if (env[name]) accessedVariables[name] = 'set';
    return Boolean(env[name]);
  };
  return {
    platform,
    userHome,
    cwd,
    getVariable,
    hasVariable,
    configHome: getVariable('XDG_CONFIG_HOME') ?? join(userHome, '.config'),
  };
}

export const getRoamingDirectory = ({ getVariable, userHome }: HostEnvironment): string =>
  getVariable('APPDATA') ?? join(userHome, 'AppData', 'Roaming');

export const findExecutable = ({ env }: Installation, name: string): string | undefined =>
  which.sync(name, { path: env.PATH, nothrow: true }) ?? undefined;

/** Also checks the agent's config directory, because an app started from the desktop lacks the shell's PATH. */
export const isAgentInstalled = (
  installation: Installation,
  { getConfigDirectory, executable }: AgentProfile,
): boolean =>
  existsSync(getConfigDirectory(createHostEnvironment(installation))) ||
  (executable !== undefined && findExecutable(installation, executable) !== undefined);
