// Finds the tool results that a recorded agent went on to use. If one is omitted or cleared, it costs a retrieval.
import { containsLine, extractQuotedLines } from '../audit/edits.ts';
import type { ConversationReplay } from '../audit/replay.ts';
import type { Level } from '../compress/types.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { getEntryContent } from '../wire/entries.ts';
import type { ConversationEntry, ToolResultEntry } from '../wire/types.ts';

const WORD = /(?<!\\)\b\w{6,80}|(?<=\\[nrt])\w{6,80}/g;
/** A model cannot guess such a word, so it must have read it. */
const IDENTIFIER = /[a-z][A-Z]|\w_\w|[a-z]\d|\d[a-z]/;

/** Text that a response uses, and that only tool results contain. Results are identified by serial numbers. */
export interface TextNeed {
  /** The latest result whose original contains the text, and its o200k tokens. */
  sourceId: number;
  sourceTokens: number;
  /** By level, the latest result that shows the text as compressed. Absent if none does. */
  shownIn: Partial<Record<Level, number>>;
}

interface IdentifierSource {
  result: ToolResultEntry;
  shownIn: TextNeed['shownIn'];
}

const extractIdentifiers = (text: string): Set<string> =>
  new Set([...new Set(text.match(WORD))].filter((word) => IDENTIFIER.test(word)));

export class NeededTextTracker {
  readonly #replays: ReadonlyMap<Level, ConversationReplay>;
  readonly #results = new WeakMap<ConversationEntry, { id: number; tokens: number }>();
  /** `null` for an identifier that a message or a call contains, which no lever removes. */
  readonly #sources = new Map<string, IdentifierSource | null>();
  #resultCount = 0;

  constructor(replays: ReadonlyMap<Level, ConversationReplay>) {
    this.#replays = replays;
  }

  getResultId(result: ConversationEntry): number {
    return this.#results.get(result)?.id ?? -1;
  }

  /** Call after the replays have appended `entries`. */
  addInput(entries: readonly ConversationEntry[]): void {
    for (const entry of entries) {
      if (entry.type === 'result') this.#addResult(entry);
      else for (const identifier of extractIdentifiers(getEntryContent(entry))) this.#sources.set(identifier, null);
    }
  }

  /** Returns what `entries` need of `history`. Call before the replays append them. */
  addResponse(entries: readonly ConversationEntry[], history: readonly ConversationEntry[]): TextNeed[] {
    const sources: (IdentifierSource | null | undefined)[] = [];
    for (const entry of entries) {
      for (const identifier of extractIdentifiers(getEntryContent(entry))) {
        sources.push(this.#sources.get(identifier));
        this.#sources.set(identifier, null);
      }
      if (entry.type === 'call')
        for (const line of extractQuotedLines(entry)) sources.push(this.#findLineSource(line, history));
    }
    const needs = sources.flatMap((source) => {
      const result = source && this.#results.get(source.result);
      return result ? { sourceId: result.id, sourceTokens: result.tokens, shownIn: source.shownIn } : [];
    });
    return [...new Map(needs.map((need) => [JSON.stringify(need), need])).values()];
  }

  /** Call when the history is replaced by a summary. */
  clear(): void {
    this.#sources.clear();
  }

  #addResult(result: ToolResultEntry): void {
    const id = this.#resultCount++;
    this.#results.set(result, { id, tokens: estimateTokens(result.text) });
    const shownByLevel = [...this.#replays].map(([level, replay]) => {
      const { text, needsRetrieve, reliesOn = [] } = replay.getRecord(result) ?? {};
      return [level, needsRetrieve || reliesOn.length > 0 ? extractIdentifiers(text ?? '') : undefined] as const;
    });
    for (const identifier of extractIdentifiers(result.text)) {
      const previous = this.#sources.get(identifier);
      if (previous === null) continue;
      const shownIn = { ...previous?.shownIn };
      for (const [level, shown] of shownByLevel) if (shown?.has(identifier) ?? true) shownIn[level] = id;
      this.#sources.set(identifier, { result, shownIn });
    }
  }

  #findLineSource(line: string, history: readonly ConversationEntry[]): IdentifierSource | undefined {
    const result = history.findLast((entry) => containsLine(getEntryContent(entry), line));
    if (result?.type !== 'result') return undefined;
    const shownIn: TextNeed['shownIn'] = {};
    for (const [level, replay] of this.#replays) {
      const entry = history.findLast((item) =>
        containsLine(replay.getRecord(item)?.text ?? getEntryContent(item), line),
      );
      if (entry) shownIn[level] = this.getResultId(entry);
    }
    return { result, shownIn };
  }
}
