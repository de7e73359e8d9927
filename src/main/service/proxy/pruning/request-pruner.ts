import type { AppliedExtras } from '../../../../core/extras/types.ts';
import type { CompressionOutcome } from '../../../../core/pipeline/types.ts';
import { formatIndexNote, formatPlaceholder } from '../../../../core/pruning/markers.ts';
import { findNoteLocation, locateNotes } from '../../../../core/pruning/notes.ts';
import { computeKeepCount, resizeToolUses } from '../../../../core/pruning/provider-edit.ts';
import { estimateTokens } from '../../../../core/tokens/estimate.ts';
import { sumBy } from '../../../../core/util/collections.ts';
import type { JsonObject } from '../../../../core/util/json.ts';
import { toMessageItems } from '../../../../core/wire/content.ts';
import type { ClearingReport, ToolResultEntry, ToolUse } from '../../../../core/wire/types.ts';
import type { AnchoredBoundary } from './boundary-store.ts';
import { planBoundary } from './plan-boundary.ts';
import type { EditedRequest, PruningContext, PruningInput } from './types.ts';

/** Prunes one request: replays its conversation's boundaries, and adds one if the cache has expired. */
export class RequestPruner {
  /** Set by `addProviderEdit` if it has changed the request. */
  editedRequest?: EditedRequest;
  readonly #input: PruningInput;
  readonly #context: PruningContext;
  readonly #messages: JsonObject[];
  #boundaries: AnchoredBoundary[] = [];
  #plannedBoundary?: AnchoredBoundary;
  #oldOutcomeCount = 0;
  #cleared: CompressionOutcome[] = [];
  #sentOutcomes: CompressionOutcome[] = [];
  #notesByMessageIndex = new Map<number, string[]>();
  #prunedTokens = 0;
  #applied: AppliedExtras = {};
  #uses: ToolUse[] = [];
  #report?: ClearingReport;
  #isEditRejected = false;

  constructor(input: PruningInput, context: PruningContext) {
    this.#input = input;
    this.#context = context;
    this.#messages = toMessageItems(input.body[input.wire.listField]);
  }

  /** Whether the request has a boundary. Valid after `pruneOutcomes`. */
  get isPruned(): boolean {
    return this.#boundaries.length > 0;
  }

