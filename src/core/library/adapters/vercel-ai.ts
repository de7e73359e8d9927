import { jsonSchema, type LanguageModelMiddleware, type Tool, wrapLanguageModel } from 'ai';
import { toObject } from '../../util/json.ts';
import { parseToolDeclarations } from '../../wire/content.ts';
import { createRetrieveTool } from '../retrieve-tool.ts';
import type { StoreOption } from '../types.ts';
import { type AdapterOptions, compressRequestMessages } from './compress-request.ts';

export type { AdapterOptions };

type Model = Parameters<typeof wrapLanguageModel>[0]['model'];

/** Compresses the tool results in each step's prompt. Text is omitted only if the call includes `headroomTools`. */
export function headroomMiddleware(options: AdapterOptions = {}): LanguageModelMiddleware {
  return {
    specificationVersion: 'v3',
    async transformParams({ params, model }) {
      const serverClearsResults = Object.values(params.providerOptions ?? {})
        .map(toObject)
        .some(({ contextManagement, truncation }) => contextManagement || truncation === 'auto');
      const request = { model: model.modelId, tools: parseToolDeclarations(params.tools), serverClearsResults };
      return { ...params, prompt: await compressRequestMessages(request, params.prompt, options) };
    },
  };
}

/**
 * @example
 * generateText({ model: withHeadroom(model), tools: { ...tools, ...headroomTools() }, prompt });
 */
export const withHeadroom = (model: Model, options?: AdapterOptions): ReturnType<typeof wrapLanguageModel> =>
  wrapLanguageModel({ model, middleware: headroomMiddleware(options) });

/** Returns the retrieve tool keyed by its name, to spread into `tools`. */
export function headroomTools(options?: StoreOption): { headroom_retrieve: Tool<unknown, string> } {
  const { description, parameters, run } = createRetrieveTool(options);
  return { headroom_retrieve: { description, inputSchema: jsonSchema(parameters), execute: run } };
}
