import type { CallableTool, FunctionDeclaration, GenerateContentParameters, GoogleGenAI } from '@google/genai';
import { HeadroomError } from '../../errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { toObject } from '../../util/json.ts';
import { geminiWireFormat } from '../../wire/gemini.ts';
import { createRetrieveTool, type RunnableTool } from '../retrieve-tool.ts';
import type { StoreOption } from '../types.ts';
import { type AdapterOptions, compressRequestMessages } from './compress-request.ts';

export type { AdapterOptions };

/** Every request passes through one of these, including those of the SDK's internal tool loop. */
const SEND_METHOD_NAMES = ['generateContentInternal', 'generateContentStreamInternal'];

/**
 * Returns a copy of `client` whose `models` and `chats` compress the tool results in each request.
 *
 * @example
 * const ai = withHeadroom(new GoogleGenAI({}));
 */
export function withHeadroom(client: GoogleGenAI, options: AdapterOptions = {}): GoogleGenAI {
  const { apiClient } = toObject(client);
  const models = createSameClassInstance(client.models, apiClient);
  for (const name of SEND_METHOD_NAMES) {
    const send = models[name];
    if (typeof send !== 'function') {
      throw new HeadroomError(
        'invalid_request',
        `Cannot wrap this version of @google/genai: models.${name} is not a function. Call compress instead.`,
      );
    }
    models[name] = async (request: GenerateContentParameters) =>
      send.call(models, await compressGeminiRequest(request, options));
  }
  return Object.assign(Object.create(client), {
    models,
    chats: createSameClassInstance(client.chats, models, apiClient),
  });
}

const createSameClassInstance = (module: object, ...constructorArguments: unknown[]): JsonObject =>
  Reflect.construct(module.constructor, constructorArguments);

async function compressGeminiRequest(request: GenerateContentParameters, options: AdapterOptions): Promise<unknown> {
  const { model, contents, config } = request;
  const conversation = geminiWireFormat.parseRequest({ model, contents, tools: config?.tools });
  // A string or an array of bare parts contains no tool results.
  if (!conversation || !Array.isArray(contents) || !contents.some((content) => toObject(content).parts)) return request;
  return { ...request, contents: await compressRequestMessages<unknown>(conversation, contents, options) };
}

/**
 * Creates the retrieve tool. The SDK executes it as a callable tool; in a manual tool loop, pass `declaration` and call
 * `run`.
 */
export function retrieveTool(
  options?: StoreOption,
): CallableTool & RunnableTool & { declaration: FunctionDeclaration } {
  const { name, description, parameters, run } = createRetrieveTool(options);
  const declaration = { name, description, parametersJsonSchema: parameters };
  return {
    declaration,
    run,
    tool: async () => ({ functionDeclarations: [declaration] }),
    callTool: (calls) =>
      Promise.all(
        calls
          .filter((call) => call.name === name)
          .map(async ({ id, args }) => ({ functionResponse: { id, name, response: { output: await run(args) } } })),
      ),
  };
}
