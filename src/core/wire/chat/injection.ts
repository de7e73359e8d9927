import type { JsonObject } from '../../util/json.ts';
import { toObject, toObjectArray } from '../../util/json.ts';
import { BlockIndexMap, isInjectedTool } from '../stream-merger.ts';
import type { StreamMerger, ToolInjectionFormat } from '../types.ts';
import { accumulateChatResponse, mergeChatDelta } from './response.ts';

const getFirstChoice = (event: JsonObject): JsonObject => toObjectArray(event.choices)[0] ?? {};
const updateFirstChoice = (event: JsonObject, changes: JsonObject): JsonObject => ({
  ...event,
  choices: [{ ...getFirstChoice(event), ...changes }],
});
const omitIfEmpty = (calls: JsonObject[]): JsonObject[] | undefined => (calls.length > 0 ? calls : undefined);

export const chatInjection: ToolInjectionFormat = {
  declareTool: ({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters },
  }),
  isModelItem: ({ role }) => role === 'assistant',
  createResultItems: (results) =>
    results.map(({ callId, text }) => ({ role: 'tool', tool_call_id: callId, content: text })),
  accumulateResponse: accumulateChatResponse,
  createStreamMerger,
  isTerminalEvent: (event) => Boolean(getFirstChoice(event).finish_reason),
  finalizeEvent(event, modelItems) {
    const { message, finish_reason: reason } = getFirstChoice(event);
    if (!reason) return event;
    const mergedMessage = modelItems.reduce(mergeChatDelta, { role: 'assistant', content: null });
    const tool_calls = omitIfEmpty(
      toObjectArray(mergedMessage.tool_calls).filter((call) => !isInjectedTool(toObject(call.function))),
    );
    const finish_reason = reason === 'tool_calls' && !tool_calls ? 'stop' : reason;
    return updateFirstChoice(event, {
      finish_reason,
      message: message && { ...toObject(message), ...mergedMessage, tool_calls },
    });
  },
};

function createStreamMerger(): StreamMerger {
  const indexMap = new BlockIndexMap();
  let firstId: unknown;
  return {
    mapEvent(chunk) {
      firstId ||= chunk.id;
      const event = chunk.id === firstId || !chunk.id ? chunk : { ...chunk, id: firstId };
      const { delta, finish_reason } = getFirstChoice(event);
      const calls = toObjectArray(toObject(delta).tool_calls);
      if (calls.length === 0 && !(finish_reason && toObject(delta).content)) return [event];
      const visibleCalls = calls.flatMap((call, position) => {
        const index = indexMap.getClientIndex(call.index ?? position, toObject(call.function));
        return index === undefined ? [] : { ...call, index };
      });
      const contentEvent = updateFirstChoice(event, {
        delta: { ...toObject(delta), tool_calls: omitIfEmpty(visibleCalls) },
        finish_reason: null,
      });
      // Some hosts send the last content and `finish_reason` in one chunk. Split it, since the terminal event may be dropped.
      if (!finish_reason) return [contentEvent];
      return [{ ...contentEvent, usage: undefined }, updateFirstChoice(event, { delta: {} })];
    },
    startNextResponse: () => indexMap.startNextResponse(),
  };
}
