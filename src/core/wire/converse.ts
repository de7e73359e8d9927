import type { JsonObject, JsonPath } from '../util/json.ts';
import { toNumber, toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import { appendContentPart } from './body/edit.ts';
import { extractContentText, parseToolDeclarations } from './content.ts';
import { parseResultImages } from './images.ts';
import type { Conversation, ConversationEntry, ImagePartFormat, TokenUsage, WireFormat } from './types.ts';

const IMAGE_PART_FORMAT: ImagePartFormat = {
  parseImage({ image }) {
    const { format, source } = toObject(image);
    const { bytes } = toObject(source);
    return typeof bytes === 'string' ? { mediaType: `image/${format}`, data: bytes } : undefined;
  },
  createTextPart: (text) => ({ text }),
  createImagePart: ({ mediaType, data }) => ({
    image: { format: mediaType.replace('image/', ''), source: { bytes: data } },
  }),
};

/** https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_Converse.html */
export const converseWireFormat: WireFormat = {
  name: 'converse',
  provider: 'bedrock',
  route: /\/model\/(?<model>[^/]+)\/converse(-stream)?$/,
  listField: 'messages',
  parseRequest,
  parseUsage,
  createErrorBody: (status, message) => ({
    __type: status < 500 ? 'ValidationException' : 'ServiceUnavailableException',
    message,
  }),
  instructions: {
    // Some Bedrock models reject system text, and so do managed prompts.
    isSupported: ({ system }, model) => toObjectArray(system).length > 0 || /claude|nova|llama/i.test(model),
    addInstruction: (json, body, text) => appendContentPart(json, [], body, 'system', { text }),
  },
};

function parseRequest(body: unknown, includeImages = false): Conversation | undefined {
  const { system, messages, toolConfig, additionalModelRequestFields } = toObject(body);
  if (!Array.isArray(messages)) return undefined;
  const entries: ConversationEntry[] = [{ type: 'system', text: extractContentText(system) }];
  for (const [index, { role, content }] of toObjectArray(messages).entries()) {
    const text = extractContentText(content);
    if (role === 'assistant') entries.push({ type: role, text });
    for (const [blockIndex, block] of toObjectArray(content).entries()) {
      entries.push(...parseBlock(block, ['messages', index, 'content', blockIndex], includeImages));
    }
    if (role !== 'assistant' && text) entries.push({ type: 'user', text });
  }
  return {
    tools: parseToolDeclarations(toObjectArray(toObject(toolConfig).tools).flatMap((tool) => tool.toolSpec ?? [])),
    entries,
    canStartClearing: true,
    serverClearsResults: 'context_management' in toObject(additionalModelRequestFields),
  };
}

function parseBlock({ toolUse, toolResult }: JsonObject, path: JsonPath, includeImages: boolean): ConversationEntry[] {
  const { toolUseId, name, input, content } = toObject(toolUse ?? toolResult);
  const id = toStringOrEmpty(toolUseId);
  if (toolUse) return [{ type: 'call', id, name: toStringOrEmpty(name), input }];
  const textEntries = toObjectArray(content).flatMap(({ text }, index): ConversationEntry[] =>
    typeof text === 'string'
      ? [{ type: 'result', callId: id, text, path: [...path, 'toolResult', 'content', index, 'text'] }]
      : [],
  );
  return includeImages
    ? [...textEntries, ...parseResultImages(IMAGE_PART_FORMAT, content, id, [...path, 'toolResult', 'content'])]
    : textEntries;
}

function parseUsage(event: unknown, previousUsage: TokenUsage | undefined): TokenUsage | undefined {
  const { usage: reportedUsage } = toObject(event);
  if (!reportedUsage) return previousUsage;
  const usage = toObject(reportedUsage);
  const cacheWriteLong = toNumber(toObjectArray(usage.cacheDetails).find(({ ttl }) => ttl === '1h')?.inputTokens);
  return {
    input: toNumber(usage.inputTokens),
    cacheRead: toNumber(usage.cacheReadInputTokens),
    cacheWrite: Math.max(0, toNumber(usage.cacheWriteInputTokens) - cacheWriteLong),
    cacheWriteLong,
    output: toNumber(usage.outputTokens),
  };
}
