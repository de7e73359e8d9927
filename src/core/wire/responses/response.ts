import type { JsonObject } from '../../util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import type { AccumulatedResponse } from '../types.ts';

export const isResponseEndEvent = ({ type }: JsonObject): boolean =>
  type === 'response.completed' || type === 'response.incomplete' || type === 'response.failed';

export function accumulateResponsesOutput(event: JsonObject, response: AccumulatedResponse): void {
  if (event.type === 'response.output_item.done') response.items.push(toObject(event.item));
  if (!isResponseEndEvent(event) && event.object !== 'response') return;
  const { id, output } = toObject(event.response ?? event);
  // ChatGPT's final event omits `output`.
  if (response.items.length === 0) response.items = toObjectArray(output);
  response.id = toStringOrEmpty(id);
  response.isComplete = true;
}
