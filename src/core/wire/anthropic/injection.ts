import type { JsonObject } from '../../util/json.ts';
import { toObject, toObjectArray } from '../../util/json.ts';
import { createBlockStreamMerger, isInjectedTool } from '../stream-merger.ts';
import type { ToolInjectionFormat } from '../types.ts';
import { anthropicTurnFormat } from './response.ts';

export const anthropicInjection: ToolInjectionFormat = {
  ...anthropicTurnFormat,
  declareTool: ({ name, description, parameters }) => ({ name, description, input_schema: parameters }),
  // The API merges this with a following user message, so the client's own results can come after it.
  createResultItems: (results) => [
    {
      role: 'user',
      content: results.map(({ callId, text }) => ({ type: 'tool_result', tool_use_id: callId, content: text })),
    },
  ],
  createStreamMerger: () =>
    createBlockStreamMerger({
      startEventTypes: ['message_start'],
      indexField: 'index',
      getBlock: (event) => toObject(event.content_block),
    }),
  previousResponseIdPath: ['thread', 'previous_message_id'],
  isTerminalEvent: ({ type }) => type === 'message_delta',
  finalizeEvent(event, modelItems) {
    const content = modelItems
      .flatMap((message) => toObjectArray(message.content))
      .filter((block) => !isInjectedTool(block));
    const fixStopReason = (fields: JsonObject): JsonObject =>
      fields.stop_reason === 'tool_use' && !content.some(({ type }) => type === 'tool_use')
        ? { ...fields, stop_reason: 'end_turn' }
        : fields;
    if (event.type === 'message') return { ...fixStopReason(event), content };
    return event.delta ? { ...event, delta: fixStopReason(toObject(event.delta)) } : event;
  },
};
