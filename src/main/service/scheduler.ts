import type { Readable } from 'node:stream';

/** How long work runs before it yields to the event loop. */
const TIME_SLICE_MS = 4;
/** Queued work is delayed by 1 ms per this many bytes, so small requests go first and none starves. */
const QUEUE_DELAY_BYTES_PER_MS = 2000;

const queue: { dueTime: number; resume(): void }[] = [];
let sliceStartTime: number | undefined;

/**
 * Await this before each step of work on the main thread, so that a burst of requests cannot stall running streams.
 * New work passes its `byteCount`. Work in progress omits it and has priority, which limits the parsed bodies in memory.
 */
export function yieldToEventLoop(byteCount?: number): Promise<void> | undefined {
  const now = performance.now();
  if (sliceStartTime === undefined) {
    sliceStartTime = now;
    // A slice that starts in the poll phase lasts until after the next poll, or two slices would run without I/O between them.
    setImmediate(() => (queue.length > 0 ? setImmediate(startNextSlice) : startNextSlice()));
  }
  if (now - sliceStartTime < TIME_SLICE_MS && (byteCount === undefined || queue.length === 0)) return undefined;
  const dueTime = byteCount === undefined ? 0 : now + byteCount / QUEUE_DELAY_BYTES_PER_MS;
  return new Promise((resume) => {
    queue.splice(queue.findLastIndex((other) => other.dueTime <= dueTime) + 1, 0, { dueTime, resume });
  });
}

function startNextSlice(): void {
  const next = queue.shift();
  sliceStartTime = next && performance.now();
  if (next) setImmediate(startNextSlice);
  next?.resume();
}

/** If the time slice is used up, pauses `stream` until the event loop has run. */
export function pauseUntilYield(stream: Readable): void {
  const yieldPromise = yieldToEventLoop();
  if (!yieldPromise) return;
  stream.pause();
  void yieldPromise.then(() => stream.resume());
}
