import { isDeepStrictEqual } from 'node:util';
import type { ContentKind } from '../compress/types.ts';
import type { ReferenceSource } from '../dedupe/types.ts';
import { WriteSourceCache } from '../dedupe/write-sources.ts';
import { splitEnvelope } from '../envelope/index.ts';
import type { CompressionRecord } from '../store/types.ts';
import { classifyToolCall, serializeToolInput } from '../tool-call/index.ts';
import { formatCallLabel } from '../tool-call/label.ts';
import { RETRIEVE_TOOL_NAME } from '../tool-call/tool-patterns.ts';
import type { ToolCall } from '../tool-call/types.ts';
import { appendToGroup, incrementCount } from '../util/collections.ts';
import type { MessageEntry, ToolCallEntry, ToolResultEntry } from '../wire/types.ts';
import { findOutputProducer } from './saved-output.ts';

const MAX_QUERY_CHARS = 1500;
const CHARS_PER_TOKEN = 4;
/** After this many retrievals or repeated calls for one content kind, lossy compression of that kind stops. */
const BACKOFF_THRESHOLD = 2;
/** Blocks that agents insert into user messages. */
const AGENT_TAG = /<(system-reminder|environment_context|user_instructions|INSTRUCTIONS)>[\s\S]*?(<\/\1>|$)/g;

interface SentResult {
  result: ToolResultEntry;
  record: CompressionRecord;
}

/** Records outlive a request, so the history is not searched again for each one. */
const diffFlags = new WeakMap<CompressionRecord, boolean>();

function containsDiff(record: CompressionRecord, text: string): boolean {
  const isDiff = diffFlags.get(record) ?? text.includes('\n@@ -');
  diffFlags.set(record, isDiff);
  return isDiff;
}

/** What the model has read up to the current entry of one request. Entries must be added in order. */
export class ConversationState {
  #clearedResults: ReadonlySet<ToolResultEntry> = new Set();
  /** The sources of the first `entryCount` entries, so that each of many new results adds only its own. */
  #sourceList = { entryCount: 0, sources: [] as ReferenceSource[] };
  readonly #calls = new Map<string, ToolCallEntry>();
  readonly #entries: (SentResult | ToolCallEntry)[] = [];
  readonly #resultsByLabel = new Map<string, SentResult[]>();
  readonly #lossyRecords: CompressionRecord[] = [];
  readonly #recordIds = new Set<string>();
  readonly #refetchCounts = new Map<ContentKind, number>();
  readonly #userMessages: string[] = [];
  readonly #writeSources: WriteSourceCache;
  #userText?: string;
  #lastAssistantText = '';
  #charCount = 0;

  constructor(writeSources = new WriteSourceCache()) {
    this.#writeSources = writeSources;
  }

  /** The results that pruning removes from the model's context. */
  get clearedResults(): ReadonlySet<ToolResultEntry> {
    return this.#clearedResults;
  }

  set clearedResults(results: ReadonlySet<ToolResultEntry>) {
    this.#clearedResults = results;
    this.#sourceList = { entryCount: 0, sources: [] };
  }

  addEntry(entry: MessageEntry | ToolCallEntry): void {
    if (entry.type === 'call') {
      this.#calls.set(entry.id, entry);
      this.#entries.push(entry);
      if (entry.name.endsWith(RETRIEVE_TOOL_NAME) || entry.name === 'exec')
        this.#recordRetrieval(serializeToolInput(entry));
      return;
    }
    this.#charCount += entry.text.length;
    if (entry.type === 'user') {
      this.#userMessages.push(entry.text);
      this.#userText = undefined;
    }
    if (entry.type === 'assistant') this.#lastAssistantText = entry.text;
  }

