import type { EncodedImage, ToolCall } from '../tool-call/types.ts';
import type { JsonObject, JsonPath } from '../util/json.ts';
import type { ItemInsertion } from './body/edit.ts';

/** A provider's request and response format. A feature is skipped for a format that lacks its optional capability. */
export interface WireFormat {
  /** Shared by the variants that different providers serve. */
  name: string;
  /** The default upstream. */
  provider: string;
  /** Matches the URL paths, without a query, that use this format. An optional `model` group captures the model. */
  route: RegExp;
  /** The request field that lists the conversation's items. */
  listField: string;
  /** Returns `undefined` if `body` has another shape. Images in tool results become entries only with `includeImages`. */
  parseRequest(body: unknown, includeImages?: boolean): Conversation | undefined;
  /** Returns the usage after `event`, which is a complete response or the next event of a stream. */
  parseUsage(event: unknown, previousUsage: TokenUsage | undefined): TokenUsage | undefined;
  /** Returns the usage that is billed in addition to `parseUsage`'s, if `event` reports it. */
  parseAuxiliaryUsage?(event: JsonObject): AuxiliaryUsage[] | undefined;
  /** Formats one of Headroom's own errors as this provider's clients expect it. */
  createErrorBody(status: number, message: string): unknown;
  /** OpenTelemetry's `gen_ai.operation.name`, if it is not `chat`. */
  operationName?: string;
  /** The token count endpoint reads only the items in `listField`, so extras do not apply to it. */
  countsOnlyItems?: boolean;
  /** A WebSocket on `route` carries requests as `response.create` frames. */
  supportsWebSocketMode?: boolean;
  chaining?: ChainingFormat;
  injection?: ToolInjectionFormat;
  instructions?: InstructionFormat;
  effort?: EffortFormat;
  deferral?: ToolDeferralFormat;
  keepWarm?: KeepWarmFormat;
  clearing?: ResultClearingFormat;
  /** Whether `body` has reasoning that the provider binds to the results before it. If absent, it is assumed to. */
  containsReasoning?(body: JsonObject): boolean;
}

/** A request in any format, reduced to what the pipeline needs. */
export interface Conversation {
  model?: string;
  tools: ToolDeclaration[];
  entries: ConversationEntry[];
  /** The provider may remove earlier results itself, so back-references to them are unsafe. */
  serverClearsResults?: boolean;
  /** A later request can make the provider clear the oldest results while it keeps newer ones. */
  canStartClearing?: boolean;
}

export interface ToolDeclaration {
  name: string;
  /** As the client sent it. */
  declaration: JsonObject;
}

export type ConversationEntry = MessageEntry | ToolCallEntry | ToolResultEntry;

export interface MessageEntry {
  type: 'system' | 'user' | 'assistant';
  text: string;
}

export interface ToolCallEntry extends ToolCall {
  type: 'call';
  id: string;
}

/** One part of a tool result. A multi-part result has one entry per part. */
export interface ToolResultEntry {
  type: 'result';
  callId: string;
  /** The result's own id, if the client gave one although `callId` is only the call's position. */
  clientId?: string;
  text: string;
  /** The location of `text` in the request body. */
  path: JsonPath;
  /** Set for an image part. `text` is then empty, and `path` points to the entire part. */
  image?: ToolResultImage;
}

export interface ToolResultImage {
  format: ImagePartFormat;
  /** As the client sent it. */
  part: JsonObject;
  encodedImage: EncodedImage;
}

/** Reads and writes the image parts of a tool result. */
export interface ImagePartFormat {
  /** Returns `undefined` for another kind of part, a linked image, or an image whose size the client has specified. */
  parseImage(part: JsonObject): EncodedImage | undefined;
  createTextPart(text: string): JsonObject;
  createImagePart(image: EncodedImage, originalPart: JsonObject): JsonObject;
}

/** Token counts in the disjoint buckets that providers price. */
export interface TokenUsage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** Written with the longer TTL: 1 hour at Anthropic, 12 hours at OpenAI. */
  cacheWriteLong: number;
  output: number;
}

/** The usage of a server-side step, such as a compaction. `model` is set for an advisor, which has its own price. */
export interface AuxiliaryUsage extends TokenUsage {
  model?: string;
}

/** A response assembled from its events. */
export interface AccumulatedResponse {
  id?: string;
  /** The model's output, as a client would append it to its next request. */
  items: JsonObject[];
  isComplete?: boolean;
}

/** Capability: the provider stores the conversation, so that a request contains only the new items. */
export interface ChainingFormat extends Pick<ModelTurnFormat, 'accumulateResponse'> {
  /** The fields that a later request may omit. */
  inheritedFields: readonly string[];
  getPreviousResponseId(body: JsonObject): string | undefined;
  /** Whether a later request can continue from the response to `body`. */
  isStoredByProvider(body: JsonObject): boolean;
}

/** Records the model's turns from responses, so that they can be restored in later requests. */
export interface ModelTurnFormat {
  isModelItem(item: JsonObject): boolean;
  /** Adds `event`, a complete response or the next event of a stream, to `response`. */
  accumulateResponse(event: JsonObject, response: AccumulatedResponse): void;
  /** Converts response `items` to the form that a request accepts. Absent if the forms are the same. */
  toRequestItems?(items: JsonObject[], request: JsonObject): JsonObject[];
}

