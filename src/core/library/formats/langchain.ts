import type { JsonObject } from '../../util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { extractContentText, parseResultTexts } from '../../wire/content.ts';
import type { ConversationEntry } from '../../wire/types.ts';
import { hasRole } from './parts.ts';
import type { MessageFormat } from './types.ts';

const ROLE_BY_TYPE = new Map([
  ['human', 'user'],
  ['ai', 'assistant'],
  ['system', 'system'],
  ['tool', 'tool'],
]);

const getRole = ({ type, role }: JsonObject): string =>
  ROLE_BY_TYPE.get(toStringOrEmpty(type)) ?? toStringOrEmpty(role);

const isLangChainMessage = (message: JsonObject): boolean =>
  (ROLE_BY_TYPE.has(toStringOrEmpty(message.type)) && 'content' in message) ||
  toObjectArray(message.tool_calls).some((call) => 'args' in call);

/** LangChain's message instances, and the plain objects that it accepts with them. */
export const langChainFormat: MessageFormat = {
  name: 'langchain',
  matchesMessage: isLangChainMessage,
  isValidMessage: (message) => isLangChainMessage(message) || hasRole(message),
  parseEntries: (messages) => messages.flatMap(parseMessage),
  createUserMessage(content, siblings) {
    const human = siblings.find(({ type }) => type === 'human');
    return (human && createSameClassMessage(human, content)) ?? { role: 'user', content };
  },
};

/** Creates an instance of the class of `message` with only `content`. Returns `undefined` for a plain object. */
export function createSameClassMessage(message: JsonObject, content: unknown): JsonObject | undefined {
  if (!('lc_kwargs' in message)) return undefined;
  return new (message.constructor as new (fields: JsonObject) => JsonObject)({ content });
}

function parseMessage(message: JsonObject, index: number): ConversationEntry[] {
  const { content, tool_call_id, tool_calls } = message;
  const role = getRole(message);
  if (role === 'tool') return parseResultTexts(content, toStringOrEmpty(tool_call_id), [index, 'content']);
  if (role !== 'assistant') return [{ type: role === 'user' ? role : 'system', text: extractContentText(content) }];
  const calls = toObjectArray(tool_calls).map((call): ConversationEntry => {
    const { name, args, arguments: json } = toObject(call.function ?? call);
    return { type: 'call', id: toStringOrEmpty(call.id), name: toStringOrEmpty(name), input: args ?? json };
  });
  return [{ type: role, text: extractContentText(content) }, ...calls];
}
