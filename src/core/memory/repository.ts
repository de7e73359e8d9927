import type { SqliteConnection } from '../db/sqlite.ts';
import { createEntityGraph } from './entity-graph.ts';
import type { MemoryPageQuery } from './input-schemas.ts';
import { createKeywordIndex } from './keyword-index.ts';
import { hashNormalizedContent } from './normalize.ts';
import { AUDIENCE_CONDITION, bindAudiences } from './schema.ts';
import { computeMemoryExpiry, getAudienceKey } from './scopes.ts';
import type { Memory, UnsavedMemory } from './types.ts';
import { createVectorIndex } from './vector-index.ts';

export type MemoryRepository = ReturnType<typeof createMemoryRepository>;

/** Stores a project's memories and keeps their three indexes consistent. Without `audiences`, all are visible. */
export function createMemoryRepository(database: SqliteConnection) {
  const [keywords, vectors, graph] = [
    createKeywordIndex(database),
    createVectorIndex(database),
    createEntityGraph(database),
  ];
  const prepareQuery = (condition: string) => {
    const select = database.prepare<object, { id: number; memory: string }>(
      `SELECT id, memory FROM memories WHERE ${condition}`,
    );
    return (parameters: object): Memory[] =>
      select.all(parameters).map(({ id, memory }) => ({ id, ...JSON.parse(memory) }));
  };
  const selectById = prepareQuery(`id = @id AND ${AUDIENCE_CONDITION}`);
  const selectByContentHash = prepareQuery('gist = @gist AND audience = @audience');
  const selectByTopic = prepareQuery('subject = @subject AND audience = @audience');
  const selectNewest = prepareQuery(
    `id < @before AND audience LIKE @scope AND ${AUDIENCE_CONDITION} ORDER BY id DESC LIMIT @limit`,
  );
  const selectUnembedded = prepareQuery('embedded = 0 ORDER BY id DESC LIMIT @limit');
  const selectExpired = prepareQuery('expires_at <= @now');
  const insertRow = database.prepare(
    'INSERT INTO memories VALUES (@id, @audience, @gist, @subject, @expiry, 0, @json)',
  );
  const deleteRow = database.prepare('DELETE FROM memories WHERE id = ?');
  const markEmbedded = database.prepare('UPDATE memories SET embedded = 1 WHERE id = ?');

  const computeLookupKeys = (memory: UnsavedMemory) => ({
    audience: getAudienceKey(memory),
    gist: hashNormalizedContent(memory.content),
    subject: memory.topic || null,
  });

  function remove(id: number): void {
    deleteRow.run(id);
    for (const index of [keywords, vectors, graph]) index.remove(id);
  }

  function setVector(memory: Memory, vector: Float32Array): void {
    vectors.add(memory.id, getAudienceKey(memory), vector);
    markEmbedded.run(memory.id);
  }

  /** Inserts a memory, or replaces the existing one if `id` is set. */
  function put({ id: existingId, ...fields }: UnsavedMemory & { id?: number }, vector?: Float32Array): Memory {
    if (existingId) remove(existingId);
    const row = {
      id: existingId ?? null,
      ...computeLookupKeys(fields),
      expiry: computeMemoryExpiry(fields),
      json: JSON.stringify(fields),
    };
    const memory = { id: Number(insertRow.run(row).lastInsertRowid), ...fields };
    keywords.add(memory.id, `${memory.content} ${memory.topic ?? ''}`);
    graph.add(memory.id, memory.content);
    if (vector) setVector(memory, vector);
    return memory;
  }

  return {
    keywords,
    vectors,
    graph,
    put,
    remove,
    setVector,
    /** Runs `task` in an immediate transaction, which blocks other writers. */
    runTransaction: <Value>(task: () => Value): Value => database.transaction(task).immediate(),
    get: (id: number, audiences?: string[]): Memory | undefined => selectById({ id, ...bindAudiences(audiences) })[0],
    findByContent: (memory: UnsavedMemory): Memory | undefined => selectByContentHash(computeLookupKeys(memory))[0],
    findByTopic: (memory: UnsavedMemory): Memory | undefined => selectByTopic(computeLookupKeys(memory))[0],
    listNewest: ({ limit, before = Infinity, scope }: MemoryPageQuery, audiences?: string[]): Memory[] =>
      selectNewest({ limit, before, scope: `${scope ?? ''}%`, ...bindAudiences(audiences) }),
    listUnembedded: (limit: number): Memory[] => selectUnembedded({ limit }),
    listExpired: (now: number): Memory[] => selectExpired({ now }),
  };
}
