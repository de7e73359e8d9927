import type { JsonObject } from '../../util/json.ts';
import { isRecord, toNumber, toObject, toObjectArray } from '../../util/json.ts';
import type { AccumulatedResponse } from '../types.ts';

/** Some hosts repeat these fields in every chunk. All other strings are deltas to concatenate. */
const REPEATED_FIELDS = ['role', 'id', 'type', 'name'];

export function accumulateChatResponse(event: JsonObject, response: AccumulatedResponse): void {
  const [choice] = toObjectArray(event.choices);
  if (!choice) return;
  const [message = { role: 'assistant', content: null }] = response.items;
  response.items = [message];
  const { tool_calls, ...messageDelta } = toObject(choice.message ?? choice.delta);
  mergeChatDelta(message, messageDelta);
  for (const [position, { index, ...delta }] of toObjectArray(tool_calls).entries()) {
    const calls = toObjectArray(message.tool_calls);
    const callIndex = Math.min(toNumber(index, position), calls.length);
    calls[callIndex] = mergeChatDelta(calls[callIndex] ?? {}, delta);
    message.tool_calls = calls;
  }
  if (choice.finish_reason) response.isComplete = true;
}

export function mergeChatDelta(target: JsonObject, delta: JsonObject): JsonObject {
  for (const [name, value] of Object.entries(delta)) {
    const previousValue = target[name];
    if (value === null || name === '__proto__' || (previousValue && REPEATED_FIELDS.includes(name))) continue;
    if (isRecord(value)) target[name] = mergeChatDelta({ ...toObject(previousValue) }, value);
    else if (Array.isArray(value) && Array.isArray(previousValue)) target[name] = [...previousValue, ...value];
    else target[name] = typeof value === 'string' && typeof previousValue === 'string' ? previousValue + value : value;
  }
  return target;
}
