import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { getErrorCode } from '../../core/errors.ts';
import { writeFileAtomically } from './files.ts';

/** The data directory and the paths in it. */
export interface DataPaths {
  directory: string;
  settings: string;
  store: string;
  /** The index for searching originals. It can be rebuilt from the store. */
  searchIndex: string;
  ledger: string;
  /** The requests that the ledger has not yet recorded. */
  ledgerQueue: string;
  models: string;
  /** A directory with one file per project. */
  memory: string;
  token: string;
  /** Contains the URL and PID of the running service. */
  discoveryFile: string;
  /** The stdout and stderr of a detached service. */
  log: string;
  jsonLog: string;
  telemetryLog: string;
  /** A directory with one file per agent whose settings Headroom has edited. */
  journals: string;
  /** A directory with one subdirectory per registered agent process. */
  running: string;
  /** The desktop app's Chromium profile and extracted AppImage. The prefixed names avoid collisions with other programs. */
  chromium: string;
  appImage: string;
  /** Claude Code's plugin. It finds the service through its parent directory. */
  plugin: string;
  /** The plugin with which Claude Code defers unused tools. */
  deferralPlugin: string;
  /** The recommendations that the user has applied, with their forecasts. */
  appliedLevers: string;
  /** The member database of a team gateway. */
  members: string;
  /** On a team gateway: the URL of the database that replaces the `store`, `ledger` and `members` files. */
  postgres?: string;
  /** On a team gateway: the tenant that owns this directory. */
  tenant?: string;
}

export function resolveDataPaths(env: NodeJS.ProcessEnv = process.env): DataPaths {
  // Python Headroom keeps its own files in the workspace, so use a subdirectory.
  const workspaceDirectory = env.HEADROOM_WORKSPACE_DIR && join(env.HEADROOM_WORKSPACE_DIR, 'headroom-ts');
  const directory = resolve(env.HEADROOM_HOME || workspaceDirectory || envPaths('headroom-ts', { suffix: '' }).data);
  return {
    directory,
    settings: join(directory, 'settings.json'),
    store: join(directory, 'store.db'),
    searchIndex: join(directory, 'search.db'),
    ledger: join(directory, 'ledger.db'),
    ledgerQueue: join(directory, 'ledger-queue.db'),
    models: join(directory, 'models'),
    memory: join(directory, 'memory'),
    token: join(directory, 'token'),
    discoveryFile: join(directory, 'service.json'),
    log: join(directory, 'service.log'),
    jsonLog: join(directory, 'log.jsonl'),
    telemetryLog: join(directory, 'telemetry-log.json'),
    journals: join(directory, 'journals'),
    running: join(directory, 'running'),
    chromium: join(directory, 'headroom-ts.chromium'),
    appImage: join(directory, 'headroom-ts.appimage'),
    plugin: join(directory, 'headroom-ts.plugin'),
    deferralPlugin: join(directory, 'headroom-ts.deferral'),
    appliedLevers: join(directory, 'applied-levers.json'),
    members: join(directory, 'roster.db'),
  };
}

export function createDataDirectory(paths: DataPaths): void {
  mkdirSync(paths.directory, { recursive: true, mode: 0o700 });
}

/** Returns the secret that proves read access to the data directory, and creates it on first use. */
export function readOrCreateToken(paths: DataPaths): string {
  const newToken = `headroom_${randomBytes(24).toString('base64url')}`;
  try {
    createDataDirectory(paths);
    writeFileSync(paths.token, newToken, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (getErrorCode(error) !== 'EEXIST') throw error;
  }
  const storedToken = readFileSync(paths.token, 'utf8').trim();
  // On a full disk, the file can be created but left empty.
  if (!storedToken) writeFileAtomically(paths.token, newToken);
  return storedToken || newToken;
}

/** For commands started by agents or login managers, which forward no variables. Without `directory`, uses `process.env`. */
export const resolveDataPathsFromDirectory = (directory: string | undefined): DataPaths =>
  resolveDataPaths(directory ? { HEADROOM_HOME: directory } : process.env);
