import { type JsonObject, toObject, toStringOrEmpty } from '../../util/json.ts';
import { expandStringToArray, insertItems } from '../body/edit.ts';
import { toMessageItems } from '../content.ts';
import { createOpenAiErrorBody, parseOpenAiUsage } from '../openai-common.ts';
import type { WireFormat } from '../types.ts';
import { responsesEffort } from './effort.ts';
import { responsesInjection } from './injection.ts';
import { isResponsesModelItem, parseResponsesRequest } from './request.ts';
import { accumulateResponsesOutput } from './response.ts';

/** https://developers.openai.com/api/reference/resources/responses */
export const responsesWireFormat: WireFormat = {
  name: 'responses',
  provider: 'openai',
  route: /\/responses(\/compact|\/input_tokens)?$/,
  listField: 'input',
  parseRequest: parseResponsesRequest,
  parseUsage(event, previousUsage) {
    const { usage } = toObject(toObject(event).response ?? event);
    const { input_tokens, input_tokens_details, output_tokens } = toObject(usage);
    return usage ? parseOpenAiUsage(input_tokens, input_tokens_details, output_tokens) : previousUsage;
  },
  createErrorBody: createOpenAiErrorBody,
  supportsWebSocketMode: true,
  chaining: {
    inheritedFields: [],
    getPreviousResponseId: (body) => toStringOrEmpty(body.previous_response_id) || undefined,
    // A WebSocket connection retains its responses even with `store: false`.
    isStoredByProvider: ({ store, type }) => store !== false || type === 'response.create',
    accumulateResponse: accumulateResponsesOutput,
  },
  injection: responsesInjection,
  instructions: {
    // With `conversation`, every request looks like a first request.
    isSupported: ({ conversation }) => !conversation,
    addInstruction,
    isRetainedByChain: true,
  },
  effort: responsesEffort,
  containsReasoning: ({ input }) => toMessageItems(input).some(({ type }) => type === 'reasoning'),
};

/** Inserts `text` into `input`, because a response chain retains `input` and discards `instructions`. */
function addInstruction(json: Buffer, { input }: JsonObject, text: string): Buffer {
  const items = toMessageItems(input);
  const firstModelIndex = items.findIndex(isResponsesModelItem);
  const userIndex = items
    .slice(0, firstModelIndex === -1 ? undefined : firstModelIndex)
    .findLastIndex(({ role }) => role === 'user');
  if (userIndex === -1) return json;
  const message = { type: 'message', role: 'developer', content: [{ type: 'input_text', text }] };
  return insertItems(expandStringToArray(json, 'input', input), 'input', [{ before: userIndex, items: [message] }]);
}
