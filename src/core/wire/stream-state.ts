// A stream can fail after its 200 status: it sends an error event, or ends before its last event.
import { isRecord, type JsonObject, toObject } from '../util/json.ts';

export const BAD_GATEWAY_STATUS = 502;

export type StreamState = 'open' | 'complete';

/** The events of the Messages and Responses formats. `message_delta` has the final usage. */
const STATE_BY_EVENT_TYPE = new Map<unknown, StreamState>([
  ['message_start', 'open'],
  ['response.created', 'open'],
  ['message_delta', 'complete'],
  ['message_stop', 'complete'],
  ['response.completed', 'complete'],
  ['response.incomplete', 'complete'],
]);

const STATUS_BY_ERROR_NAME = new Map<unknown, number>([
  ['overloaded_error', 529],
  ['api_error', 500],
  ['server_error', 500],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
]);

export const parseStreamState = ({ type }: JsonObject): StreamState | undefined => STATE_BY_EVENT_TYPE.get(type);

/** Returns the HTTP status that corresponds to `event`, or `undefined` if it is not an error. */
export function parseStreamErrorStatus(event: JsonObject): number | undefined {
  const { error } = toObject(event.response ?? event);
  if (event.type !== 'error' && event.type !== 'response.failed' && !isRecord(error)) return undefined;
  const { type, code } = toObject(error ?? event);
  return STATUS_BY_ERROR_NAME.get(type) ?? STATUS_BY_ERROR_NAME.get(code) ?? BAD_GATEWAY_STATUS;
}
