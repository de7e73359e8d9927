import type { ServerResponse } from 'node:http';
import { getErrorMessage } from '../../../../core/errors.ts';
import { createRetrieveTool } from '../../../../core/library/retrieve-tool.ts';
import { executeRetrieveCall } from '../../../../core/retrieve/tool.ts';
import { hasRetrieveTool } from '../../../../core/retrieve/tool-availability.ts';
import { type JsonObject, toNumber, toObjectArray } from '../../../../core/util/json.ts';
import {
  expandStringToArray,
  extendArray,
  replaceItemRanges,
  replaceValue,
  setField,
} from '../../../../core/wire/body/edit.ts';
import { parseToolDeclarations, toMessageItems } from '../../../../core/wire/content.ts';
import { isInjectedTool } from '../../../../core/wire/stream-merger.ts';
import type { ToolCallEntry, ToolInjectionFormat, WireFormat } from '../../../../core/wire/types.ts';
import { queryOriginalInWorker } from '../../offload/retrieval.ts';
import type { ProxyContext } from '../context.ts';
import { MergedResponseSink } from './merged-response.ts';
import { computeResponseKey, extendPrefixHash, parseItemEntries, splitItemRuns } from './prefix-hash.ts';

const MAX_RETRIEVAL_ROUNDS = 3;
const LAST_ROUND_NOTE = '\n«No more can be retrieved in this turn. Go on with what you have.»';

/** The part of a model turn that the provider has and the client does not. Stored as JSON: do not rename properties. */
export interface InjectedTurn {
  /** The retrieve tool, as this conversation first declared it. */
  tool: JsonObject;
  /** The prefix hash of the client's conversation, up to and including this turn. */
  anchor: string;
  /** The turn including the injected calls and their results. Empty if there were none. */
  items: JsonObject[];
  /** The results of the last round, if the provider has not received them yet. */
  owed: JsonObject[];
  /** The id of the last round. A stream states only the first round's, so that is what the client continues from. */
  responseId?: string;
}

interface InitialRequest {
  /** Includes the retrieve tool and the earlier injected turns. */
  json: Buffer;
  /** As the client sent it. */
  body: JsonObject;
  wire: WireFormat;
  injection: ToolInjectionFormat;
  tool: JsonObject;
  /** This is the conversation's first request. */
  isFirstRequest: boolean;
  prefixHash: string;
}

/** Serves one client request, with another upstream request each time the model calls only the retrieve tool. */
export class RetrievalLoop {
  /** The body of the next upstream request. */
  json: Buffer;
  readonly sink: MergedResponseSink;
  readonly #initialRequest: InitialRequest;
  readonly #context: ProxyContext;
  /** The model's output in all rounds. */
  readonly #modelItems: JsonObject[] = [];
  /** `#modelItems` interleaved with the retrieval results. */
  readonly #turnItems: JsonObject[] = [];
  #roundCount = 0;
  #firstResponseId?: string;

  constructor(initialRequest: InitialRequest, client: ServerResponse, context: ProxyContext) {
    this.json = initialRequest.json;
    this.sink = new MergedResponseSink(client, initialRequest.injection);
    this.#initialRequest = initialRequest;
    this.#context = context;
  }

  /** Call when an upstream response has ended. Returns `true` for another round, or ends the client's response. */
  async finishRound(): Promise<boolean> {
    const { wire, injection, body } = this.#initialRequest;
    const { id, items, isComplete } = this.sink.response;
    if (!isComplete) {
      this.sink.end();
      return false;
    }
    this.#firstResponseId ??= id;
    const calls = parseItemEntries(items, wire).filter((entry) => entry.type === 'call');
    const pendingResults = await this.#executeCalls(calls.filter(isInjectedTool));
    const addedItems = [...(injection.toRequestItems?.(items, body) ?? items), ...pendingResults];
    this.#modelItems.push(...items);
    this.#turnItems.push(...addedItems);
    if (calls.length > 0 && calls.every(isInjectedTool) && this.#roundCount < MAX_RETRIEVAL_ROUNDS) {
      this.#roundCount++;
      this.json = extendArray(this.json, [wire.listField], 'back', addedItems);
      this.sink.startNextResponse();
      return true;
    }
    const hasInjectedItems = this.#roundCount > 0 || pendingResults.length > 0;
    // Save before ending the response, because the client can then send its next request.
    await this.#saveTurn(id, hasInjectedItems, pendingResults).catch((error) =>
      this.#context.tenantContext.healthIssues.report('injected-turn-not-saved', error),
    );
    this.sink.end(hasInjectedItems ? this.#modelItems : undefined);
    return false;
  }

