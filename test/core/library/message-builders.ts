import { AIMessage, HumanMessage, ToolMessage } from '@langchain/core/messages';
import { REQUEST_FORMATS } from '../../support/conversations.ts';

const createPairBuilder = (name) => (step, id) => {
  const { messages, input } = REQUEST_FORMATS[name].request([{ ...step, id }]);
  return (messages ?? input).slice(1);
};
const createUserMessage = (content) => ({ role: 'user', content });

/** For each format, builders of a user message and of the messages for one call and its result. */
export const MESSAGE_BUILDERS = {
  anthropic: { user: createUserMessage, pair: createPairBuilder('anthropic') },
  chat: { user: createUserMessage, pair: createPairBuilder('chat') },
  responses: { user: createUserMessage, pair: createPairBuilder('responses') },
  gemini: {
    user: (text) => ({ role: 'user', parts: [{ text }] }),
    pair: ({ name, input, result }) => [
      { role: 'model', parts: [{ functionCall: { name, args: input }, thoughtSignature: 'c2ln' }] },
      {
        role: 'user',
        parts: [{ functionResponse: { name, response: typeof result === 'string' ? { output: result } : result } }],
      },
    ],
  },
  'ai-sdk': {
    user: createUserMessage,
    pair: ({ name: toolName, input, result: value }, toolCallId) => [
      { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName, input }] },
      {
        role: 'tool',
        content: [
          {
            type: 'tool-result',
            toolCallId,
            toolName,
            output: { type: typeof value === 'string' ? 'text' : 'json', value },
          },
        ],
      },
    ],
  },
  langchain: {
    user: (text) => new HumanMessage(text),
    pair: ({ name, input, result }, id) => [
      new AIMessage({ content: '', tool_calls: [{ id, name, args: input }] }),
      new ToolMessage({ content: result, tool_call_id: id }),
    ],
  },
};

/** Builds a history from user texts and `{name, input, result}` steps. */
export const buildMessages = (name, turns) =>
  turns.flatMap((turn, index) =>
    typeof turn === 'string' ? [MESSAGE_BUILDERS[name].user(turn)] : MESSAGE_BUILDERS[name].pair(turn, `call_${index}`),
  );

export const serializeMessages = (messages) => messages.map((message) => JSON.stringify(message));
