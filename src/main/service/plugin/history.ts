// Claude Code stores a result as the plugin rewrote it, so a history holds compressed text that can no longer change.
import { LRUCache } from 'lru-cache';
import { ConversationState } from '../../../core/pipeline/conversation-state.ts';
import { createPassthroughRecord } from '../../../core/pipeline/decision.ts';
import type { CompressionOutcome } from '../../../core/pipeline/types.ts';
import { FeatureStateStore } from '../../../core/store/feature-state.ts';
import type { CompressionRecord, Store } from '../../../core/store/types.ts';
import { hashText } from '../../../core/util/hash.ts';
import { HOUR_MS } from '../../../core/util/time.ts';
import { getEntryContent } from '../../../core/wire/entries.ts';
import type { ConversationEntry, ToolCallEntry, ToolResultEntry } from '../../../core/wire/types.ts';
import { yieldToEventLoop } from '../scheduler.ts';

/** The decision on one result. Stored as JSON: do not rename properties. */
interface IssuedResult {
  record: Omit<CompressionRecord, 'text'>;
  isRewritten: boolean;
  /** Of the trimmed text that the plugin was given. Claude Code may append reminders to that text. */
  textLength: number;
  textHash: string;
}

export interface HistoryOutcome extends CompressionOutcome {
  /** The result refers to earlier text that a compaction or clearing has removed. */
  hasDanglingReference: boolean;
}

const KEY_DIGITS = 32;
/** Loading an entry renews its retention, so the TTL is also the renewal interval. */
const CACHE_OPTIONS = { max: 20_000, ttl: HOUR_MS };

/** Maps the results of a stored history back to their compression records. */
export class PluginHistory {
  readonly #store: Store;
  readonly #issuedResults: FeatureStateStore<IssuedResult>;
  readonly #cache = new LRUCache<string, { issued?: IssuedResult }>(CACHE_OPTIONS);

  constructor(store: Store) {
    this.#store = store;
    this.#issuedResults = new FeatureStateStore(store, 'plugin');
  }

  /** Stores the `outcomes` of new results in `entries`. Call it before the plugin gets their text. */
  async saveOutcomes(entries: readonly ConversationEntry[], outcomes: readonly CompressionOutcome[]): Promise<void> {
    const keys = await computeResultKeys(entries);
    for (const { result, record } of outcomes) {
      const { text, ...fields } = record;
      const issuedText = (text ?? result.text).trim();
      const issued = {
        record: fields,
        isRewritten: text !== undefined,
        textLength: issuedText.length,
        textHash: hashText(issuedText),
      };
      const key = keys.get(result) as string;
      await this.#issuedResults.replace(key, issued);
      this.#cache.set(key, { issued });
    }
  }

  /**
   * Returns an outcome for each result in `entries`, true to the text that the model reads. A result that Claude Code
   * has cleared, or stored before the service answered, counts as unchanged.
   */
  async loadOutcomes(entries: readonly ConversationEntry[]): Promise<HistoryOutcome[]> {
    const keys = await computeResultKeys(entries);
    await this.#fillCache([...keys.values()]);
    const state = new ConversationState();
    const outcomes: HistoryOutcome[] = [];
    for (const result of entries) {
      if (result.type !== 'result') {
        state.addEntry(result);
        continue;
      }
      await yieldToEventLoop();
      const key = keys.get(result) as string;
      const { issued } = this.#cache.get(key) ?? {};
      const record =
        issued && hashText(result.text.trim().slice(0, issued.textLength)) === issued.textHash
          ? { ...issued.record, text: issued.isRewritten ? result.text : undefined }
          : createPassthroughRecord({ result, key: hashText(key + result.text), variant: 0 }, state, 'sent-before');
      outcomes.push({ result, record, isNew: false, hasDanglingReference: !state.containsDependencies(record) });
      state.addResult(result, record);
    }
    return outcomes;
  }

  async #fillCache(keys: readonly string[]): Promise<void> {
    const missingKeys = keys.filter((key) => !this.#cache.has(key));
    if (missingKeys.length === 0) return;
    const issuedByKey = await this.#issuedResults.load(missingKeys);
    for (const key of missingKeys) this.#cache.set(key, { issued: issuedByKey.get(key) });
    const hashes = [...issuedByKey.values()].flatMap(({ record }) => record.hash ?? []);
    if (hashes.length > 0) await this.#store.renew([], hashes);
  }
}

/** A key covers the call and the index of the part, but not the text, which the plugin changes. */
async function computeResultKeys(entries: readonly ConversationEntry[]): Promise<Map<ToolResultEntry, string>> {
  const calls = new Map<string, ToolCallEntry>();
  const keys = new Map<ToolResultEntry, string>();
  let partIndex = 0;
  for (const [index, entry] of entries.entries()) {
    if (entry.type === 'call') calls.set(entry.id, entry);
    if (entry.type !== 'result') continue;
    await yieldToEventLoop();
    const [call, previous] = [calls.get(entry.callId), entries[index - 1]];
    partIndex = previous?.type === 'result' && previous.callId === entry.callId ? partIndex + 1 : 0;
    keys.set(entry, hashText(`${entry.callId}\n${partIndex}\n${call ? getEntryContent(call) : ''}`, KEY_DIGITS));
  }
  return keys;
}
