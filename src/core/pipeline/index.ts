import { WriteSourceCache } from '../dedupe/write-sources.ts';
import { FeatureUsageFlag } from '../store/feature-state.ts';
import type { CompressionRecord, Store } from '../store/types.ts';
import { isExcludedCall } from '../tool-call/exclusions.ts';
import { NO_YIELD, type YieldFunction } from '../util/async.ts';
import { type JsonEdit, serializeMembers } from '../wire/body/splice.ts';
import { findFirstNewEntryIndex } from '../wire/entries.ts';
import { createImageReplacementParts } from '../wire/images.ts';
import type { Conversation, ToolResultEntry } from '../wire/types.ts';
import { ConversationState } from './conversation-state.ts';
import { createPassthroughRecord, decideCompression } from './decision.ts';
import { CompressionRecordCache, type RecordsByKey } from './record-cache.ts';
import { computeRecordKeys, type RecordKeys } from './record-keys.ts';
import {
  createAliasRecords,
  findInheritedRecords,
  type InheritedRecords,
  isAllowedByPolicy,
  selectReplayRecord,
} from './replay.ts';
import { RetentionRefresher } from './retention.ts';
import type { CompressFunction, CompressionOutcome, CompressionPolicy, RecordSlot } from './types.ts';

interface PipelineDependencies {
  store: Store;
  compress: CompressFunction;
  yieldControl?: YieldFunction;
  /** Called for each error that caused a result to be forwarded unchanged. */
  onError(error: unknown): void;
}

interface ResolveOptions {
  /** The parsed request. Results that it shares with an earlier request are not hashed again. */
  body?: unknown;
  /** The client's session id, if it sends one. */
  session?: string;
  /** The request continues a response chain whose start is unknown. */
  isPartial?: boolean;
  /** Stores nothing, as for a token count, whose tools and settings need not be those of the request that follows. */
  isDryRun?: boolean;
  /** The records of results whose text the client has stored, and that therefore cannot be decided again. */
  fixedRecords?: ReadonlyMap<ToolResultEntry, CompressionRecord>;
  /** Given the results that the model has answered, returns those that it will no longer see. Called at most once. */
  findClearedResults?(oldOutcomes: readonly CompressionOutcome[]): Promise<ReadonlySet<ToolResultEntry>>;
}

/** The state of one call of `resolveOutcomes`. */
interface Resolution {
  policy: CompressionPolicy;
  state: ConversationState;
  recordsByKey: RecordsByKey;
  isDryRun: boolean;
  /** After one failure the store is not tried again, so that a lock costs one timeout per request. */
  hasStoreFailed: boolean;
}

/**
 * Guarantees stable replay: reuses each known result's stored record, and creates and stores one for each new result.
 */
export class CompressionPipeline {
  /** Whether any image has been compressed, in which case requests must be parsed with their images for replay. */
  readonly images: FeatureUsageFlag;
  readonly retention: RetentionRefresher;
  readonly #dependencies: Required<PipelineDependencies>;
  readonly #records: CompressionRecordCache;
  readonly #writeSources = new WriteSourceCache();

