import { HeadroomError } from '../../errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { isRecord } from '../../util/json.ts';
import { type JsonEdit, spliceValue } from '../../wire/body/splice.ts';
import type { ConversationEntry } from '../../wire/types.ts';
import { aiSdkFormat } from './ai-sdk.ts';
import { langChainFormat } from './langchain.ts';
import { getMessageParts, getPartsKey } from './parts.ts';
import { anthropicFormat, chatFormat, geminiFormat, responsesFormat } from './providers.ts';
import type { MessageFormat } from './types.ts';

/** The first format that matches a message wins. The later ones parse alike until a tool is called. */
const FORMATS = [langChainFormat, aiSdkFormat, geminiFormat, responsesFormat, chatFormat, anthropicFormat];

/** Detects the format of `messages`. Throws an error that gives the index of the first invalid message. */
export function detectMessageFormat(messages: readonly unknown[]): MessageFormat {
  if (!Array.isArray(messages))
    throw new HeadroomError('invalid_request', `messages must be an array, got ${typeof messages}.`);
  const records = messages.filter(isRecord);
  const format = FORMATS.find(({ matchesMessage }) => records.some(matchesMessage)) ?? anthropicFormat;
  const invalidIndex = messages.findIndex((message) => !isRecord(message) || !format.isValidMessage(message));
  if (invalidIndex === -1) return format;
  throw new HeadroomError(
    'invalid_request',
    `messages[${invalidIndex}] is not an Anthropic, OpenAI, Gemini, AI SDK model or LangChain message in the format of the others.`,
  );
}

/** Parses `messages` into entries. Results that are JSON values are serialized to text. */
export const parseMessages = (messages: readonly JsonObject[], format: MessageFormat): ConversationEntry[] =>
  format.parseEntries(stringifyJsonResults(messages, format, () => true));

/** Returns a copy of `messages` with `edits` applied. Only edited JSON results are converted to text. */
export function applyMessageEdits(
  messages: readonly JsonObject[],
  format: MessageFormat,
  edits: readonly JsonEdit[],
): JsonObject[] {
  const editedPositions = new Set(edits.map(({ path: [index, , position] }) => `${index} ${position}`));
  return spliceValue(
    stringifyJsonResults(messages, format, (positionKey) => editedPositions.has(positionKey)),
    edits,
  );
}

function stringifyJsonResults(
  messages: readonly JsonObject[],
  { stringifyResult }: MessageFormat,
  shouldConvert: (positionKey: string) => boolean,
): JsonObject[] {
  if (!stringifyResult) return [...messages];
  return messages.map((message, index) => {
    const parts = getMessageParts(message);
    const converted = parts.map(
      (part, position) => (shouldConvert(`${index} ${position}`) && stringifyResult(part)) || part,
    );
    const hasChanged = converted.some((part, position) => part !== parts[position]);
    return hasChanged ? { ...message, [getPartsKey(message)]: converted } : message;
  });
}
