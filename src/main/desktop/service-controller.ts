import { HeadroomError } from '../../core/errors.ts';
import { waitUntil } from '../../core/util/async.ts';
import { hasPersistentWraps } from '../agents/journal.ts';
import type { ApiInputArguments, ApiOutput, ApiRoute } from '../api/routes.ts';
import { callService, ensureServiceRunning, findServiceUrl, findUnresponsiveService } from '../client/index.ts';
import { type CliProgram, VERSION } from '../platform/build-info.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { isProcessAlive } from '../platform/processes.ts';

/** Starts, calls and stops the service on behalf of the desktop app. */
export class ServiceController {
  readonly #paths: DataPaths;
  readonly #flags: string[];
  readonly #resolveProgram: () => Promise<CliProgram>;

  constructor(paths: DataPaths, flags: string[], resolveProgram: () => Promise<CliProgram>) {
    this.#paths = paths;
    this.#flags = flags;
    this.#resolveProgram = resolveProgram;
  }

  /** Attaches to the running service or starts one, and returns its URL. A service of another version is replaced. */
  async connect(): Promise<string> {
    const runningUrl = await findServiceUrl(this.#paths);
    if (runningUrl && (await callService(this.#paths, runningUrl, 'GET /control/about')).version !== VERSION)
      await this.stop();
    return this.#ensureRunning();
  }

  async call<Route extends ApiRoute>(route: Route, ...input: ApiInputArguments<Route>): Promise<ApiOutput<Route>> {
    const url = (await findServiceUrl(this.#paths)) ?? (await this.#ensureRunning());
    return callService(this.#paths, url, route, ...input);
  }

  /** Resolves when no request is in flight and the service has exited. A foreground service keeps running. */
  async stop(): Promise<void> {
    if (!(await findServiceUrl(this.#paths))) return;
    const { retiring, pid } = await this.call('POST /control/retirement', { after: 'requests' });
    const isIdle = async (): Promise<boolean> => (await this.call('GET /control/status')).inFlight === 0;
    await waitUntil(retiring ? () => !isProcessAlive(pid) : isIdle);
  }

  /** Suspends all persistent wraps, and schedules the service to exit after the last running agent. */
  async release(): Promise<void> {
    if (!hasPersistentWraps(this.#paths) && !(await findServiceUrl(this.#paths))) return;
    await this.call('POST /control/agents/lift');
    await this.call('POST /control/retirement', { after: 'agents' });
  }

  async #ensureRunning(): Promise<string> {
    // A second service could not take the port, or would share the data directory.
    const problem = await findUnresponsiveService(this.#paths);
    if (problem) throw new HeadroomError('service', problem);
    return ensureServiceRunning(this.#paths, this.#flags, await this.#resolveProgram());
  }
}
