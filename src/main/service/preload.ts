import { flushCompileCache } from 'node:module';

const PRELOAD_DELAY_MS = 2000;

/**
 * Loading these blocks the thread for tens of milliseconds. At startup that would delay the first response, and on
 * first use it would add to the latency of a large request.
 */
const MODULE_LOADERS = [() => import('piscina'), () => import('./proxy/websocket/proxy.ts')];

export function schedulePreload(): void {
  for (const [index, loadModule] of MODULE_LOADERS.entries()) {
    // A load error is reported where the module is used.
    setTimeout(() => loadModule().catch(() => {}), PRELOAD_DELAY_MS + 100 * index).unref();
  }
  // Node writes the cache at exit, which a service that is killed at logout never reaches.
  setTimeout(flushCompileCache, 2 * PRELOAD_DELAY_MS).unref();
}
