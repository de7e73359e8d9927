import { rmSync } from 'node:fs';
import { HeadroomError } from '../../core/errors.ts';
import { waitUntil } from '../../core/util/async.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { isProcessAlive } from '../platform/processes.ts';
import { callService, findServiceUrl } from './index.ts';

const DRAIN_TIMEOUT_MS = 60_000;
const EXIT_TIMEOUT_MS = 3000;

/** Stops this data directory's service, with SIGKILL if `force` is set. Returns `false` if none was running. */
export async function stopService(paths: DataPaths, force = false): Promise<boolean> {
  const url = await findServiceUrl(paths);
  if (!url) return false;
  const { retiring: isShuttingDown, pid } = await callService(paths, url, 'POST /control/retirement', {
    after: 'requests',
  });
  if (force) {
    process.kill(pid, 'SIGKILL');
    rmSync(paths.discoveryFile, { force: true });
  } else if (!isShuttingDown) {
    throw new HeadroomError('service', 'The service runs in a terminal. Stop it there, or with `headroom stop --now`.');
  } else if (!(await waitUntil(async () => (await findServiceUrl(paths)) !== url, DRAIN_TIMEOUT_MS))) {
    throw new HeadroomError(
      'service',
      `Requests are still in flight after ${DRAIN_TIMEOUT_MS / 1000} s. The service stops when they end, or use \`headroom stop --now\` to abort them.`,
    );
  }
  // The process may still be writing files. The wait is bounded, because a container without a reaper keeps zombie PIDs.
  await waitUntil(() => !isProcessAlive(pid), EXIT_TIMEOUT_MS);
  return true;
}
