import type { Level } from '../compress/types.ts';
import { decideOrPassThrough } from '../library/process-entries.ts';
import { ConversationState } from '../pipeline/conversation-state.ts';
import { computeRecordKey } from '../pipeline/record-keys.ts';
import type { CompressionPolicy } from '../pipeline/types.ts';
import type { CompressionRecord, Store } from '../store/types.ts';
import type { TokenCounter } from '../tokens/count.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { getEntryContent } from '../wire/entries.ts';
import type { ConversationEntry, ToolResultEntry } from '../wire/types.ts';
import { SectionTotals } from './section-totals.ts';
import { ENTRY_LABELS, getResultLabel } from './spending-labels.ts';

/** The token count of a longer text is extrapolated from this many characters. */
const MAX_COUNTED_CHARS = 500_000;

export interface ReplayOptions extends Pick<CompressionPolicy, 'neverTouch'> {
  /** Without it, no compression is simulated. */
  level?: Level;
  /** Counts the tokens of results that are compressed. The default is the estimate, which is several times faster. */
  countTokens?: TokenCounter;
  /** The user's store, whose records show which results were actually forwarded compressed. */
  sent?: Pick<Store, 'getRecords'>;
}

export interface ReplayedResult {
  result: ToolResultEntry;
  record: CompressionRecord;
  /** The provider received `record.text`. Otherwise the compression is simulated. */
  wasForwarded: boolean;
}

/** Runs one conversation through the pipeline entry by entry, without writing to a store. Counts o200k tokens. */
export class ConversationReplay {
  readonly entries: ConversationEntry[] = [];
  /** The results that lack some of their text, oldest first. */
  lossyResults: ReplayedResult[] = [];
  /** A result was actually forwarded compressed, so the recorded usage already includes Headroom's effect. */
  wasProxied = false;
  /** The tokens that the provider received, by spending label. */
  readonly sentTokens = new SectionTotals();
  /** By content kind: the tokens that Headroom did remove, and those that it would have removed. */
  readonly realizedSavings = new SectionTotals();
  readonly simulatedSavings = new SectionTotals();
  readonly #totals = [this.sentTokens, this.realizedSavings, this.simulatedSavings];
  readonly #options: ReplayOptions;
  readonly #results = new Map<ConversationEntry, ReplayedResult>();
  #state = new ConversationState();

  constructor(options: ReplayOptions) {
    this.#options = options;
  }

  async appendEntries(entries: readonly ConversationEntry[]): Promise<void> {
    for (const entry of entries) {
      if (entry.type === 'result') await this.#appendResult(entry);
      else {
        this.sentTokens.append(ENTRY_LABELS[entry.type], estimateTokens(getEntryContent(entry)));
        for (const savings of [this.realizedSavings, this.simulatedSavings]) savings.append('', 0);
      }
      this.#updateState(entry);
      this.entries.push(entry);
    }
  }

  /** Truncates the history to its first `entryCount` entries. */
  rewind(entryCount: number): void {
    if (entryCount >= this.entries.length) return;
    for (const removed of this.entries.splice(entryCount)) this.#results.delete(removed);
    for (const totals of this.#totals) totals.rewind(entryCount);
    this.lossyResults = this.lossyResults.filter(({ result }) => this.#results.has(result));
    this.#state = new ConversationState();
    for (const entry of this.entries) this.#updateState(entry);
  }

  /** Call after each billed request. */
  markSent(): void {
    for (const totals of this.#totals) totals.markSent();
  }

  getRecord(entry: ConversationEntry): CompressionRecord | undefined {
    return this.#results.get(entry)?.record;
  }

  #updateState(entry: ConversationEntry): void {
    const replayed = this.#results.get(entry);
    if (replayed) this.#state.addResult(replayed.result, replayed.record);
    else if (entry.type !== 'result') this.#state.addEntry(entry);
  }

  async #appendResult(result: ToolResultEntry): Promise<void> {
    const replayed = await this.#replayResult(result);
    const { record, wasForwarded } = replayed;
    this.#results.set(result, replayed);
    if (record.needsRetrieve) this.lossyResults.push(replayed);
    this.wasProxied ||= wasForwarded;

    const countTokens = (record.text !== undefined && this.#options.countTokens) || estimateTokens;
    const originalTokens = countSampledTokens(result.text, countTokens);
    const savedTokens = record.text === undefined ? 0 : originalTokens - countSampledTokens(record.text, countTokens);
    const realizedTokens = wasForwarded ? savedTokens : 0;
    const { kind = '' } = record;
    this.sentTokens.append(getResultLabel(record.kind, this.#state.findCall(result)), originalTokens - realizedTokens);
    this.realizedSavings.append(kind, record.skipped === 'retrieved' ? -originalTokens : realizedTokens);
    this.simulatedSavings.append(kind, savedTokens - realizedTokens);
  }

  async #replayResult(result: ToolResultEntry): Promise<ReplayedResult> {
    const { sent, level, neverTouch } = this.#options;
    const storedRecords = await sent?.getRecords([computeRecordKey(result)]);
    const forwardedRecord = storedRecords?.find(
      (record) => record.text !== undefined && this.#state.containsDependencies(record),
    );
    const policy = {
      level: level ?? 'lossless',
      paused: !level,
      neverTouch,
      retrievable: true,
      allowBackReferences: true,
    };
    const record = forwardedRecord ?? (await decideOrPassThrough(result, this.#state, policy)).record;
    return { result, record, wasForwarded: forwardedRecord !== undefined };
  }
}

const countSampledTokens = (text: string, countTokens: TokenCounter): number =>
  Math.round(countTokens(text.slice(0, MAX_COUNTED_CHARS)) * Math.max(1, text.length / MAX_COUNTED_CHARS));
