import type { JsonObject } from '../../util/json.ts';
import { toObject } from '../../util/json.ts';
import { createBlockStreamMerger, isInjectedTool } from '../stream-merger.ts';
import type { StreamMerger, ToolInjectionFormat } from '../types.ts';
import { isResponsesModelItem } from './request.ts';
import { accumulateResponsesOutput, isResponseEndEvent } from './response.ts';

const isReasoningReference = ({ type, encrypted_content }: JsonObject): boolean =>
  type === 'reasoning' && !encrypted_content;

export const responsesInjection: ToolInjectionFormat = {
  declareTool: ({ name, description, parameters }) => ({
    type: 'function',
    name,
    description,
    parameters,
    strict: false,
  }),
  isModelItem: isResponsesModelItem,
  createResultItems: (results) =>
    results.map(({ callId, text }) => ({ type: 'function_call_output', call_id: callId, output: text })),
  accumulateResponse: accumulateResponsesOutput,
  // Reasoning that was neither stored nor returned encrypted cannot be resent, nor can item ids that depend on it.
  toRequestItems: (items, { store }) =>
    store === false && items.some(isReasoningReference)
      ? items.filter((item) => !isReasoningReference(item)).map((item) => ({ ...item, id: undefined }))
      : items,
  createStreamMerger,
  previousResponseIdPath: ['previous_response_id'],
  isTerminalEvent: isResponseEndEvent,
  finalizeEvent(event, modelItems) {
    const output = modelItems.filter((item) => !isInjectedTool(item));
    if (event.object === 'response') return { ...event, output };
    return event.response ? { ...event, response: { ...toObject(event.response), output } } : event;
  },
};

/** Every event has the first response's id, because the OpenAI SDK rejects a stream whose id changes. */
function createStreamMerger(): StreamMerger {
  const blockMerger = createBlockStreamMerger({
    startEventTypes: ['response.created', 'response.queued', 'response.in_progress'],
    indexField: 'output_index',
    getBlock: (event) => toObject(event.item),
  });
  let firstId: unknown;
  return {
    ...blockMerger,
    mapEvent(event) {
      const response = toObject(event.response);
      firstId ||= response.id;
      const hasLaterId = response.id && response.id !== firstId;
      return blockMerger.mapEvent(hasLaterId ? { ...event, response: { ...response, id: firstId } } : event);
    },
  };
}
