import type { JsonObject } from '../../util/json.ts';
import { toObjectArray, toStringOrEmpty } from '../../util/json.ts';
import { createSameClassMessage } from '../formats/langchain.ts';
import { getMessageParts, getPartsKey } from '../formats/parts.ts';

// Type names do not collide between formats, so one set of patterns covers all messages and their parts.
const CALL_TYPE = /^(tool_use|tool[-_]call|(function|custom_tool|shell|local_shell)_call)$/;
const RESULT_TYPE = /^(tool|function|tool[-_]result|(function|custom_tool|shell|local_shell)_call_output)$/;
const REASONING_TYPE = /^((redacted_)?thinking|reasoning)$/;

const isCall = (item: JsonObject): boolean =>
  (CALL_TYPE.test(toStringOrEmpty(item.type)) && !item.providerExecuted) ||
  Boolean(item.functionCall ?? item.function_call);

const isResult = (item: JsonObject): boolean =>
  RESULT_TYPE.test(toStringOrEmpty(item.type ?? item.role)) || Boolean(item.functionResponse ?? item.function_response);

const isReasoning = (item: JsonObject): boolean =>
  REASONING_TYPE.test(toStringOrEmpty(item.type)) || item.thought === true;

const isBlank = ({ text }: JsonObject): boolean => text === '';

/** Results in an assistant message come from provider-executed tools, and do not count. */
export const containsToolResult = (message: JsonObject): boolean =>
  isResult(message) || (message.role !== 'assistant' && getMessageParts(message).some(isResult));

/**
 * Removes calls and results from `messages`. Reasoning that led only to a call is also removed, because providers
 * reject it on its own.
 */
export function removeToolParts(messages: readonly JsonObject[]): JsonObject[] {
  const kept: JsonObject[] = [];
  for (const message of messages) {
    const stripped = stripMessage(message);
    if (stripped) kept.push(stripped);
    else while (isReasoning(kept.at(-1) ?? {})) kept.pop();
  }
  return kept;
}

function stripMessage(message: JsonObject): JsonObject | undefined {
  if (isResult(message) || CALL_TYPE.test(toStringOrEmpty(message.type))) return undefined;
  const isToolPart = containsToolResult(message) ? isResult : isCall;
  const parts = getMessageParts(message);
  const { tool_calls, function_call, ...fields } = message;
  if (toObjectArray(tool_calls).length === 0 && !function_call && !parts.some(isToolPart)) return message;

  const key = getPartsKey(message);
  const remainingParts = parts.filter((part) => !isToolPart(part) && !isBlank(part));
  const content = Array.isArray(message[key]) ? !remainingParts.every(isReasoning) && remainingParts : message[key];
  return content ? (createSameClassMessage(message, content) ?? { ...fields, [key]: content }) : undefined;
}
