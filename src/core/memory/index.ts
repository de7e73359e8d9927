import type { SqliteConnection } from '../db/sqlite.ts';
import { HeadroomError } from '../errors.ts';
import { parseMemoryExport, serializeMemories } from './import-export.ts';
import { DEFAULT_IMPORTANCE, type MemoryInput, type MemoryPageQuery, type MemoryUpdate } from './input-schemas.ts';
import { MAX_RANKED_ROWS } from './keyword-index.ts';
import { createMemoryRepository, type MemoryRepository } from './repository.ts';
import { importMemories, reviseMemory, saveMemory } from './save.ts';
import { getCallerAudienceKeys, resolveMemoryOwner } from './scopes.ts';
import { findRelatedMemories, searchMemories } from './search.ts';
import type {
  EmbedFunction,
  Memory,
  MemoryCaller,
  MemoryDetail,
  MemoryImportResult,
  MemoryMatch,
  MemoryPage,
  MemorySaveResult,
} from './types.ts';

/** Memories saved without the embedding model are embedded later, in batches of this size. */
const EMBED_BATCH_SIZE = 64;

export interface MemoryOptions {
  embed: EmbedFunction;
  /** Absent for the user, who has access to every scope. */
  caller?: MemoryCaller;
  now?: () => number;
}

/** One project's memories, filtered to those that the caller can access. */
export class ProjectMemory {
  readonly #repository: MemoryRepository;
  readonly #embed: EmbedFunction;
  readonly #caller: MemoryCaller | undefined;
  readonly #audiences: string[] | undefined;
  readonly #now: () => number;

  constructor(database: SqliteConnection, { embed, caller, now = Date.now }: MemoryOptions) {
    this.#repository = createMemoryRepository(database);
    this.#embed = embed;
    this.#caller = caller;
    this.#audiences = caller && getCallerAudienceKeys(caller);
    this.#now = now;
    for (const { id } of this.#repository.listExpired(now()))
      this.#repository.runTransaction(() => this.#repository.remove(id));
  }

  async save({
    content,
    scope,
    topic,
    importance = DEFAULT_IMPORTANCE,
    ...input
  }: MemoryInput): Promise<MemorySaveResult> {
    const owner = resolveMemoryOwner(scope, this.#caller && scope !== 'user' ? this.#caller[scope] : input.owner);
    const vector = await this.#embedText(content);
    const metadata = { source: this.#caller?.agent, createdAt: this.#now(), updatedAt: this.#now(), earlier: [] };
    const incoming = { content, scope, owner, topic: topic || undefined, importance, ...metadata };
    return this.#repository.runTransaction(() => saveMemory(this.#repository, incoming, vector));
  }

  async search(text: string, limit: number): Promise<MemoryMatch[]> {
    const vector = await this.#embedText(text);
    return searchMemories(this.#repository, { text, vector, audiences: this.#audiences, limit });
  }

  /** Returns one page of the matches of `text`, best first. `before` is the number of matches on the earlier pages. */
  async searchPage(text: string, { limit, before = 0, scope }: MemoryPageQuery): Promise<MemoryPage> {
    const ranked = await this.search(text, MAX_RANKED_ROWS);
    const matches = ranked.filter((memory) => !scope || memory.scope === scope);
    const end = before + limit;
    return {
      memories: matches.slice(before, end),
      next: end < matches.length ? end : undefined,
      matches: { count: matches.length, isTruncated: ranked.length === MAX_RANKED_ROWS },
    };
  }

  /** Newest first. */
  list(page: MemoryPageQuery): MemoryPage {
    const memories = this.#repository.listNewest({ ...page, limit: page.limit + 1 }, this.#audiences);
    const hasMore = memories.splice(page.limit).length > 0;
    return { memories, next: hasMore ? memories.at(-1)?.id : undefined };
  }

  show(id: number): MemoryDetail {
    const memory = this.#getOrThrow(id);
    return {
      ...memory,
      entities: this.#repository.graph.listEntities(id),
      related: findRelatedMemories(this.#repository, id, this.#audiences),
    };
  }

  async update(id: number, change: MemoryUpdate): Promise<Memory> {
    const { content = this.#getOrThrow(id).content } = change;
    const vector = await this.#embedText(content);
    return this.#repository.runTransaction(() => {
      const existing = this.#getOrThrow(id);
      const { topic = existing.topic, importance = existing.importance } = change;
      const metadata = { source: this.#caller?.agent, updatedAt: this.#now() };
      const next = reviseMemory(existing, { content, topic: topic || undefined, importance, ...metadata });
      this.#assertUnique(next);
      return this.#repository.put(next, vector);
    });
  }

  /** Deletes the memories with their revisions. If any of `ids` is unknown, none is deleted. */
  delete(ids: readonly number[]): void {
    this.#repository.runTransaction(() => {
      for (const id of new Set(ids)) this.#repository.remove(this.#getOrThrow(id).id);
    });
  }

  export(): string {
    return serializeMemories(this.#repository.listNewest({ limit: -1 }, this.#audiences).reverse());
  }

  /** Imports JSON Lines atomically. */
  import(text: string): MemoryImportResult {
    const memories = parseMemoryExport(text, this.#now());
    return this.#repository.runTransaction(() => importMemories(this.#repository, memories));
  }

  /** Embeds one batch of the memories that have no vector. Returns the number embedded. */
  async backfillEmbeddings(): Promise<number> {
    const pending = this.#repository.listUnembedded(EMBED_BATCH_SIZE);
    const vectors = pending.length > 0 && (await this.#embed(pending.map(({ content }) => content)));
    if (!vectors) return 0;
    this.#repository.runTransaction(() => {
      for (const [index, memory] of pending.entries()) {
        const vector = vectors[index];
        // Another agent may have updated the memory during embedding.
        if (vector && this.#repository.get(memory.id)?.content === memory.content)
          this.#repository.setVector(memory, vector);
      }
    });
    return vectors.length;
  }

  async #embedText(text: string): Promise<Float32Array | undefined> {
    const vectors = await this.#embed([text]);
    if (vectors) await this.backfillEmbeddings();
    return vectors?.[0];
  }

  /** Throws if another memory of the same audience has the text or the topic of `memory`. */
  #assertUnique(memory: Memory): void {
    const conflicts = [
      [this.#repository.findByContent(memory), 'this text', 'Delete one of the two.'],
      [
        this.#repository.findByTopic(memory),
        `the topic "${memory.topic}"`,
        'Choose another topic, or edit that memory.',
      ],
    ] as const;
    for (const [other, subject, advice] of conflicts) {
      if (other && other.id !== memory.id)
        throw new HeadroomError('invalid_request', `Memory #${other.id} already has ${subject}. ${advice}`);
    }
  }

  #getOrThrow(id: number): Memory {
    const memory = this.#repository.get(id, this.#audiences);
    if (!memory) throw new HeadroomError('not_found', `This project has no memory ${id}.`);
    return memory;
  }
}