  addResult(result: ToolResultEntry, record: CompressionRecord): void {
    this.#charCount += (record.text ?? result.text).length;
    // A purge erases labels, and back-references identify their source by its label.
    const label = record.label || formatCallLabel(classifyToolCall(this.findCall(result)));
    const sentResult = { result, record: record.label ? record : { ...record, label } };
    this.#entries.push(sentResult);
    appendToGroup(this.#resultsByLabel, label, sentResult);
    this.#recordIds.add(record.id);
    if (record.needsRetrieve) this.#lossyRecords.push(record);
    if (record.skipped === 'repeated' && record.kind) this.#countRefetch(record.kind);
  }

  findCall(result: ToolResultEntry): ToolCallEntry | undefined {
    return this.#calls.get(result.callId);
  }

  /** Returns the call of `result`, with its `producer` if it reads the saved output of an earlier call. */
  resolveCall(result: ToolResultEntry): ToolCall | undefined {
    const call = this.findCall(result);
    const getHistory = () =>
      this.#entries.flatMap((item) => {
        const earlierCall = 'record' in item && this.findCall(item.result);
        return earlierCall ? { call: earlierCall, resultText: item.result.text } : [];
      });
    const producer = call && findOutputProducer(call, getHistory);
    return producer ? { ...call, producer } : call;
  }

  /** Whether every source that `record` references has been added. */
  containsDependencies(record: CompressionRecord): boolean {
    return record.reliesOn.every((id) => this.#recordIds.has(id) || this.#containsWriteSource(id));
  }

  get query(): string {
    this.#userText ??=
      this.#userMessages.findLast((text) => text.replace(AGENT_TAG, '').trim())?.replace(AGENT_TAG, '') ?? '';
    return `${this.#userText.trim().slice(0, MAX_QUERY_CHARS)}\n${this.#lastAssistantText.slice(-MAX_QUERY_CHARS / 3)}`.trim();
  }

  get contextTokens(): number {
    return Math.round(this.#charCount / CHARS_PER_TOKEN);
  }

  get backedOffKinds(): ContentKind[] {
    return [...this.#refetchCounts]
      .filter(([, refetchCount]) => refetchCount >= BACKOFF_THRESHOLD)
      .map(([kind]) => kind);
  }

  /** The texts that a new result may reference. */
  get sources(): ReferenceSource[] {
    const { entryCount, sources } = this.#sourceList;
    for (const item of this.#entries.slice(entryCount)) {
      if ('type' in item) {
        const source = this.#writeSources.getSource(item);
        if (source) sources.push(source);
      } else if (!item.result.image) {
        const { id, label, numbering, text = item.result.text } = item.record;
        // A cleared result's call stays visible, and counts in names such as "the 2nd Read".
        const isCleared = this.#clearedResults.has(item.result);
        const source = { id, callId: item.result.callId, label, numbering, text: isCleared ? '' : text };
        sources.push(source);
        if (!isCleared && !numbering && containsDiff(item.record, text)) sources.push({ ...source, isDiff: true });
      }
    }
    this.#sourceList.entryCount = this.#entries.length;
    return [...sources];
  }

  /**
   * Detects a repeated call whose earlier result was insufficient: the same output was sent with omissions, or as a
   * back-reference to an identical copy. Returns the record of that earlier result.
   */
  findRepeatedCall(result: ToolResultEntry, label: string): CompressionRecord | undefined {
    const sameCallResults = (this.#resultsByLabel.get(label) ?? []).filter(
      (item) =>
        item.result.callId !== result.callId &&
        !this.clearedResults.has(item.result) &&
        !item.result.image === !result.image,
    );
    const [last, previous] = [sameCallResults.at(-1), sameCallResults.at(-2)];
    const getPayload = ({ image, text }: ToolResultEntry) => image?.encodedImage.data ?? splitEnvelope(text).payload;
    const hasSamePayload = (sent?: SentResult) => sent && getPayload(sent.result) === getPayload(result);
    const wasInsufficient = last?.record.needsRetrieve || (last?.record.reliesOn.length && hasSamePayload(previous));
    return wasInsufficient && hasSamePayload(last) ? last.record : undefined;
  }

  /** Returns the earlier text results whose calls have the same name and input as that of `result`. */
  listIdenticalCalls(result: ToolResultEntry): SentResult[] {
    const { name, input } = this.findCall(result) ?? {};
    return this.#entries.filter((item): item is SentResult => {
      const call = 'record' in item && !item.result.image ? this.findCall(item.result) : undefined;
      return call !== undefined && call.name === name && isDeepStrictEqual(call.input, input);
    });
  }

  /** `id` starts with its call's ID, which an agent may use for several calls. */
  #containsWriteSource(id: string): boolean {
    const isSource = (call: ToolCallEntry) => id.startsWith(call.id) && this.#writeSources.getSource(call)?.id === id;
    const latestCall = this.#calls.get(id.slice(0, id.lastIndexOf(':')));
    if (!latestCall) return false;
    return isSource(latestCall) || this.#entries.some((item) => 'type' in item && isSource(item));
  }

  #recordRetrieval(input: string): void {
    const index = this.#lossyRecords.findIndex((record) => record.hash && input.includes(record.hash));
    // Removing the record makes further pages of one original count as one retrieval.
    const [record] = index === -1 ? [] : this.#lossyRecords.splice(index, 1);
    if (record?.kind) this.#countRefetch(record.kind);
  }

  #countRefetch(kind: ContentKind): void {
    incrementCount(this.#refetchCounts, kind);
  }
}
