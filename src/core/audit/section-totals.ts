import { incrementCount, sumBy } from '../util/collections.ts';

/** `history` was in an earlier request too, and `added` is sent for the first time. */
export const ENTRY_SECTIONS = ['history', 'added'] as const;
export type EntrySection = (typeof ENTRY_SECTIONS)[number];

/** Running token totals of a prompt's entries, by section and key. Each entry is added and removed in constant time. */
export class SectionTotals {
  readonly history = new Map<string, number>();
  readonly added = new Map<string, number>();
  readonly #entries: [key: string, tokens: number][] = [];
  #sentEntryCount = 0;

  append(key: string, tokens: number): void {
    this.#entries.push([key, tokens]);
    if (tokens !== 0) incrementCount(this.added, key, tokens);
  }

  /** Keeps the first `entryCount` entries. */
  rewind(entryCount: number): void {
    for (const [offset, [key, tokens]] of this.#entries.splice(entryCount).entries())
      incrementCount(entryCount + offset < this.#sentEntryCount ? this.history : this.added, key, -tokens);
    this.#sentEntryCount = Math.min(this.#sentEntryCount, entryCount);
  }

  /** Moves the added entries to the history. */
  markSent(): void {
    for (const [key, tokens] of this.added) incrementCount(this.history, key, tokens);
    this.added.clear();
    this.#sentEntryCount = this.#entries.length;
  }

  sumTokens(section: EntrySection): number {
    return sumBy([...this[section].values()], (tokens) => tokens);
  }
}
