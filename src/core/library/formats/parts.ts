import type { JsonObject } from '../../util/json.ts';
import { toObjectArray } from '../../util/json.ts';

export const getPartsKey = (message: JsonObject): string => ('parts' in message ? 'parts' : 'content');

export const getMessageParts = (message: JsonObject): JsonObject[] => toObjectArray(message[getPartsKey(message)]);

export const hasRole = ({ role }: JsonObject): boolean => typeof role === 'string';

export const createTextPartMessage = (text: string): JsonObject => ({
  role: 'user',
  content: [{ type: 'text', text }],
});
