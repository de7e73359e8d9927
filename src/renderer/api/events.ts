import { fetchRoute } from './client.ts';
import { getConnectionState, setConnectionState } from './connection.ts';
import { queryClient } from './queries.ts';
import { isUnauthorized, openSession } from './session.ts';

const RECONNECT_INTERVAL_MS = 1000;
const REFRESH_INTERVAL_MS = 400;
const PROBE_INTERVAL_MS = 2000;
const PROBE_TIMEOUT_MS = 3000;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Set while the event stream is opening or open. */
let streamController: AbortController | undefined;

/** Keeps the service's event stream open while the tab is visible: a browser allows only six connections per host. */
export function subscribeToEvents(): void {
  void reconnect();
  void monitorResponsiveness();
  document.addEventListener('visibilitychange', () => (document.hidden ? streamController?.abort() : reconnect()));
  setInterval(() => document.hidden || streamController || reconnect(), RECONNECT_INTERVAL_MS);
}

/** Opens a new session and event stream. Resolves once the connection state shows the outcome. */
export async function reconnect(): Promise<void> {
  streamController?.abort();
  const controller = new AbortController();
  streamController = controller;
  function handleEnd(error?: unknown): void {
    if (streamController === controller) streamController = undefined;
    if (!controller.signal.aborted) setConnectionState(isUnauthorized(error) ? 'signed-out' : 'down');
  }
  try {
    await openSession();
    const events = (await fetchRoute('GET /control/events', undefined, controller.signal)).body?.getReader();
    setConnectionState('live');
    if (document.hidden) controller.abort();
    void readEvents(events).then(handleEnd, handleEnd);
  } catch (error) {
    handleEnd(error);
  }
}

async function readEvents(events: ReadableStreamDefaultReader | undefined): Promise<void> {
  // Any event can make any query stale, so its content is not parsed.
  while (events && !(await events.read()).done) refreshQueries();
}

/** A stopped or stuck service keeps the event stream open, so only a request that times out reveals it. */
async function monitorResponsiveness(): Promise<never> {
  const isConnected = (): boolean => ['connecting', 'live', 'unresponsive'].includes(getConnectionState());
  for (;;) {
    await sleep(PROBE_INTERVAL_MS);
    if (document.hidden || !isConnected()) continue;
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const response = await fetch('/health', { method: 'HEAD', signal }).catch(() => undefined);
    if (response && getConnectionState() === 'unresponsive') void reconnect();
    else if (!response && signal.aborted && isConnected()) setConnectionState('unresponsive');
  }
}

let isStale = false;
let isRefreshing = false;

/** Coalesces bursts of events. At most one refresh runs at a time, and one follows the last event. */
async function refreshQueries(): Promise<void> {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    await queryClient.invalidateQueries();
    await sleep(REFRESH_INTERVAL_MS);
  }
  isRefreshing = false;
}
