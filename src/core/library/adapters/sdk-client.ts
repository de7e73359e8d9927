import { type JsonObject, toObject } from '../../util/json.ts';
import { ResponseChainCache } from '../../wire/chains.ts';
import { findWireFormat } from '../../wire/index.ts';
import type { AccumulatedResponse, WireFormat } from '../../wire/types.ts';
import { type AdapterOptions, compressRequestMessages } from './compress-request.ts';
import { type ApiPromise, type ResponseListener, tapResponse } from './response-tap.ts';

/** The common interface of the OpenAI and Anthropic clients, whose helpers all send requests through `post`. */
export interface SdkClient {
  withOptions(options: object): this;
  post(path: string, request?: unknown): unknown;
}

type PostFunction = (path: string, request?: unknown) => unknown;

/** Conversations stored by the provider. A request that continues one omits the earlier calls and the tools. */
const chainCache = new ResponseChainCache();

/**
 * Returns a proxy of `client` that compresses the tool results in each request. `client` is not modified.
 *
 * @example
 * const client = withHeadroom(new OpenAI());
 */
export function withHeadroom<Client extends SdkClient>(client: Client, options: AdapterOptions = {}): Client {
  const overrides: Record<PropertyKey, unknown> = {
    __proto__: null,
    constructor: client.constructor,
    post: (path: string, request: unknown) => postCompressedRequest(client.post.bind(client), path, request, options),
    withOptions: (changes: object) => withHeadroom(client.withOptions(changes), options),
  };
  // A copy would not work: the clients have private fields, and the Azure client cannot clone itself.
  const proxy = new Proxy(client, {
    get(_client, key) {
      const value = overrides[key] ?? Reflect.get(client, key);
      return typeof value === 'function' && !(key in overrides) ? value.bind(client) : value;
    },
  });
  for (const [name, resource] of Object.entries(client)) {
    if (toObject(resource)._client) overrides[name] = new resource.constructor(proxy);
  }
  return proxy;
}

/** Posts `request` with its tool results compressed. It returns synchronously, because `post` accepts a promise. */
function postCompressedRequest(post: PostFunction, path: string, request: unknown, options: AdapterOptions): unknown {
  const wire = findWireFormat(path.replace(/\?.*/, ''));
  if (!wire) return post(path, request);
  const { chaining } = wire;
  let listener: ResponseListener | undefined;
  // The OpenAI client passes a promise of the request, and the Anthropic client the request itself.
  const pendingRequest = Promise.resolve(request).then(async (resolvedRequest) => {
    const body = { ...toObject(toObject(resolvedRequest).body) };
    if (chaining?.isStoredByProvider(body)) {
      listener = { isStream: Boolean(body.stream), onEvent: createChainRecorder(body, wire) };
    }
    return { ...toObject(resolvedRequest), body: { ...body, ...(await compressRequestBody(body, wire, options)) } };
  });
  const apiPromise = post(path, pendingRequest);
  return chaining ? tapResponse(apiPromise as ApiPromise, () => listener) : apiPromise;
}

async function compressRequestBody(
  requestBody: JsonObject,
  wire: WireFormat,
  options: AdapterOptions,
): Promise<JsonObject> {
  const { listField } = wire;
  const { body, storedItemCount } = chainCache.expandRequest(requestBody, wire);
  const [conversation, messages] = [wire.parseRequest(body), body[listField]];
  if (!conversation || !Array.isArray(messages) || !Array.isArray(requestBody[listField])) return {};
  const requestOptions = storedItemCount === 0 ? options : createContinuationOptions(options);
  const compressed = await compressRequestMessages(conversation, messages, requestOptions);
  return { [listField]: compressed.slice(storedItemCount) };
}

/** Items stored by the provider cannot be modified, and may have been sent in a different compressed form. */
const createContinuationOptions = ({ hooks, ...options }: AdapterOptions): AdapterOptions => ({
  ...options,
  hooks: hooks && { postCompress: hooks.postCompress?.bind(hooks) },
  tokenBudget: undefined,
  referBack: false,
});

/** Creates a handler for a response body or its stream events that adds the completed response to `chainCache`. */
function createChainRecorder(body: JsonObject, wire: WireFormat): (event: unknown) => void {
  const response: AccumulatedResponse = { items: [] };
  return (event) => {
    wire.chaining?.accumulateResponse(toObject(event), response);
    if (response.isComplete) chainCache.recordResponse(body, JSON.stringify(body).length, wire, response);
  };
}
