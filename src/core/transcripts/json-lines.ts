import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createZstdDecompress } from 'node:zlib';
import type { JsonObject } from '../util/json.ts';
import { isRecord, tryParseJson } from '../util/json.ts';
import type { ScanProgress } from './types.ts';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 2 ** 18;

/** Yields the objects of a JSON Lines file. A `.json` file is one row. */
export async function* readJsonRows(path: string, progress?: ScanProgress): AsyncIterable<JsonObject> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  // Codex compresses its older rollouts. An error in either stream surfaces in the loop.
  const content = path.endsWith('.zst') ? pipeline(file, createZstdDecompress(), () => {}) : file;
  let reportedBytes = 0;
  for await (const line of path.endsWith('.json') ? [await text(file)] : readLines(content)) {
    const byteCount = content === file ? Buffer.byteLength(line) + 1 : file.bytesRead - reportedBytes;
    reportedBytes += byteCount;
    progress?.advance(byteCount);
    const json = line.trim();
    const row = tryParseJson(json);
    if (isRecord(row)) yield row;
    else if (json && progress) progress.skipped.brokenRows++;
  }
}

/** Splits only at LF. `readline` also splits at U+2028, which JSON strings may contain. */
async function* readLines(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
  let pendingChunks: Buffer[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...pendingChunks, chunk.subarray(start, end)]).toString();
      pendingChunks = [];
      start = end + 1;
    }
    pendingChunks.push(chunk.subarray(start));
  }
  yield Buffer.concat(pendingChunks).toString();
}

/** Returns `timestamp` in epoch milliseconds, or 0 if it is invalid. */
export const parseRowTimestamp = (timestamp: unknown): number => new Date(timestamp as string).getTime() || 0;
