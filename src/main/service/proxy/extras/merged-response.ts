import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { JsonObject } from '../../../../core/util/json.ts';
import { isRecord, toObject, tryParseJson } from '../../../../core/util/json.ts';
import type { AccumulatedResponse, StreamMerger, ToolInjectionFormat } from '../../../../core/wire/types.ts';
import { createClientSink, type ResponseSink } from '../forward.ts';
import { createSseParser, isJsonResponse, type ResponseEventParser } from '../usage-sink.ts';

/** Merges several upstream responses into one, without the injected calls. Only terminal events are buffered. */
export class MergedResponseSink implements ResponseSink {
  /** The current upstream response. */
  response: AccumulatedResponse = { items: [] };
  readonly #client: ServerResponse;
  readonly #injection: ToolInjectionFormat;
  readonly #merger: StreamMerger;
  #sendHead = (): void => {};
  /** Absent for a non-streaming response, which is buffered in `#chunks`. */
  #eventParser?: ResponseEventParser;
  #chunks: Buffer[] = [];
  #terminalEvents: string[] = [];

  constructor(client: ServerResponse, injection: ToolInjectionFormat) {
    this.#client = client;
    this.#injection = injection;
    this.#merger = injection.createStreamMerger();
  }

  onStart(status: number, { 'content-length': _, ...headers }: IncomingHttpHeaders, statusText?: string): void {
    this.#sendHead = () => createClientSink(this.#client).onStart(status, headers, statusText);
    if (status !== 200 || isJsonResponse(headers) || headers['content-encoding']) return;
    if (!this.#client.headersSent) this.#sendHead();
    this.#eventParser = createSseParser(
      (data) => this.#handleEvent(data),
      (comment) => this.#client.write(`: ${comment}\n\n`),
    );
  }

  onChunk(chunk: Buffer): void {
    if (this.#eventParser) this.#eventParser.write(chunk);
    else this.#chunks.push(chunk);
  }

  onEnd(): void {
    if (!this.#eventParser)
      this.#injection.accumulateResponse(toObject(tryParseJson(this.#bufferedBody.toString())), this.response);
  }

  startNextResponse(): void {
    this.#merger.startNextResponse();
    this.response = { items: [] };
    this.#eventParser = undefined;
    this.#chunks = [];
    this.#terminalEvents = [];
  }

  /** Ends the client's response. Pass `modelItems`, the output of all rounds, if the last response differs from it. */
  end(modelItems?: JsonObject[]): void {
    const finalizeJson = (json: string): string => {
      const event = tryParseJson(json);
      return modelItems && isRecord(event) ? JSON.stringify(this.#injection.finalizeEvent(event, modelItems)) : json;
    };
    if (this.#eventParser)
      this.#client.end(this.#terminalEvents.map((data) => formatServerSentEvent(finalizeJson(data))).join(''));
    else if (this.#client.headersSent) this.#client.end(formatErrorEvent(this.#bufferedBody.toString()));
    else {
      this.#sendHead();
      this.#client.end(modelItems ? finalizeJson(this.#bufferedBody.toString()) : this.#bufferedBody);
    }
  }

  get #bufferedBody(): Buffer {
    return Buffer.concat(this.#chunks);
  }

  #handleEvent(data: string): void {
    const event = toObject(tryParseJson(data));
    this.#injection.accumulateResponse(event, this.response);
    for (const clientEvent of this.#merger.mapEvent(event)) {
      const json = clientEvent === event ? data : JSON.stringify(clientEvent);
      if (this.#terminalEvents.length > 0 || this.#injection.isTerminalEvent(clientEvent))
        this.#terminalEvents.push(json);
      else this.#client.write(formatServerSentEvent(json, clientEvent.type));
    }
  }
}

const formatServerSentEvent = (data: string, type = toObject(tryParseJson(data)).type): string =>
  `${type ? `event: ${type}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;

/** Reports the failure of a later round, after the client has already received status 200. */
function formatErrorEvent(body: string): string {
  const { error = { message: body } } = toObject(tryParseJson(body));
  return formatServerSentEvent(JSON.stringify({ type: 'error', error }));
}
