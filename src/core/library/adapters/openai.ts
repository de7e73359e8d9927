import { createRetrieveTool, type RetrieveTool, type RunnableTool } from '../retrieve-tool.ts';
import type { StoreOption } from '../types.ts';

export type { AdapterOptions } from './compress-request.ts';
export { withHeadroom } from './sdk-client.ts';

type Declaration = Omit<RetrieveTool, 'run'>;

export interface ChatRetrieveTool extends RunnableTool {
  type: 'function';
  function: Declaration & { function: RunnableTool['run'] };
}

/** Creates the retrieve tool for Chat Completions. `runTools` executes it; in a manual tool loop, call `run`. */
export function retrieveTool(options?: StoreOption): ChatRetrieveTool {
  const { run, ...declaration } = createRetrieveTool(options);
  return { type: 'function', function: { ...declaration, function: run }, run };
}

/** Creates the retrieve tool for the Responses API. Execute its calls with `run`. */
export function responsesRetrieveTool(options?: StoreOption): RetrieveTool & { type: 'function'; strict: false } {
  return { type: 'function', ...createRetrieveTool(options), strict: false };
}