  async #executeCalls(calls: readonly ToolCallEntry[]): Promise<JsonObject[]> {
    if (calls.length === 0) return [];
    const note = this.#roundCount === MAX_RETRIEVAL_ROUNDS - 1 ? LAST_ROUND_NOTE : '';
    const { store } = this.#context.tenantContext;
    const results = calls.map(async ({ id, input }) => ({
      callId: id,
      text:
        (await executeRetrieveCall(store, input, queryOriginalInWorker).then(
          ({ content }) => content,
          getErrorMessage,
        )) + note,
    }));
    return this.#initialRequest.injection.createResultItems(await Promise.all(results));
  }

  async #saveTurn(
    responseId: string | undefined,
    hasInjectedItems: boolean,
    pendingResults: JsonObject[],
  ): Promise<void> {
    const { wire, body, tool, isFirstRequest } = this.#initialRequest;
    const prefixHash = extendPrefixHash(this.#initialRequest.prefixHash, this.#modelItems, wire);
    const chainIds = wire.chaining?.isStoredByProvider(body) ? new Set([this.#firstResponseId, responseId]) : [];
    const keys = [
      ...(isFirstRequest || hasInjectedItems ? [prefixHash] : []),
      ...[...chainIds].flatMap((id) => (id ? computeResponseKey(id) : [])),
    ];
    if (keys.length === 0) return;
    const items = hasInjectedItems ? this.#turnItems : [];
    await this.#context.injectedTurns.save(keys, { tool, anchor: prefixHash, items, owed: pendingResults, responseId });
  }
}

interface InjectionRequest {
  json: Buffer;
  wire: WireFormat;
  client: ServerResponse;
  /** Whether a new conversation gets the tool. */
  allowNewConversation: boolean;
}

/** Adds the retrieve tool and the stored injected turns. Returns `undefined` if the conversation does not use injection. */
export async function injectRetrieveTool(
  { json, wire, client, allowNewConversation }: InjectionRequest,
  context: ProxyContext,
): Promise<RetrievalLoop | undefined> {
  const { injection, listField } = wire;
  if (!injection) return undefined;
  const { fields: body } = await context.bodyCache.parse(json);
  const items = toMessageItems(body[listField]);

  const previousResponseId = wire.chaining?.getPreviousResponseId(body);
  const [previousTurn] = previousResponseId
    ? (await context.injectedTurns.load([computeResponseKey(previousResponseId)])).values()
    : [];
  const isToolDeclared = parseToolDeclarations(body.tools).some(isInjectedTool);
  if (!previousTurn && (items.length === 0 || isToolDeclared)) return undefined;

  const runs = splitItemRuns(items, previousTurn?.anchor ?? '', wire, injection);
  const turns = runs.filter(({ isFromModel }) => isFromModel);
  const storedTurns = await context.injectedTurns.load(turns.map(({ prefixHash }) => prefixHash));
  const storedTool = previousTurn?.tool ?? [...storedTurns.values()][0]?.tool;
  const isFirstRequest =
    !storedTool && allowNewConversation && !previousResponseId && turns.length === 0 && canInjectTool(body, wire);
  if (isFirstRequest) await context.injectedTurns.markInUse();
  const tool = isFirstRequest ? injection.declareTool(createRetrieveTool()) : storedTool;
  if (!tool) return undefined;

  const replacements = turns
    .map((turn) => ({ ...turn, items: storedTurns.get(turn.prefixHash)?.items ?? [] }))
    .filter(({ items }) => items.length > 0);
  const { owed: pendingResults = [], responseId, anchor: previousHash = '' } = previousTurn ?? {};
  let injectedJson = json;
  if (items.length > 0) {
    injectedJson = expandStringToArray(injectedJson, listField, body[listField]);
    injectedJson = replaceItemRanges(injectedJson, listField, replacements);
    injectedJson = extendArray(injectedJson, [listField], 'front', pendingResults);
  } else injectedJson = setField(injectedJson, [], body, listField, pendingResults);
  if (responseId && injection.previousResponseIdPath)
    injectedJson = replaceValue(injectedJson, injection.previousResponseIdPath, responseId);
  if (toObjectArray(body.tools).length > 0 && !isToolDeclared)
    injectedJson = extendArray(injectedJson, ['tools'], 'back', [tool]);
  const prefixHash = runs.at(-1)?.prefixHash ?? previousHash;
  const initialRequest = { json: injectedJson, body, wire, injection, tool, isFirstRequest, prefixHash };
  return new RetrievalLoop(initialRequest, client, context);
}

/** Multiple choices, background responses and provider-side conversations cannot be continued by the proxy. */
const hasUnsupportedResponseMode = ({ n, background, conversation }: JsonObject): boolean =>
  toNumber(n, 1) > 1 || Boolean(background || conversation);

/** A conversation without tools has no results to compress. */
function canInjectTool(body: JsonObject, wire: WireFormat): boolean {
  const conversation = wire.parseRequest(body);
  if (!conversation || toObjectArray(body.tools).length === 0) return false;
  return !hasRetrieveTool(conversation) && !hasUnsupportedResponseMode(body);
}
