import * as z from 'zod';
import { executeRetrieveCall, RETRIEVE_TOOL_DESCRIPTION, retrieveToolInputSchema } from '../retrieve/tool.ts';
import { RETRIEVE_TOOL_NAME } from '../tool-call/tool-patterns.ts';
import type { JsonObject } from '../util/json.ts';
import { resolveStore } from './default-store.ts';
import type { StoreOption } from './types.ts';

export interface RunnableTool {
  /** Executes a call whose `input` is an object or JSON text. Invalid input resolves to an error message for the model. */
  run(input: unknown): Promise<string>;
}

export interface RetrieveTool extends RunnableTool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: { type: 'object'; properties: Record<string, JsonObject>; required: string[] };
}

/** Creates the SDK-independent retrieve tool. Each adapter converts it to its SDK's tool format. */
export function createRetrieveTool(options: StoreOption = {}): RetrieveTool {
  const { properties, required = [] } = z.toJSONSchema(retrieveToolInputSchema);
  return {
    name: RETRIEVE_TOOL_NAME,
    description: RETRIEVE_TOOL_DESCRIPTION,
    parameters: { type: 'object', properties: properties as Record<string, JsonObject>, required },
    run: async (input) => (await executeRetrieveCall(resolveStore(options), input)).content,
  };
}