/** Capability: the proxy can declare and execute a tool itself, and merge the resulting responses into one. */
export interface ToolInjectionFormat extends ModelTurnFormat {
  declareTool(tool: { name: string; description: string; parameters: JsonObject }): JsonObject;
  createResultItems(results: readonly { callId: string; text: string }[]): JsonObject[];
  createStreamMerger(): StreamMerger;
  /** The request field that `chaining` continues from. */
  previousResponseIdPath?: JsonPath;
  /** Whether `event` is the first of a response's closing events. The client gets only those of the last response. */
  isTerminalEvent(event: JsonObject): boolean;
  /** Updates a closing event or a complete response to describe `modelItems`, the output of all rounds. */
  finalizeEvent(event: JsonObject, modelItems: JsonObject[]): JsonObject;
}

/** Maps upstream events to client events. Block indexes continue from one response to the next. */
export interface StreamMerger {
  mapEvent(event: JsonObject): JsonObject[];
  startNextResponse(): void;
}

/** Capability: the proxy can add a system instruction. `body` is the request as the client sent it. */
export interface InstructionFormat {
  /** Whether the provider accepts an instruction in this request. Absent if it always does. */
  isSupported?(body: JsonObject, model: string): boolean;
  addInstruction(json: Buffer, body: JsonObject, text: string): Buffer;
  /** A response chain retains the instruction from its first request, so later requests must not repeat it. */
  isRetainedByChain?: boolean;
}

/** Capability: an inserted item changes the reasoning effort of the next response without invalidating the cache. */
export interface EffortFormat extends Pick<ModelTurnFormat, 'isModelItem'> {
  isSupported(upstreamName: string, path: string, body: JsonObject): boolean;
  /** Returns the effort that a request body or an update item sets. */
  getEffort(object: JsonObject): string | undefined;
  createUpdate(effort: string): JsonObject;
  /** Returns the update points in `items`, and `startState` advanced past their steps. */
  findUpdatePoints(
    items: readonly JsonObject[],
    startState: EffortState,
  ): { points: EffortUpdatePoint[]; endState: EffortState };
  /** Returns `startState` after the client's updates in `items` and the `injectedUpdates`. */
  applyUpdates(
    items: readonly JsonObject[],
    injectedUpdates: readonly ItemInsertion[],
    startState: EffortState,
  ): EffortState;
}

/** A conversation's effort after some of its items. Stored as JSON: do not rename properties. */
export interface EffortState {
  /** Identifies the latest step by a hash of the results of all steps so far. */
  step: string;
  /** The number of user turns since that step. Absent before the first step, when there is no effort to restore. */
  requests?: number;
  /** The effort of the client's latest update. */
  asked?: string;
  /** The effort of the latest update, whether the client's or injected. */
  inForce?: string;
}

/** An item before which the effort can change: the first tool result of a step, or a user turn. */
export interface EffortUpdatePoint {
  index: number;
  /** The storage key of an update inserted here. */
  key: string;
  isUserTurn: boolean;
}

/** Capability: the provider can load tool schemas on demand, through a search tool. */
export interface ToolDeferralFormat extends ModelTurnFormat {
  searchTool: JsonObject & { name: string };
  isSupported(upstreamName: string | undefined, conversation: Conversation): boolean;
  isDeferrable(declaration: JsonObject): boolean;
  /** Returns `json` with the tools deferred, and the deferred tools that no search in `searchItems` has loaded. */
  deferTools(
    json: Buffer,
    body: JsonObject,
    deferral: ToolDeferral,
    searchItems: readonly JsonObject[],
  ): { json: Buffer; unloadedTools: ToolDeclaration[] };
  countSearches(items: readonly JsonObject[]): number;
}

/** The tools that one conversation defers. Stored as JSON: do not rename properties. */
export interface ToolDeferral {
  names: string[];
  /** The provider's search tool, as this conversation first declared it. */
  search: JsonObject;
  /** System text that lists `names`, because the model does not search for tools that it does not know of. */
  notice: string;
}

/** Capability: the provider clears old tool results itself, which keeps the model's reasoning valid. */
export interface ResultClearingFormat {
  /** Whether an edit can be added to `body`. It cannot if the client has its own. */
  acceptsEdit(body: JsonObject): boolean;
  listToolUses(body: JsonObject): ToolUse[];
  /** Adds an edit that clears all but the last `keepCount` tool uses, and none of `excludedTools`. */
  addEdit(json: Buffer, body: JsonObject, keepCount: number, excludedTools: readonly string[]): Buffer;
  /** Returns the request headers that the edit needs, merged with the client's values. */
  getEditHeaders(clientHeaders: JsonObject): Record<string, string>;
  /** Appends a text block for each of the texts to the message at their index, whose content must not be empty. */
  appendMessageTexts(json: Buffer, textsByIndex: ReadonlyMap<number, string[]>): Buffer;
  /** Returns what the provider has cleared, if `event` is a complete response or the event that ends one. */
  parseReport(event: JsonObject): ClearingReport | undefined;
}

/** A call and its result, as the provider's clearing counts them. */
export interface ToolUse {
  id: string;
  name: string;
  resultChars: number;
  /** The result cannot be stored as text: it has an image or a document, or a server or a program received it. */
  isOpaque: boolean;
}

export interface ClearingReport {
  useCount: number;
  tokenCount: number;
}

/** Capability: a request without output refreshes the provider's prompt cache. */
export interface KeepWarmFormat {
  isSupported(upstreamName: string, path: string): boolean;
  /** Returns `json` changed to request no output, or `undefined` if the provider would reject that. */
  createPingRequest(json: Buffer, body: JsonObject): Buffer | undefined;
  /** Returns what the conversation waits for, if `event` is a complete response or the event that ends one. */
  parseWaitReason(event: JsonObject): WaitReason | undefined;
}

/** What a conversation waits for after a response. The values are stored. */
export type WaitReason = 'tool' | 'user';
