import type { IncomingHttpHeaders } from 'node:http';
import type { Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { toObject, tryParseJson } from '../../../core/util/json.ts';
import type { ResponseSink } from './forward.ts';
import type { ModelRequest } from './model-request.ts';
import { createContentDecoder, MAX_BODY_BYTES } from './request-body.ts';

type EventHandler = (json: string) => void;

/** Splits a response body into the JSON text of each event. */
export interface ResponseEventParser {
  write(chunk: Uint8Array): void;
  end?(): void;
}

export const isJsonResponse = (headers: IncomingHttpHeaders): boolean =>
  headers['content-type']?.includes('json') ?? false;

export function createResponseEventParser(headers: IncomingHttpHeaders, onEvent: EventHandler): ResponseEventParser {
  if (isJsonResponse(headers)) return createJsonBodyParser(onEvent);
  // SSE is the default, because ChatGPT's streams have no content type.
  return headers['content-type']?.includes('amazon.eventstream')
    ? createAmazonEventStreamParser(onEvent)
    : createSseParser(onEvent);
}

function createJsonBodyParser(onEvent: EventHandler): ResponseEventParser {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  return {
    write(chunk) {
      byteCount += chunk.length;
      if (byteCount <= MAX_BODY_BYTES) chunks.push(chunk);
    },
    end: () => onEvent(Buffer.concat(chunks).toString()),
  };
}

export function createSseParser(onEvent: EventHandler, onComment?: (comment: string) => void): ResponseEventParser {
  const decoder = new StringDecoder();
  const parser = createParser({ onEvent: ({ data }) => onEvent(data), onComment });
  return { write: (chunk) => parser.feed(decoder.write(chunk)) };
}

/** A message starts with its total length, its headers' length and their checksum, and ends with another checksum. */
const PRELUDE_BYTES = 12;
const CHECKSUM_BYTES = 4;

/** https://smithy.io/2.0/aws/amazon-eventstream.html */
function createAmazonEventStreamParser(onEvent: EventHandler): ResponseEventParser {
  let pending = Buffer.alloc(0);
  let isMalformed = false;
  return {
    write(chunk) {
      if (!isMalformed) pending = Buffer.concat([pending, chunk]);
      while (!isMalformed && pending.length >= PRELUDE_BYTES) {
        const length = pending.readUInt32BE(0);
        isMalformed = length < PRELUDE_BYTES + CHECKSUM_BYTES || length > MAX_BODY_BYTES;
        if (isMalformed || pending.length < length) return;
        const payload = pending.toString('utf8', PRELUDE_BYTES + pending.readUInt32BE(4), length - CHECKSUM_BYTES);
        pending = pending.subarray(length);
        // InvokeModel wraps the model's own event in base64.
        const { bytes } = toObject(tryParseJson(payload));
        onEvent(typeof bytes === 'string' ? Buffer.from(bytes, 'base64').toString() : payload);
      }
    },
  };
}

/** Parses a copy of the response and passes its events to a `ModelRequest`. It never delays or changes the response. */
export class UsageSink implements ResponseSink {
  readonly #modelRequest: ModelRequest;
  readonly #shouldParseBody: boolean;
  #decoder?: Transform;
  #parsing?: Promise<void>;

  constructor(modelRequest: ModelRequest, shouldParseBody: boolean) {
    this.#modelRequest = modelRequest;
    this.#shouldParseBody = shouldParseBody;
  }

  onStart(status: number, headers: IncomingHttpHeaders): void {
    this.#modelRequest.handleResponseStart(status, headers);
    this.#decoder = this.#shouldParseBody ? createContentDecoder(headers['content-encoding']) : undefined;
    if (!this.#decoder) return;
    const parser = createResponseEventParser(headers, (json) => this.#modelRequest.handleEventJson(json));
    this.#parsing = finished(this.#decoder.on('data', parser.write)).then(parser.end, () => {});
  }

  onChunk(chunk: Buffer): void {
    this.#decoder?.write(chunk);
  }

  onEnd(): void {
    if (!this.#decoder?.writableEnded) this.#decoder?.end();
  }

  /** Resolves when all received bytes are parsed, even if the response was truncated. */
  async finish(): Promise<void> {
    this.onEnd();
    await this.#parsing;
  }
}
