import type { JsonObject } from '../../util/json.ts';
import { toObject, toStringOrEmpty } from '../../util/json.ts';
import { anthropicWireFormat } from '../../wire/anthropic/index.ts';
import { chatWireFormat } from '../../wire/chat/index.ts';
import { geminiWireFormat } from '../../wire/gemini.ts';
import { responsesWireFormat } from '../../wire/responses/index.ts';
import type { ConversationEntry, WireFormat } from '../../wire/types.ts';
import { stringifyExactJson } from '../exact-json.ts';
import { createTextPartMessage, hasRole } from './parts.ts';
import type { MessageFormat } from './types.ts';

const RESPONSES_ITEM = /^(reasoning|item_reference|compaction)$|_(call|output)$/;
/** A function response with less text than this has its main content in other fields. */
const MIN_TEXT_RESPONSE_CHARS = 200;

const createMessageReader =
  (wire: WireFormat) =>
  (messages: readonly JsonObject[]): ConversationEntry[] =>
    (wire.parseRequest({ [wire.listField]: messages })?.entries ?? []).map((entry) =>
      entry.type === 'result' ? { ...entry, path: entry.path.slice(1) } : entry,
    );

export const anthropicFormat: MessageFormat = {
  name: 'anthropic',
  matchesMessage: hasRole,
  isValidMessage: hasRole,
  parseEntries: createMessageReader(anthropicWireFormat),
  createUserMessage: createTextPartMessage,
};

export const chatFormat: MessageFormat = {
  name: 'chat',
  matchesMessage: ({ role, tool_calls }) => role === 'tool' || role === 'function' || tool_calls !== undefined,
  isValidMessage: hasRole,
  parseEntries: createMessageReader(chatWireFormat),
  createUserMessage: (content) => ({ role: 'user', content }),
};

export const responsesFormat: MessageFormat = {
  name: 'responses',
  matchesMessage: ({ type }) => RESPONSES_ITEM.test(toStringOrEmpty(type)),
  isValidMessage: (item) => hasRole(item) || typeof (item.type ?? item.id) === 'string',
  parseEntries: createMessageReader(responsesWireFormat),
  createUserMessage: chatFormat.createUserMessage,
};

export const geminiFormat: MessageFormat = {
  name: 'gemini',
  matchesMessage: (message) => 'parts' in message,
  // The AI SDK's UI messages also have `parts`, but those have a `type`.
  isValidMessage: ({ parts, role }) =>
    parts === undefined ? role === 'model' : !(Array.isArray(parts) && parts[0]?.type),
  parseEntries: createMessageReader(geminiWireFormat),
  createUserMessage: (text) => ({ role: 'user', parts: [{ text }] }),
  stringifyResult(part) {
    const key = ['functionResponse', 'function_response'].find((name) => part[name]);
    if (!key) return undefined;
    const entries = geminiFormat.parseEntries([{ parts: [part] }]);
    if (entries.some((entry) => entry.type === 'result' && entry.text.length >= MIN_TEXT_RESPONSE_CHARS))
      return undefined;
    const functionResponse = toObject(part[key]);
    return {
      ...part,
      [key]: { ...functionResponse, response: { output: stringifyExactJson(functionResponse.response) } },
    };
  },
};
