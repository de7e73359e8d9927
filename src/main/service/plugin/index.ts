import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { resolveRelativePrices } from '../../../core/ledger/price-lookup.ts';
import type { CompressionOutcome, CompressionPolicy } from '../../../core/pipeline/types.ts';
import type { CompressionRecord } from '../../../core/store/types.ts';
import { classifyToolCall } from '../../../core/tool-call/index.ts';
import { formatCallLabel } from '../../../core/tool-call/label.ts';
import { RETRIEVE_TOOL_NAME } from '../../../core/tool-call/tool-patterns.ts';
import { sumBy } from '../../../core/util/collections.ts';
import { HOUR_MS } from '../../../core/util/time.ts';
import { validateInput } from '../../../core/util/validation.ts';
import { parseAnthropicRequest } from '../../../core/wire/anthropic/request.ts';
import { RequestBodyCache } from '../../../core/wire/body/cache.ts';
import type { ConversationEntry } from '../../../core/wire/types.ts';
import type { PluginConversation, PluginResultEdit } from '../../api/plugin.ts';
import { listExclusions } from '../../settings/schema.ts';
import type { Exchange, TenantContext } from '../context.ts';
import { yieldToEventLoop } from '../scheduler.ts';
import { addPluginResponse, createPluginExchange } from './exchange.ts';
import { type HistoryOutcome, PluginHistory } from './history.ts';

const conversationSchema = z.object({
  messages: z.array(z.unknown()),
  sessionId: z.string(),
  agentId: z.string().optional(),
  project: z.string(),
  model: z.string(),
  canRetrieve: z.boolean(),
  usesLongCacheTtl: z.boolean(),
});
const responseSchema = z.object({
  requestId: z.string(),
  usage: z.looseObject({ model: z.string() }),
  rateLimits: z.array(z.object({ kind: z.string(), percentUsed: z.number(), resetsAt: z.string().optional() })),
});

/** An interrupted request never gets its response, so both caches expire their entries. */
const PENDING_CACHE_OPTIONS = { maxSize: 32_000_000, ttl: HOUR_MS, ttlAutopurge: true };
/** The pipeline compares a repeated call's result with this many earlier ones. */
const COMPARED_REPEAT_COUNT = 2;

