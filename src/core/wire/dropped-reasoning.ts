import { type JsonObject, toObject, toObjectArray } from '../util/json.ts';

/** OpenAI's and Anthropic's reasons for reasoning that no longer follows the prefix in which it was produced. */
const PREFIX_MISMATCH_REASONS: unknown[] = ['prefix_mismatch', 'prefix_binding_mismatch'];

/** Counts the reasoning items that the provider dropped for a changed prefix. Returns `undefined` if `event` has no report. */
export function countDroppedReasoning(event: JsonObject): number | undefined {
  const { input_transformations: transformations } = toObject(event.message ?? event.response ?? event);
  if (!transformations) return undefined;
  return toObjectArray(transformations).filter(
    ({ type, reason }) => type !== 'thinking_mismatch_allowed' && PREFIX_MISMATCH_REASONS.includes(reason),
  ).length;
}
