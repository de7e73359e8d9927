import type { JsonObject } from '../../util/json.ts';
import { toObject, toStringOrEmpty } from '../../util/json.ts';
import { extractContentText, parseResultTexts } from '../../wire/content.ts';
import type { ConversationEntry } from '../../wire/types.ts';
import { stringifyExactJson } from '../exact-json.ts';
import { createTextPartMessage, getMessageParts, hasRole } from './parts.ts';
import type { MessageFormat } from './types.ts';

const TEXT_TYPE_BY_JSON_TYPE = new Map([
  ['json', 'text'],
  ['error-json', 'error-text'],
]);

/** https://ai-sdk.dev/docs/reference/ai-sdk-core/model-message, and the prompt that middleware receives. */
export const aiSdkFormat: MessageFormat = {
  name: 'ai-sdk',
  matchesMessage: (message) =>
    getMessageParts(message).some(({ type }) => type === 'tool-call' || type === 'tool-result'),
  isValidMessage: hasRole,
  parseEntries: (messages) => messages.flatMap(parseMessage),
  createUserMessage: createTextPartMessage,
  stringifyResult(part) {
    const output = toObject(part.output);
    const type = TEXT_TYPE_BY_JSON_TYPE.get(toStringOrEmpty(output.type));
    return type ? { ...part, output: { ...output, type, value: stringifyExactJson(output.value) } } : undefined;
  },
};

function parseMessage(message: JsonObject, index: number): ConversationEntry[] {
  const { role, content } = message;
  const parts = getMessageParts(message);
  if (role === 'tool') {
    return parts.flatMap(({ toolCallId, output }, position) =>
      parseResultTexts(toObject(output).value, toStringOrEmpty(toolCallId), [
        index,
        'content',
        position,
        'output',
        'value',
      ]),
    );
  }
  if (role !== 'assistant') return [{ type: role === 'user' ? role : 'system', text: extractContentText(content) }];
  const text = typeof content === 'string' ? content : extractContentText(parts.filter(({ type }) => type === 'text'));
  const calls = parts
    .filter(({ type, providerExecuted }) => type === 'tool-call' && !providerExecuted)
    .map(
      (call): ConversationEntry => ({
        type: 'call',
        id: toStringOrEmpty(call.toolCallId),
        name: toStringOrEmpty(call.toolName),
        input: call.input,
      }),
    );
  return [{ type: role, text }, ...calls];
}
