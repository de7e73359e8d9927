import { type JsonObject, toObject, toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { appendContentPart, extendArray, replaceValue } from '../body/edit.ts';
import { extractContentText, parseResultTexts, parseToolDeclarations } from '../content.ts';
import { createOpenAiErrorBody, parseOpenAiUsage } from '../openai-common.ts';
import type { Conversation, ConversationEntry, ToolCallEntry, WireFormat } from '../types.ts';
import { chatInjection } from './injection.ts';

/** https://developers.openai.com/api/reference/resources/chat */
export const chatWireFormat: WireFormat = {
  name: 'chat',
  provider: 'openai',
  route: /\/chat\/completions$/,
  listField: 'messages',
  parseRequest,
  parseUsage(event, previousUsage) {
    const { usage } = toObject(event);
    const { prompt_tokens, prompt_tokens_details, completion_tokens } = toObject(usage);
    return usage ? parseOpenAiUsage(prompt_tokens, prompt_tokens_details, completion_tokens) : previousUsage;
  },
  createErrorBody: createOpenAiErrorBody,
  injection: chatInjection,
  instructions: { addInstruction },
  // Only gateways such as OpenRouter carry reasoning in this format.
  containsReasoning: ({ messages }) => toObjectArray(messages).some((message) => message.reasoning_details),
};

function parseRequest(body: unknown): Conversation | undefined {
  const { model, tools, functions, messages } = toObject(body);
  if (!Array.isArray(messages)) return undefined;
  return {
    model: toStringOrEmpty(model),
    tools: parseToolDeclarations(tools ?? functions),
    entries: toObjectArray(messages).flatMap(parseMessage),
  };
}

function parseMessage(message: JsonObject, index: number): ConversationEntry[] {
  const { role, content } = message;
  if (role === 'tool' || role === 'function') {
    const callId = toStringOrEmpty(message.tool_call_id ?? message.name);
    return parseResultTexts(content, callId, ['messages', index, 'content']);
  }
  if (role !== 'assistant') return [{ type: role === 'user' ? role : 'system', text: extractContentText(content) }];
  const calls = message.function_call ? [{ function: message.function_call }] : toObjectArray(message.tool_calls);
  return [{ type: role, text: extractContentText(content) }, ...calls.map(parseToolCall)];
}

function parseToolCall(call: JsonObject): ToolCallEntry {
  const tool = toObject(call.function ?? call.custom);
  const name = toStringOrEmpty(tool.name);
  return { type: 'call', id: toStringOrEmpty(call.id) || name, name, input: tool.arguments ?? tool.input };
}

/** Extends the leading system message if there is one, because many chat templates allow only one. */
function addInstruction(json: Buffer, { messages }: JsonObject, text: string): Buffer {
  const [firstMessage = {}] = toObjectArray(messages);
  if (firstMessage.role !== 'system' && firstMessage.role !== 'developer') {
    return extendArray(json, ['messages'], 'front', [{ role: 'system', content: text }]);
  }
  return typeof firstMessage.content === 'string'
    ? replaceValue(json, ['messages', 0, 'content'], `${firstMessage.content}\n\n${text}`)
    : appendContentPart(json, ['messages', 0], firstMessage, 'content', { type: 'text', text });
}
