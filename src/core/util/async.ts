import { setTimeout as sleep } from 'node:timers/promises';

/** Awaited between the steps of a long task to yield to the event loop. Returns `undefined` if no yield is due. */
export type YieldFunction = () => Promise<void> | undefined;

export const NO_YIELD: YieldFunction = () => undefined;

const POLL_INTERVAL_MS = 25;

/** Polls `condition` until it is truthy. Returns `false` if `timeoutMs` elapses first. */
export async function waitUntil(condition: () => unknown, timeoutMs = Infinity): Promise<boolean> {
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline; await sleep(POLL_INTERVAL_MS)) {
    if (await condition()) return true;
  }
  return false;
}

/** Returns a function that runs each task after all earlier ones have settled. */
export function createSerialQueue(): <Result>(task: () => Promise<Result>) => Promise<Result> {
  let queueTail: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = queueTail.then(task);
    queueTail = Promise.allSettled([result]).then(() => {});
    return result;
  };
}
