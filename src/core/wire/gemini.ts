import type { JsonObject, JsonPath } from '../util/json.ts';
import { isRecord, toNumber, toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import { appendContentPart, setField } from './body/edit.ts';
import { extractContentText, parseResultTexts, parseToolDeclarations } from './content.ts';
import type { Conversation, ConversationEntry, TokenUsage, ToolCallEntry, WireFormat } from './types.ts';

const ERROR_STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  402: 'RESOURCE_EXHAUSTED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  413: 'INVALID_ARGUMENT',
};
/** Code Assist wraps the request in `request`, and a token count may wrap it in `generateContentRequest`. */
const WRAPPER_FIELDS = ['request', 'generateContentRequest'];
/** The text fields of a function response: Google's convention, then ADK's, then that of MCP and the AI SDK. */
const RESULT_FIELDS = ['output', 'error', 'result', 'content'];

/** https://ai.google.dev/api/generate-content */
export const geminiWireFormat: WireFormat = {
  name: 'gemini',
  provider: 'gemini',
  route: /\/(?:models|tunedModels)\/(?<model>[^/:]+):(generateContent|streamGenerateContent|countTokens)$/,
  listField: 'contents',
  parseRequest,
  parseUsage,
  createErrorBody: (code, message) => ({ error: { code, message, status: ERROR_STATUSES[code] ?? 'UNAVAILABLE' } }),
  operationName: 'generate_content',
  countsOnlyItems: true,
  instructions: { isSupported: supportsInstruction, addInstruction },
};

export const vertexGeminiWireFormat: WireFormat = {
  ...geminiWireFormat,
  provider: 'vertex',
  route:
    /\/(?:publishers\/google\/models|endpoints)\/(?<model>[^/:]+):(generateContent|streamGenerateContent|countTokens)$/,
};

export const codeAssistWireFormat: WireFormat = {
  ...geminiWireFormat,
  provider: 'cloudcode',
  route: /\/v1internal:(generateContent|streamGenerateContent|countTokens)$/,
};

/** The API accepts each field name in camel case or snake case. */
const resolveFieldName = (fields: JsonObject, name: string): string =>
  name in fields ? name : name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const getField = (fields: JsonObject, name: string): unknown => fields[resolveFieldName(fields, name)];

/** The API accepts a single object in place of an array. */
const listMembersWithPaths = (list: unknown, path: JsonPath): [JsonObject, JsonPath][] =>
  isRecord(list) ? [[list, path]] : toObjectArray(list).map((member, index) => [member, [...path, index]]);

function unwrapRequest(body: JsonObject): { request: JsonObject; requestPath: JsonPath } {
  const wrapper = WRAPPER_FIELDS.find((name) => isRecord(body[name]));
  return wrapper ? { request: toObject(body[wrapper]), requestPath: [wrapper] } : { request: body, requestPath: [] };
}

function parseRequest(body: unknown): Conversation | undefined {
  const fields = toObject(body);
  const { request, requestPath } = unwrapRequest(fields);
  if (typeof request.contents !== 'object' || request.contents === null) return undefined;
  const entries: ConversationEntry[] = [
    { type: 'system', text: extractContentText(toObject(getField(request, 'systemInstruction')).parts) },
  ];
  const callMatcher = new ToolCallMatcher();
  for (const [content, path] of listMembersWithPaths(request.contents, [...requestPath, 'contents'])) {
    const parts = listMembersWithPaths(content.parts, [...path, 'parts']);
    const text = extractContentText(parts.flatMap(([part]) => (part.thought ? [] : part)));
    const isModel = toStringOrEmpty(content.role).toLowerCase() === 'model';
    if (isModel) entries.push({ type: 'assistant', text });
    for (const [part, partPath] of parts) entries.push(...parsePart(part, partPath, callMatcher));
    if (!isModel && text) entries.push({ type: 'user', text });
  }
  return {
    model: toStringOrEmpty(fields.model ?? request.model).replace(/^models\//, ''),
    tools: listMembersWithPaths(request.tools, []).flatMap(([tool]) =>
      parseToolDeclarations(getField(tool, 'functionDeclarations')),
    ),
    entries,
  };
}

function parsePart(part: JsonObject, path: JsonPath, callMatcher: ToolCallMatcher): ConversationEntry[] {
  const call = getField(part, 'functionCall');
  if (isRecord(call)) return [callMatcher.registerCall(call)];
  const key = resolveFieldName(part, 'functionResponse');
  const functionResponse = part[key];
  if (!isRecord(functionResponse)) return [];
  const callId = callMatcher.resolveCallId(functionResponse);
  const response = toObject(functionResponse.response);
  const clientId = toStringOrEmpty(functionResponse.id);
  return RESULT_FIELDS.flatMap((name) =>
    parseResultTexts(response[name], callId, [...path, key, 'response', name]),
  ).map((result) => (clientId && clientId !== callId ? { ...result, clientId } : result));
}

/** Ids are optional in calls and responses. Without them, responses match the calls of the same name in order. */
class ToolCallMatcher {
  #pendingCalls: ToolCallEntry[] = [];
  #isReadingResponses = false;
  #generatedIdCount = 0;

  registerCall({ id, name, args }: JsonObject): ToolCallEntry {
    if (this.#isReadingResponses) this.#pendingCalls = [];
    this.#isReadingResponses = false;
    const call: ToolCallEntry = {
      type: 'call',
      id: toStringOrEmpty(id) || `#${this.#generatedIdCount++}`,
      name: toStringOrEmpty(name),
      input: args,
    };
    this.#pendingCalls.push(call);
    return call;
  }

  resolveCallId({ id, name }: JsonObject): string {
    this.#isReadingResponses = true;
    const indexById = this.#pendingCalls.findIndex((call) => call.id === id);
    const index = indexById === -1 ? this.#pendingCalls.findIndex((call) => call.name === name) : indexById;
    const [call] = index === -1 ? [] : this.#pendingCalls.splice(index, 1);
    return call?.id ?? toStringOrEmpty(id ?? name);
  }
}

/** Each chunk has cumulative totals. Without `alt=sse`, a stream is a single array of chunks. */
function parseUsage(event: unknown, previousUsage: TokenUsage | undefined): TokenUsage | undefined {
  const usage = listMembersWithPaths(event, [])
    .map(([chunk]) => toObject(toObject(chunk.response ?? chunk).usageMetadata))
    .findLast((reported) => 'promptTokenCount' in reported);
  if (!usage) return previousUsage;
  const cacheRead = toNumber(usage.cachedContentTokenCount);
  return {
    input: Math.max(0, toNumber(usage.promptTokenCount) - cacheRead) + toNumber(usage.toolUsePromptTokenCount),
    cacheRead,
    cacheWrite: 0,
    cacheWriteLong: 0,
    output: toNumber(usage.candidatesTokenCount) + toNumber(usage.thoughtsTokenCount),
  };
}

/** With `cachedContent` the system text is part of the cache. Gemma, image and speech models accept no system text. */
function supportsInstruction(body: JsonObject, model: string): boolean {
  return !getField(unwrapRequest(body).request, 'cachedContent') && !/gemma|image|tts/i.test(model);
}

function addInstruction(json: Buffer, body: JsonObject, text: string): Buffer {
  const { request, requestPath } = unwrapRequest(body);
  const name = resolveFieldName(request, 'systemInstruction');
  const system = toObject(request[name]);
  return system.parts
    ? appendContentPart(json, [...requestPath, name], system, 'parts', { text })
    : setField(json, requestPath, request, name, { parts: [{ text }] });
}
