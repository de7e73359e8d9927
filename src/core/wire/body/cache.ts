import { isUtf8 } from 'node:buffer';
import { LRUCache } from 'lru-cache';
import type { YieldFunction } from '../../util/async.ts';
import { MINUTE_MS } from '../../util/time.ts';
import { createSingleFragmentBody, type ParsedBody } from './parsed-body.ts';
import { IncrementalBodyParser } from './parser.ts';

/** Sized for one user's concurrent conversations. */
const CACHE_OPTIONS = { max: 6, maxSize: 8 * 2 ** 20, ttl: 10 * MINUTE_MS, ttlAutopurge: true };
/** A body that repeats more than this ratio of a cached body is its conversation's next request, and replaces it. */
const MIN_SUCCESSOR_OVERLAP_RATIO = 0.75;
const BUFFER_GROWTH_FACTOR = 1.25;

/** Each request repeats the previous one and appends to it. Caching recent bodies limits parsing to the new part. */
export class RequestBodyCache {
  readonly #recentBodies = new LRUCache<ParsedBody, true>(CACHE_OPTIONS);
  readonly #yieldControl: YieldFunction;

  constructor(yieldControl: YieldFunction) {
    this.#yieldControl = yieldControl;
  }

  /** The result has empty `fields` if `json` is not a valid JSON object or exceeds the parser's member limit. */
  async parse(json: Buffer): Promise<ParsedBody> {
    if (!isUtf8(json)) return createSingleFragmentBody(json, {});
    const parser = new IncrementalBodyParser(json, [...this.#recentBodies.keys()], this.#yieldControl);
    try {
      const body = await parser.parse();
      this.#cacheBody(body, parser.reusedByteCounts);
      return body;
    } catch (error) {
      if (error instanceof SyntaxError) return createSingleFragmentBody(json, {});
      throw error;
    }
  }

  #cacheBody(body: ParsedBody, reusedByteCounts: ReadonlyMap<ParsedBody, number>): void {
    if (body.json.length > CACHE_OPTIONS.maxSize) return;
    let predecessor: ParsedBody | undefined;
    for (const [cachedBody, reusedByteCount] of reusedByteCounts) {
      if (reusedByteCount <= MIN_SUCCESSOR_OVERLAP_RATIO * cachedBody.json.length) continue;
      this.#recentBodies.delete(cachedBody);
      predecessor = cachedBody;
    }
    // Updated in place, so that a parser that is still running never sees the new bytes with the old fragments.
    const entry = Object.assign(predecessor ?? {}, body, { json: copyBytes(body.json, predecessor?.json.buffer) });
    this.#recentBodies.set(entry, true, { size: body.json.length });
  }
}

/** Retaining each request's own buffer would promote it to the old generation, which only a full collection frees. */
function copyBytes(source: Buffer, reusableBuffer?: ArrayBufferLike): Buffer {
  const buffer =
    reusableBuffer && reusableBuffer.byteLength >= source.length
      ? reusableBuffer
      : Buffer.allocUnsafeSlow(Math.ceil(source.length * BUFFER_GROWTH_FACTOR)).buffer;
  const copy = Buffer.from(buffer, 0, source.length);
  source.copy(copy);
  return copy;
}