  constructor(dependencies: PipelineDependencies) {
    this.#dependencies = { yieldControl: NO_YIELD, ...dependencies };
    this.images = new FeatureUsageFlag(dependencies.store, 'images');
    this.#records = new CompressionRecordCache(dependencies.store, this.#dependencies.yieldControl);
    this.retention = new RetentionRefresher({ ...this.#dependencies, images: this.images, records: this.#records });
  }

  /** Returns the outcome for each tool result. Pass them to `retention` once the request is forwarded. */
  async resolveOutcomes(
    { entries }: Conversation,
    policy: CompressionPolicy,
    options: ResolveOptions = {},
  ): Promise<CompressionOutcome[]> {
    const state = new ConversationState(this.#writeSources);
    const isDryRun = options.isDryRun ?? false;
    const resolution: Resolution = { policy, state, recordsByKey: new Map(), isDryRun, hasStoreFailed: false };
    const keysByResult = await computeRecordKeys(entries, options, this.#dependencies.yieldControl);
    resolution.recordsByKey = await this.#loadRecords(
      [...keysByResult.values()].map(({ key }) => key),
      resolution,
    );
    const firstNewIndex = findFirstNewEntryIndex(entries);
    const newEntries = new Set(entries.slice(firstNewIndex));
    const inherited = await findInheritedRecords(
      [...keysByResult]
        .filter(([, { key, sharedKey }]) => sharedKey && !resolution.recordsByKey.get(key)?.length)
        .map(([result, keys]) => ({ keys, isOld: !newEntries.has(result) })),
      async (keys) => (resolution.hasStoreFailed ? new Map() : this.#loadRecords(keys, resolution)),
    );

    const outcomes: CompressionOutcome[] = [];
    let previousKeys: RecordKeys | undefined;
    for (const entry of entries) {
      if (entry.type !== 'result') {
        state.addEntry(entry);
        if (options.findClearedResults && entry === entries[firstNewIndex - 1])
          state.clearedResults = await options.findClearedResults([...outcomes]);
        continue;
      }
      const keys = keysByResult.get(entry) as RecordKeys;
      const record =
        options.fixedRecords?.get(entry) ??
        selectReplayRecord(resolution.recordsByKey.get(keys.key) ?? [], state, policy);
      const outcome: CompressionOutcome = record
        ? { result: entry, record, isNew: false }
        : await this.#addRecord(entry, keys.key, !newEntries.has(entry), inherited.get(keys), resolution);
      outcome.sharedKey = keys.sharedKey;
      outcome.aliases = createAliasRecords(keys, previousKeys);
      if (!record) for (const alias of outcome.aliases) this.#saveLater(alias, resolution);
      state.addResult(entry, outcome.record);
      outcomes.push(outcome);
      previousKeys = keys;
    }
    return outcomes;
  }

  #loadRecords(keys: readonly string[], resolution: Resolution): Promise<RecordsByKey> {
    return this.#records.load(keys, (error) => this.#handleStoreError(error, resolution));
  }

  /** Gives `result` a record, because it has none that can be replayed. */
  async #addRecord(
    result: ToolResultEntry,
    key: string,
    isOld: boolean,
    inherited: InheritedRecords | undefined,
    resolution: Resolution,
  ): Promise<CompressionOutcome> {
    const { state, policy, recordsByKey } = resolution;
    await this.#dependencies.yieldControl();
    const records = recordsByKey.get(key) ?? [];
    const slot = { result, key, variant: (records.at(-1)?.variant ?? -1) + 1 };
    const parentRecords = inherited?.records.filter(
      (record) => !inherited.isUncertain || isAllowedByPolicy(record, policy),
    );
    const parentRecord = selectReplayRecord(parentRecords ?? [], state, policy);
    let outcome: CompressionOutcome;
    if (parentRecord) {
      // The copy keeps its id, on which later records rely.
      outcome = { result, record: { ...parentRecord, key, variant: slot.variant }, isNew: false };
      this.#saveLater(outcome.record, resolution);
    } else if (isOld && records.length === 0 && !inherited) {
      // The provider received this result without Headroom, so its prompt cache has the uncompressed text.
      const call = state.findCall(result);
      const isExcluded = call && isExcludedCall(call, policy.neverTouch);
      outcome = this.#passThrough(slot, isExcluded ? 'never-touch' : 'sent-before', resolution);
    } else outcome = await this.#decideRecord(slot, resolution);
    recordsByKey.set(key, [...records, outcome.record]);
    return outcome;
  }

  async #decideRecord(slot: RecordSlot, resolution: Resolution): Promise<CompressionOutcome> {
    const { compress, onError } = this.#dependencies;
    const { state, policy } = resolution;
    if (resolution.hasStoreFailed) return this.#passThrough(slot, 'store-failed', resolution);
    const { record, original, observedText } = await decideCompression(slot, state, policy, compress, onError);
    if (slot.variant > 0) record.isReplacement = true;
    const outcome = { result: slot.result, record, observedText, isNew: true };
    // A small result is unchanged under every policy, so the request need not wait for its record.
    if (resolution.isDryRun || record.skipped === 'small') {
      this.#saveLater(record, resolution);
      return outcome;
    }
    try {
      if (original?.picture) await this.images.markInUse();
      outcome.record = await this.#records.save(record, original);
    } catch (error) {
      this.#handleStoreError(error, resolution);
      return this.#passThrough(slot, 'store-failed', resolution);
    }
    if (outcome.record.id === record.id || state.containsDependencies(outcome.record)) return outcome;
    // Another writer stored this variant first, and this request cannot replay its record.
    return this.#decideRecord({ ...slot, variant: slot.variant + 1 }, resolution);
  }

  #passThrough(
    slot: RecordSlot,
    reason: 'sent-before' | 'never-touch' | 'store-failed',
    resolution: Resolution,
  ): CompressionOutcome {
    const record = createPassthroughRecord(slot, resolution.state, reason);
    if (slot.variant > 0) record.isReplacement = true;
    this.#saveLater(record, resolution);
    return { result: slot.result, record, isNew: true };
  }

  #saveLater(record: CompressionRecord, { isDryRun, recordsByKey }: Resolution): void {
    if (!isDryRun) this.#records.saveLater(record, recordsByKey.get(record.key));
  }

  #handleStoreError(error: unknown, resolution: Resolution): void {
    resolution.hasStoreFailed = true;
    this.#dependencies.onError(error);
  }
}

/** Returns the request body edits for the `outcomes` that replace their result. */
export const createResultEdits = (outcomes: readonly CompressionOutcome[]): JsonEdit[] =>
  outcomes.flatMap(({ result: { path, image }, record: { text, picture } }) => {
    if (text === undefined) return [];
    return image
      ? { path, text: serializeMembers(createImageReplacementParts(image, text, picture)), isJson: true }
      : { path, text };
  });