  /** Call before the new results are compressed, which must not refer to those that it returns. */
  async findClearedResults(oldOutcomes: readonly CompressionOutcome[]): Promise<Set<ToolResultEntry>> {
    const { exchange, isTokenCount } = this.#input;
    const { boundaries: boundaryStore, expiry, onError } = this.#context;
    const recordIds = oldOutcomes.map(({ record }) => record.id);
    this.#oldOutcomeCount = oldOutcomes.length;
    if (recordIds[0] === undefined) return new Set();
    const idleMs = isTokenCount ? 0 : expiry.recordRequest(recordIds[0], exchange.at);
    const boundaries = await boundaryStore.load([...new Set(recordIds)]);
    this.#boundaries = boundaries;
    if (boundaries.at(-1)?.edit?.stopReason) return new Set();
    const getClearedResults = () =>
      new Set(selectCleared(oldOutcomes, this.#withPlannedBoundary()).map(({ result }) => result));
    const history = { oldOutcomes, boundaries, clearedResults: getClearedResults(), idleMs };
    this.#plannedBoundary = (await planBoundary(this.#input, history, this.#context).catch(onError)) ?? undefined;
    return this.#plannedBoundary ? getClearedResults() : history.clearedResults;
  }

  /** Stores what is new, and returns `outcomes` with the texts to send: placeholders, and results with a note. */
  async pruneOutcomes(outcomes: readonly CompressionOutcome[]): Promise<readonly CompressionOutcome[]> {
    await this.#storeLatestBoundary(outcomes).catch(this.#context.onError);
    if (!this.isPruned) return outcomes;
    this.#cleared = selectCleared(outcomes, this.#boundaries);
    const placeholdersById = new Map(
      this.#boundaries.flatMap(({ clearedIds, placeholder }) => clearedIds.map((id) => [id, placeholder])),
    );
    const allNotes = this.#boundaries.flatMap(({ notes }) => notes);
    const notes = locateNotes(allNotes, outcomes, this.#messages);
    this.#notesByMessageIndex = notes.textsByMessageIndex;
    this.#prunedTokens = -sumBy(notes.texts, estimateTokens);
    this.#sentOutcomes = outcomes.map((outcome) => {
      const { result, record } = outcome;
      const [placeholder, noteTexts] = [placeholdersById.get(record.id), notes.textsByResultId.get(record.id)];
      if (!placeholder && !noteTexts) return outcome;
      let text = record.text ?? result.text;
      if (placeholder) {
        const { hash, sentTokens } = this.#context.originals.measure(outcome);
        text = formatPlaceholder(placeholder, hash);
        this.#prunedTokens += sentTokens - estimateTokens(text);
      }
      return { ...outcome, record: { ...record, text: [text, ...(noteTexts ?? [])].join('\n') } };
    });
    return this.#sentOutcomes;
  }

  /** Call before any message is inserted into `json`. */
  addMessageNotes(json: Buffer): Buffer {
    const { wire, storedItemCount } = this.#input;
    const sentNotes = [...this.#notesByMessageIndex].flatMap(([index, texts]): [number, string[]][] =>
      index < storedItemCount ? [] : [[index - storedItemCount, texts]],
    );
    return wire.clearing?.appendMessageTexts(json, new Map(sentNotes)) ?? json;
  }

  /** Call last, so that the fallback has every other change. The savings are recorded in `applied`. */
  addProviderEdit(json: Buffer, applied: AppliedExtras): Buffer {
    const { wire, body, exchange, isPartial } = this.#input;
    this.#applied = Object.assign(applied, { prunedTokens: this.#prunedTokens });
    const { edit } = this.#boundaries.at(-1) ?? {};
    if (!edit || edit.stopReason || isPartial || !wire.clearing?.acceptsEdit(body)) return json;
    this.#uses = resizeToolUses(wire.clearing.listToolUses(body), this.#sentOutcomes);
    this.editedRequest = {
      headers: wire.clearing.getEditHeaders(exchange.requestHeaders),
      fallbackJson: json,
      onFallback: () => {
        this.#isEditRejected = true;
      },
    };
    return wire.clearing.addEdit(json, body, computeKeepCount(this.#uses, edit), edit.excludedTools);
  }

  /** `event` is a complete response or the next event of a stream. */
  handleEvent(event: JsonObject): void {
    const report = this.editedRequest && this.#input.wire.clearing?.parseReport(event);
    if (!report) return;
    this.#report = report;
    this.#applied.prunedTokens = this.#prunedTokens + report.tokenCount;
  }

  /** Call when the response has ended. */
  handleEnd(): void {
    const { exchange, isTokenCount } = this.#input;
    const { monitor, originals, onError } = this.#context;
    if (isTokenCount) return;
    void originals.renewIfDue(this.#cleared, this.#boundaries).catch(onError);
    const boundary = this.#boundaries.at(-1);
    // If the request also fails without the edit, the edit was not the cause.
    if (!boundary?.edit || exchange.status !== 200) return;
    const { edit } = boundary;
    if (this.#isEditRejected) monitor.handleRejection({ ...boundary, edit });
    else if (this.#report) monitor.checkResponse({ ...boundary, edit }, this.#uses, this.#report.useCount, exchange);
  }

  #withPlannedBoundary(): AnchoredBoundary[] {
    const planned = this.#plannedBoundary;
    return planned
      ? [...this.#boundaries.filter(({ anchorId }) => anchorId !== planned.anchorId), planned]
      : this.#boundaries;
  }

  /** Stores the planned boundary, or a further note if the request lacks those of the latest, as in a fork. */
  async #storeLatestBoundary(outcomes: readonly CompressionOutcome[]): Promise<void> {
    const { boundaries: boundaryStore, originals } = this.#context;
    const boundaries = this.#withPlannedBoundary();
    let latest = boundaries.at(-1);
    if (!latest || this.#input.isTokenCount) return;
    const lacksNote =
      latest.edit && !latest.edit.stopReason && !locateNotes(latest.notes, outcomes, this.#messages).texts[0];
    if (!this.#plannedBoundary && !lacksNote) return;
    const cleared = selectCleared(outcomes, boundaries);
    const indexHash = latest.edit && originals.createIndex(cleared).hash;
    if (indexHash) {
      const location = findNoteLocation(outcomes.slice(this.#oldOutcomeCount), this.#messages);
      if (!location) return;
      latest = { ...latest, notes: [...latest.notes, { text: formatIndexNote(indexHash), indexHash, location }] };
    }
    await originals.ensureStored(cleared, indexHash ? [indexHash] : []);
    await boundaryStore.save(latest);
    this.#boundaries = boundaries.with(-1, latest);
  }
}

function selectCleared(
  outcomes: readonly CompressionOutcome[],
  boundaries: readonly AnchoredBoundary[],
): CompressionOutcome[] {
  const clearedIds = new Set(boundaries.flatMap((boundary) => boundary.clearedIds));
  return outcomes.filter(({ record }) => clearedIds.has(record.id));
}
