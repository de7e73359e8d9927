import type { IncomingMessage } from 'node:http';
import { finished, PassThrough, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip, createZstdDecompress } from 'node:zlib';
import { HeadroomError } from '../../../core/errors.ts';
import { pauseUntilYield, yieldToEventLoop } from '../scheduler.ts';

/** Twice the largest text request that any provider accepts. Applies both before and after decoding. */
export const MAX_BODY_BYTES = 100 * 2 ** 20;

/** Beyond this size, reading and concatenating a body yield to the event loop. */
const YIELD_THRESHOLD_BYTES = 2 ** 19;

/** Smaller bodies need no permit. */
const MIN_LARGE_BODY_BYTES = 2 * 2 ** 20;
const MAX_CONCURRENT_LARGE_BODIES = 2;
/** A permit is released after this time, so that a slow upload or compression does not block the queue. */
const PERMIT_TIMEOUT_MS = { read: 100, process: 2000 };

function createTooLargeError(contentLength?: number): HeadroomError {
  const subject = contentLength ? `The request body (${contentLength} bytes)` : 'The request body';
  return new HeadroomError('too_large', `${subject} exceeds Headroom's limit of ${MAX_BODY_BYTES / 2 ** 20} MB.`);
}

/** Returns the Content-Length, or 0 if there is none. Throws if it exceeds `MAX_BODY_BYTES`. */
export function getContentLength({ headers }: IncomingMessage): number {
  const byteCount = Number(headers['content-length'] ?? 0);
  if (byteCount > MAX_BODY_BYTES) throw createTooLargeError(byteCount);
  return byteCount;
}

/** Rejects as soon as `MAX_BODY_BYTES` is exceeded, but drains `stream` so that the client can read the error. */
export function readBody(stream: Readable): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let byteCount = 0;
    stream.on('data', (chunk: Buffer) => {
      byteCount += chunk.length;
      if (byteCount > YIELD_THRESHOLD_BYTES) pauseUntilYield(stream);
      if (byteCount <= MAX_BODY_BYTES) return chunks.push(chunk);
      chunks = [];
      reject(createTooLargeError());
    });
    // `finished` also reports a client that disconnected before reading began.
    finished(stream, { writable: false }, (error) =>
      error || byteCount > MAX_BODY_BYTES ? reject(error) : resolve(concatChunks(chunks.splice(0), byteCount)),
    );
  });
}

async function concatChunks(chunks: readonly Buffer[], byteCount: number): Promise<Buffer> {
  const body = Buffer.allocUnsafe(byteCount);
  let offset = 0;
  for (const chunk of chunks) {
    if (offset > YIELD_THRESHOLD_BYTES) await yieldToEventLoop();
    offset += chunk.copy(body, offset);
  }
  return body;
}

/** Decodes `body` from its Content-Encoding. Returns `undefined` if `encoding` is unknown or the data is corrupt. */
export async function decodeBody(body: Buffer, encoding: string | undefined): Promise<Buffer | undefined> {
  if (!encoding) return body;
  const decoder = createContentDecoder(encoding);
  try {
    return decoder && (await readBody(decoder.end(body)));
  } catch (error) {
    if (error instanceof HeadroomError) throw error;
    return undefined;
  } finally {
    decoder?.destroy();
  }
}

/** Returns a stream that decodes the Content-Encoding `encoding`, or `undefined` if it is unknown. */
export function createContentDecoder(encoding: string | string[] = 'identity'): Transform | undefined {
  switch (String(encoding).trim().toLowerCase()) {
    case 'identity':
      return new PassThrough();
    case 'gzip':
    case 'deflate':
      return createUnzip();
    case 'br':
      return createBrotliDecompress();
    case 'zstd':
      return createZstdDecompress({ rejectGarbageAfterEnd: true });
    default:
      return undefined;
  }
}

const permitWaiters: (() => void)[] = [];
let freePermitCount = MAX_CONCURRENT_LARGE_BODIES;

/**
 * Calls `read` and then `processBody`, limiting the concurrency of large bodies, since each needs several times its size
 * in memory. A body that waits for a permit stays unread in its socket.
 */
export async function withBodyPermit<Body, Value>(
  byteCount: number,
  read: () => Promise<Body> | Body,
  processBody: (body: Body) => Promise<Value>,
): Promise<Value> {
  if (byteCount < MIN_LARGE_BODY_BYTES) return processBody(await read());
  const releasePermit = await acquirePermit();
  let timer = setTimeout(releasePermit, PERMIT_TIMEOUT_MS.read);
  try {
    const body = await read();
    clearTimeout(timer);
    timer = setTimeout(releasePermit, PERMIT_TIMEOUT_MS.process);
    return await processBody(body);
  } finally {
    clearTimeout(timer);
    releasePermit();
  }
}

/** Returns an idempotent function that releases the permit. */
async function acquirePermit(): Promise<() => void> {
  if (freePermitCount > 0) freePermitCount--;
  else await new Promise<void>((resolve) => permitWaiters.push(resolve));
  let isAcquired = true;
  return () => {
    if (!isAcquired) return;
    isAcquired = false;
    if (permitWaiters.length > 0) permitWaiters.shift()?.();
    else freePermitCount++;
  };
}
