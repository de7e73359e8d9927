import { type JsonObject, toObject, toObjectArray } from '../util/json.ts';

/** Whether a Messages or Converse request caches its latest message, or else its system prompt, for one hour. */
export function usesLongCacheTtl({ system, messages }: JsonObject): boolean {
  const lastMessage = Array.isArray(messages) ? toObject(messages.at(-1)) : {};
  const breakpoints = [...toObjectArray(system), ...toObjectArray(lastMessage.content)].map(
    (block) => block.cache_control ?? block.cachePoint,
  );
  return toObject(breakpoints.findLast(Boolean)).ttl === '1h';
}