/** Compresses the results that Claude Code's plugin sends, and records the requests that it reports. */
export class PluginHandler {
  readonly #context: TenantContext;
  readonly #history: PluginHistory;
  readonly #bodyCache = new RequestBodyCache(yieldToEventLoop);
  /** By record id, the results that no recorded request has carried yet. */
  readonly #unrecordedResults = new LRUCache<string, { outcome: CompressionOutcome; addedMs: number }>({
    ...PENDING_CACHE_OPTIONS,
    sizeCalculation: ({ outcome }) => outcome.result.text.length + 1,
  });
  readonly #openRequests = new LRUCache<string, Exchange>(PENDING_CACHE_OPTIONS);

  constructor(context: TenantContext) {
    this.#context = context;
    this.#history = new PluginHistory(context.store);
  }

  /** Compresses the results in the last message of the `PluginConversation` in `json`. */
  async compressResults(json: Buffer): Promise<{ edits: PluginResultEdit[] }> {
    const startTime = performance.now();
    const { pipeline } = this.#context;
    const { conversation, entries } = await this.#parseConversation(json);
    const firstNewIndex = entries.findIndex(
      (entry) => entry.type === 'result' && entry.path[1] === conversation.messages.length - 1,
    );
    if (firstNewIndex === -1) return { edits: [] };
    const history = await this.#history.loadOutcomes(entries.slice(0, firstNewIndex));
    await this.#restoreRepeatedResults(history, entries, firstNewIndex);
    const allOutcomes = await pipeline.resolveOutcomes({ tools: [], entries }, this.#createPolicy(conversation), {
      session: conversation.sessionId + (conversation.agentId ?? ''),
      fixedRecords: new Map(history.map(({ result, record }) => [result, record])),
    });
    const outcomes = allOutcomes.slice(history.length);
    await this.#history.saveOutcomes(entries, outcomes);
    void pipeline.retention.refreshRetention(outcomes);
    const addedMs = (performance.now() - startTime) / outcomes.length;
    for (const outcome of outcomes) this.#unrecordedResults.set(outcome.record.id, { outcome, addedMs });
    const edits = outcomes.flatMap(({ result: { path }, record: { text } }) =>
      text === undefined ? [] : { blockIndex: Number(path[3]), partIndex: path[5] as number | undefined, text },
    );
    return { edits };
  }

  /** Registers the request that is about to carry the `PluginConversation` in `json`. The model must get `notes`. */
  async openRequest(json: Buffer): Promise<{ requestId: string; notes: string[] }> {
    const startTime = performance.now();
    const { conversation, entries } = await this.#parseConversation(json);
    const history = await this.#history.loadOutcomes(entries);
    const notes = history
      .filter(({ hasDanglingReference }) => hasDanglingReference)
      .map(({ record }) => formatDanglingReferenceNote(record, conversation.canRetrieve))
      .filter((note) => !entries.some((entry) => entry.type !== 'call' && entry.text.includes(note)));
    const outcomes = history.map((stored): CompressionOutcome => {
      const { outcome } = this.#unrecordedResults.get(stored.record.id) ?? {};
      if (!outcome) return stored;
      // The ledger counts a new result's tokens from its original.
      stored.result.text = outcome.result.text;
      return { ...stored, isNew: true, observedText: outcome.observedText };
    });
    const compressionMs = sumBy(outcomes, ({ record }) => this.#unrecordedResults.get(record.id)?.addedMs ?? 0);
    const addedMs = compressionMs + performance.now() - startTime;
    const requestId = randomUUID();
    this.#openRequests.set(requestId, createPluginExchange(conversation, entries, outcomes, addedMs), {
      size: json.length,
    });
    return { requestId, notes };
  }

  /** Records the request that the `PluginResponse` in `body` answers, unless the service has restarted since. */
  closeRequest(body: unknown): void {
    const response = validateInput(responseSchema, body);
    const exchange = this.#openRequests.get(response.requestId);
    if (!exchange) return;
    this.#openRequests.delete(response.requestId);
    for (const { record } of exchange.outcomes) this.#unrecordedResults.delete(record.id);
    this.#context.events.emit('exchange', addPluginResponse(exchange, response));
  }

  async #parseConversation(json: Buffer): Promise<{ conversation: PluginConversation; entries: ConversationEntry[] }> {
    const conversation = validateInput(conversationSchema, (await this.#bodyCache.parse(json)).fields);
    return { conversation, entries: parseAnthropicRequest(conversation)?.entries ?? [] };
  }

  /** Gives the latest results of the same call their original text, by which the pipeline detects a repeated call. */
  async #restoreRepeatedResults(
    history: readonly HistoryOutcome[],
    entries: readonly ConversationEntry[],
    newIndex: number,
  ): Promise<void> {
    const newResult = entries[newIndex];
    const call = entries.findLast(
      (entry) => entry.type === 'call' && newResult?.type === 'result' && entry.id === newResult.callId,
    );
    if (call?.type !== 'call') return;
    const label = formatCallLabel(classifyToolCall(call));
    const repeats = history.filter(({ record }) => record.label === label).slice(-COMPARED_REPEAT_COUNT);
    for (const { result, record } of repeats)
      if (record.hash && record.text)
        result.text = (await this.#context.store.original(record.hash))?.text ?? result.text;
  }

  #createPolicy({ project, model, canRetrieve, usesLongCacheTtl }: PluginConversation): CompressionPolicy {
    const { settings, paths } = this.#context;
    const { level, paused, prices } = settings.current;
    return {
      level,
      paused,
      neverTouch: listExclusions(settings.current, () => project),
      retrievable: canRetrieve,
      // A stored result cannot be expanded once its source is gone, so a back-reference needs retrieval.
      allowBackReferences: canRetrieve,
      canStartClearing: true,
      prices: resolveRelativePrices(model, usesLongCacheTtl, prices),
      modelsDir: paths.models,
    };
  }
}

/** A note is not tool output to the model, so it contains no text of the result. */
const formatDanglingReferenceNote = ({ hash }: CompressionRecord, canRetrieve: boolean): string =>
  `The "same as" markers in the result with hash=${hash} refer to output that is no longer in this conversation. ` +
  (canRetrieve ? `${RETRIEVE_TOOL_NAME} returns that result in full.` : 'Repeat its call to see those lines.');
