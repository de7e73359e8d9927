import { createRetrieveTool, type RetrieveTool } from '../retrieve-tool.ts';
import type { StoreOption } from '../types.ts';

export type { AdapterOptions } from './compress-request.ts';
export { withHeadroom } from './sdk-client.ts';

export interface AnthropicRetrieveTool extends Omit<RetrieveTool, 'parameters'> {
  input_schema: RetrieveTool['parameters'];
  parse(input: unknown): unknown;
}

/** Creates the retrieve tool. `toolRunner` executes it automatically; in a manual tool loop, call `run`. */
export function retrieveTool(options?: StoreOption): AnthropicRetrieveTool {
  const { parameters, ...tool } = createRetrieveTool(options);
  return { ...tool, input_schema: parameters, parse: (input) => input };
}
