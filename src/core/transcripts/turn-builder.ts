import type { JsonObject } from '../util/json.ts';
import type { ToolDeclaration } from '../wire/types.ts';
import type { ClientTraits, ScanProgress, TranscriptEntry, TranscriptRequest, TranscriptTurn } from './types.ts';

/** Assembles transcript rows into turns. A response may span several rows, with results between them. */
export class TurnBuilder {
  tools: ToolDeclaration[] = [];
  directory = '';
  readonly client: ClientTraits = {};
  readonly #finishedTurns: TranscriptTurn[] = [];
  #openTurn?: TranscriptTurn;
  #pendingEntries: TranscriptEntry[] = [];
  #retainedEntryCount = 0;

  /** Number of entries in the history. */
  get entryCount(): number {
    return (
      this.#retainedEntryCount +
      (this.#openTurn?.inputEntries.length ?? 0) +
      (this.#openTurn?.responseEntries.length ?? 0) +
      this.#pendingEntries.length
    );
  }

  /** The request whose response is being read. */
  get request(): TranscriptRequest | undefined {
    return this.#openTurn?.request;
  }

  /** Queues `entries` as input of the next request. */
  addInput(entries: readonly TranscriptEntry[]): void {
    this.#pendingEntries.push(...entries.filter(hasContent));
  }

  /** Starts a turn, or appends to the open turn if its request has the same id. */
  addResponse(request: TranscriptRequest, entries: readonly TranscriptEntry[]): void {
    const turn = this.#openTurn?.request?.id === request.id ? this.#openTurn : this.#beginTurn();
    turn.request = request;
    turn.responseEntries.push(...entries.filter(hasContent));
  }

  /** Truncates the history to `entryCount` entries, as after a rewind or compaction. */
  rewind(entryCount: number): void {
    if (entryCount >= this.entryCount) return;
    this.end();
    this.#retainedEntryCount = entryCount;
  }

  end(): void {
    if (this.#pendingEntries.length > 0) this.#beginTurn();
    this.#closeTurn();
  }

  /** Removes and returns the turns that no later row can change. */
  takeFinishedTurns(): TranscriptTurn[] {
    return this.#finishedTurns.splice(0);
  }

  #beginTurn(): TranscriptTurn {
    this.#closeTurn();
    this.#openTurn = {
      retainedEntryCount: this.#retainedEntryCount,
      inputEntries: this.#pendingEntries,
      responseEntries: [],
      tools: this.tools,
      directory: this.directory,
      client: { ...this.client },
    };
    this.#pendingEntries = [];
    return this.#openTurn;
  }

  #closeTurn(): void {
    if (!this.#openTurn) return;
    this.#retainedEntryCount += this.#openTurn.inputEntries.length + this.#openTurn.responseEntries.length;
    this.#finishedTurns.push(this.#openTurn);
    this.#openTurn = undefined;
  }
}

const hasContent = (entry: TranscriptEntry): boolean =>
  entry.type === 'call' || entry.type === 'result' || !!entry.text;

/** Handles one row. Returns `false` if the row's type is not used. */
export type RowHandler = (row: JsonObject) => boolean;

export async function* buildTurns(
  rows: AsyncIterable<JsonObject> | Iterable<JsonObject>,
  progress: ScanProgress,
  createRowHandler: (builder: TurnBuilder, progress: ScanProgress) => RowHandler,
): AsyncIterable<TranscriptTurn> {
  const builder = new TurnBuilder();
  const handleRow = createRowHandler(builder, progress);
  for await (const row of rows) {
    if (!handleRow(row)) progress.skipped.otherRows++;
    yield* builder.takeFinishedTurns();
  }
  builder.end();
  yield* builder.takeFinishedTurns();
}
