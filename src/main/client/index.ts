import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { HeadroomError } from '../../core/errors.ts';
import { waitUntil } from '../../core/util/async.ts';
import { toObject, toStringOrEmpty, tryParseJson } from '../../core/util/json.ts';
import { buildRouteRequest } from '../../core/util/route.ts';
import type { ApiInputArguments, ApiOutput, ApiRoute } from '../api/routes.ts';
import { type CliProgram, CURRENT_CLI_PROGRAM, SERVICE_NODE_FLAGS } from '../platform/build-info.ts';
import { createDataDirectory, type DataPaths, readOrCreateToken } from '../platform/data-paths.ts';
import { readFileIfExists } from '../platform/files.ts';
import { OUTPUT_LOG_LIMITS, rotateLogIfFull } from '../platform/log-rotation.ts';
import { isProcessAlive } from '../platform/processes.ts';

const HEALTH_TIMEOUT_MS = 3000;
/** Longer, so that a service on a busy machine is not reported as unresponsive. */
const UNRESPONSIVE_TIMEOUT_MS = 6000;
const START_TIMEOUT_MS = 15_000;

/** Returns the URL of this data directory's service, or `undefined` if it is not running. */
export const findServiceUrl = async (paths: DataPaths): Promise<string | undefined> =>
  (await probeService(paths, HEALTH_TIMEOUT_MS)).url;

/** Returns an error message if the service's process exists but does not respond, as when it is stopped or stuck. */
export async function findUnresponsiveService(paths: DataPaths): Promise<string | undefined> {
  const { unresponsivePid } = await probeService(paths, UNRESPONSIVE_TIMEOUT_MS);
  return unresponsivePid ? `The service (process ${unresponsivePid}) is not responding.` : undefined;
}

async function probeService(paths: DataPaths, timeoutMs: number): Promise<{ url?: string; unresponsivePid?: number }> {
  const { url, pid } = toObject(tryParseJson(readFileIfExists(paths.discoveryFile) ?? ''));
  if (typeof url !== 'string' || typeof pid !== 'number') return {};
  const signal = AbortSignal.timeout(timeoutMs);
  const health = await fetch(`${url}/health`, { signal })
    .then((response) => response.json())
    .catch(() => undefined);
  // After a crash, another program may have taken the port.
  if (toObject(health).pid === pid) return { url };
  return signal.aborted && isProcessAlive(pid) ? { unresponsivePid: pid } : {};
}

/** Returns the service's URL, and first starts a detached service if none is running. */
export async function ensureServiceRunning(
  paths: DataPaths,
  flags: readonly string[] = [],
  program = CURRENT_CLI_PROGRAM,
): Promise<string> {
  const runningUrl = await findServiceUrl(paths);
  if (runningUrl) {
    // Cancel the pending shutdown and the pause that quitting the app leaves.
    await callService(paths, runningUrl, 'DELETE /control/retirement').catch(() => {});
    return runningUrl;
  }
  createDataDirectory(paths);
  rotateLogIfFull(paths.log, OUTPUT_LOG_LIMITS);
  const logOffset = readFileIfExists(paths.log)?.length;
  const child = spawnService(paths, flags, program);
  await waitUntil(async () => child.exitCode !== null || (await findServiceUrl(paths)), START_TIMEOUT_MS);
  // Checked even if the child exited: a concurrently started service may have taken the port.
  const url = await findServiceUrl(paths);
  if (url) return url;
  const lastLine = readFileIfExists(paths.log)?.slice(logOffset).trim().split('\n').at(-1) ?? '';
  throw new HeadroomError('service', `The service did not start. ${lastLine.replace(/^headroom: /, '')}`.trim());
}

function spawnService(paths: DataPaths, flags: readonly string[], { node, cli }: CliProgram): ChildProcess {
  // Append, so that the output of a crash survives the restart.
  const logDescriptor = openSync(paths.log, 'a', 0o600);
  const child = spawn(node, [...SERVICE_NODE_FLAGS, cli, 'proxy', ...flags], {
    cwd: paths.directory,
    // HEADROOM_STORE or HEADROOM_HOST would start a team gateway.
    env: {
      ...process.env,
      HEADROOM_STORE: '',
      HEADROOM_HOST: '',
      HEADROOM_HOME: paths.directory,
      ELECTRON_RUN_AS_NODE: '1',
    },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', logDescriptor, logDescriptor],
  });
  child.unref();
  closeSync(logDescriptor);
  return child;
}

/** Calls `route` of the service at `url` with this data directory's token. Throws on an error status. */
export async function callService<Route extends ApiRoute>(
  paths: DataPaths,
  url: string,
  route: Route,
  ...[input]: ApiInputArguments<Route>
): Promise<ApiOutput<Route>> {
  const { path, ...options } = buildRouteRequest(route, input, readOrCreateToken(paths));
  const response = await fetch(url + path, options);
  const value = tryParseJson(await response.text());
  if (response.ok) return value as ApiOutput<Route>;
  throw new HeadroomError(
    'service',
    toStringOrEmpty(toObject(toObject(value).error).message) || `The service responded with status ${response.status}.`,
  );
}

/** Builds an authenticated dashboard URL. The token is in the fragment, which a browser never sends. */
export const buildDashboardUrl = (paths: DataPaths, serviceUrl: string): string =>
  `${serviceUrl}/dashboard#token=${readOrCreateToken(paths)}`;
