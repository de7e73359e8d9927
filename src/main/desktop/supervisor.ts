import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { getErrorMessage, HeadroomError } from '../../core/errors.ts';
import type { LiveEvent } from '../../core/ledger/report-types.ts';
import { callService, findServiceUrl, findUnresponsiveService } from '../client/index.ts';
import { type DataPaths, readOrCreateToken } from '../platform/data-paths.ts';
import type { RunningServiceState, ServiceState } from './types.ts';

const STABLE_UPTIME_MS = 60_000;
const PROBE_INTERVAL_MS = 2000;

/** No delay after a single crash, then exponential backoff up to 30 seconds. */
const computeRetryDelayMs = (failureCount: number): number =>
  failureCount < 2 ? 0 : Math.min(250 * 2 ** failureCount, 30_000);

interface SupervisorDependencies {
  paths: DataPaths;
  /** Returns the URL of a ready service, and starts one if necessary. */
  connect(): Promise<string>;
  onChange(state: ServiceState): void;
}

/** Restarts the service when it exits, and tracks its current state. */
export class ServiceSupervisor {
  state: ServiceState = { phase: 'starting' };
  readonly #dependencies: SupervisorDependencies;
  #abortController = new AbortController();
  #supervisionLoop = Promise.resolve();

  constructor(dependencies: SupervisorDependencies) {
    this.#dependencies = dependencies;
  }

  /** Starts supervising. Also interrupts a pending retry delay. */
  start(): void {
    const stopped = this.stop();
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    this.#supervisionLoop = stopped.then(() => this.#supervise(signal));
  }

  /** Stops supervising, and resolves after any start in progress. The service keeps running. */
  stop(): Promise<void> {
    this.#abortController.abort();
    return this.#supervisionLoop;
  }

  async #supervise(signal: AbortSignal): Promise<void> {
    const { paths, connect, onChange } = this.#dependencies;
    const publishState = (state: ServiceState): void => {
      if (signal.aborted) return;
      this.state = state;
      onChange(state);
    };
    for (let failureCount = 0; !signal.aborted;) {
      const startedAt = Date.now();
      let reason = 'The service keeps stopping.';
      try {
        if (!(await findServiceUrl(paths)) && failureCount < 2 && this.state.phase !== 'down')
          publishState({ phase: 'starting' });
        signal.throwIfAborted();
        const url = await connect();
        const connection = new AbortController();
        const connectionSignal = AbortSignal.any([signal, connection.signal]);
        await Promise.race([
          streamServiceState(paths, url, connectionSignal, publishState),
          rejectWhenUnresponsive(paths, connectionSignal),
        ]).finally(() => connection.abort());
      } catch (error) {
        if (error instanceof HeadroomError) {
          reason = getErrorMessage(error);
          if (this.state.phase === 'running') publishState({ phase: 'down', reason });
        }
      }
      failureCount = Date.now() - startedAt > STABLE_UPTIME_MS ? 1 : failureCount + 1;
      if (failureCount > 1) publishState({ phase: 'down', reason });
      await sleep(computeRetryDelayMs(failureCount), undefined, { signal }).catch(() => {});
    }
  }
}

/** A stopped or stuck process keeps its connections open, so the event stream does not reveal it. */
async function rejectWhenUnresponsive(paths: DataPaths, signal: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(PROBE_INTERVAL_MS, undefined, { signal });
    const problem = await findUnresponsiveService(paths);
    if (problem) throw new HeadroomError('service', problem);
  }
}

/** Calls `publishState` after each server-sent event, until the stream closes. */
async function streamServiceState(
  paths: DataPaths,
  url: string,
  signal: AbortSignal,
  publishState: (state: ServiceState) => void,
): Promise<void> {
  const events = await fetch(`${url}/control/events`, {
    headers: { authorization: `Bearer ${readOrCreateToken(paths)}` },
    signal,
  });
  if (!events.ok || !events.body) {
    throw new HeadroomError('service', `GET /control/events returned status ${events.status}.`);
  }

  let configuration: Pick<RunningServiceState, 'agents' | 'settings' | 'telemetry'> | undefined;
  const eventTypes = new Set<LiveEvent['type']>();
  const parser = createParser({ onEvent: ({ data }) => eventTypes.add((JSON.parse(data) as LiveEvent).type) });
  // Heartbeats also trigger a refresh, because countdowns and newly installed agents emit no event.
  for await (const text of events.body.pipeThrough(new TextDecoderStream())) {
    eventTypes.clear();
    parser.feed(text);
    // The agents report reads every agent's config files, so a request refreshes it only while a state is unsettled.
    const isUnsettled = configuration?.agents.some(({ diagnosis }) => ['waiting', 'failing'].includes(diagnosis.state));
    if (!configuration || isUnsettled || eventTypes.size !== 1 || !eventTypes.has('ledger')) {
      const [{ agents }, { settings }, telemetry] = await Promise.all([
        callService(paths, url, 'GET /control/agents'),
        callService(paths, url, 'GET /control/settings'),
        callService(paths, url, 'GET /control/telemetry'),
      ]);
      configuration = { agents, settings, telemetry };
    }
    publishState({
      phase: 'running',
      url,
      status: await callService(paths, url, 'GET /control/status'),
      ...configuration,
    });
  }
}
