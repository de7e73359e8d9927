import { Agent, type Dispatcher, EnvHttpProxyAgent, RetryAgent, request } from 'undici';
import { DISPATCHER_OPTIONS } from '../../core/dispatcher-options.ts';
import { getErrorMessage, HeadroomError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty, tryParseJson } from '../../core/util/json.ts';
import { chatWireFormat } from '../../core/wire/chat/index.ts';
import { extractContentText } from '../../core/wire/content.ts';
import type { TokenUsage } from '../../core/wire/types.ts';
import { isLoopbackHost } from '../settings/own-address.ts';
import type { FunctionTool, ModelAnswer } from './types.ts';

const RETRY_OPTIONS = {
  maxRetries: 3,
  methods: ['POST' as const],
  statusCodes: [429, 500, 502, 503, 529],
  errorCodes: [],
};

export interface Completion extends ModelAnswer {
  /** The assistant message, to append to the conversation. */
  message: JsonObject;
  usage?: TokenUsage;
}

/** A client for one model at a Chat Completions endpoint. */
export class ChatModelClient {
  readonly name: string;
  readonly #url: URL;
  readonly #apiKey?: string;
  readonly #dispatcher: Dispatcher;

  constructor(name: string, baseUrl: URL, apiKey?: string) {
    this.name = name;
    this.#apiKey = apiKey;
    this.#url = new URL(baseUrl);
    this.#url.pathname = `${baseUrl.pathname.replace(/\/(chat\/completions)?$/, '') || '/v1'}/chat/completions`;
    this.#dispatcher = new RetryAgent(
      isLoopbackHost(baseUrl.host) ? new Agent(DISPATCHER_OPTIONS) : new EnvHttpProxyAgent(DISPATCHER_OPTIONS),
      RETRY_OPTIONS,
    );
  }

  async complete(messages: readonly JsonObject[], tools: readonly FunctionTool[]): Promise<Completion> {
    const declarations = tools.map((tool) => ({ type: 'function', function: tool }));
    const response = await this.#post({
      model: this.name,
      messages,
      tools: tools.length > 0 ? declarations : undefined,
    });
    const [choice] = toObjectArray(response.choices);
    if (!choice) throw this.#createError('returned no chat completion');
    const message = { role: 'assistant', ...toObject(choice.message) };
    const calls =
      chatWireFormat.parseRequest({ messages: [message] })?.entries.filter((entry) => entry.type === 'call') ?? [];
    return {
      message,
      calls,
      text: extractContentText(toObject(message).content),
      usage: chatWireFormat.parseUsage(response, undefined),
    };
  }

  close(): Promise<void> {
    return this.#dispatcher.close();
  }

  async #post(body: JsonObject): Promise<JsonObject> {
    const headers = {
      'content-type': 'application/json',
      ...(this.#apiKey && { authorization: `Bearer ${this.#apiKey}` }),
    };
    const [status, text] = await request(this.#url, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
      dispatcher: this.#dispatcher,
    })
      .then(async (response) => [response.statusCode, await response.body.text()] as const)
      .catch((error) => {
        throw this.#createError(
          error.statusCode
            ? `returned ${error.statusCode} after ${RETRY_OPTIONS.maxRetries} retries`
            : `did not respond: ${getErrorMessage(error)}`,
        );
      });
    const response = toObject(tryParseJson(text));
    if (status < 300) return response;
    const errorMessage = toStringOrEmpty(toObject(response.error).message ?? response.error) || text;
    const hint = status === 401 ? '. Pass the name of the API key variable with --key-env' : '';
    throw this.#createError(
      `returned ${status}: ${errorMessage.replaceAll(this.#apiKey || '\0', '…').slice(0, 300)}${hint}`,
    );
  }

  #createError(reason: string): HeadroomError {
    return new HeadroomError('service', `${this.#url.origin}${this.#url.pathname} ${reason}.`);
  }
}
