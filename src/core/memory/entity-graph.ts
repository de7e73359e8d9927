import type { SqliteConnection } from '../db/sqlite.ts';
import { extractSearchTerms } from '../text/bm25.ts';
import { AUDIENCE_CONDITION, bindAudiences } from './schema.ts';

/** An entity with more mentions than this is too common to link two memories. */
const MAX_ENTITY_MENTIONS = 12;

/** Matches inline code, or a word with the separators of a path, address or identifier. */
const TOKEN = /`([^`\n]{2,80})`|[\p{L}\p{N}]+(?:[._:/@-]{1,3}[\p{L}\p{N}]+)*/gu;
const IDENTIFIER = /[._/@]|-\d|.\p{Lu}/u;
const SENTENCE_START = /(^|[.!?:\n])\s*$/;

/** Maps each name, path and identifier in `text` to whether it is certain. A capitalized first word is not. */
function extractEntities(text: string): Map<string, boolean> {
  const entities = new Map<string, boolean>();
  for (const { 0: word, 1: quoted, index } of text.matchAll(TOKEN)) {
    if (quoted) entities.set(quoted, true);
    else if (!/\p{L}{2}/u.test(word)) continue;
    else if (IDENTIFIER.test(word)) entities.set(word, true);
    else if (/^\p{Lu}/u.test(word) && extractSearchTerms(word).length > 0) {
      entities.set(word, entities.get(word) || !SENTENCE_START.test(text.slice(Math.max(0, index - 4), index)));
    }
  }
  return entities;
}

/** Creates the index that links memories through the entities that they mention. */
export function createEntityGraph(database: SqliteConnection) {
  const insert = database.prepare('INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)');
  const remove = database.prepare('DELETE FROM mentions WHERE memory = ?');
  const entities = database
    .prepare<[number], string>('SELECT entity FROM mentions WHERE memory = ? AND certain ORDER BY entity')
    .pluck();
  const selectNeighbors = database.prepare<object, { id: number; via: string }>(
    `WITH own AS MATERIALIZED (
       SELECT * FROM mentions AS named WHERE memory = @id
       AND NOT EXISTS (SELECT 1 FROM mentions WHERE entity = named.entity LIMIT 1 OFFSET ${MAX_ENTITY_MENTIONS}))
     SELECT id, min(own.entity) AS via
     FROM own CROSS JOIN mentions AS other USING (entity) CROSS JOIN memories ON id = other.memory
     WHERE id != @id AND (own.certain OR other.certain) AND ${AUDIENCE_CONDITION}
     GROUP BY id ORDER BY count(*) DESC, id DESC`,
  );
  return {
    add(id: number, text: string): void {
      for (const [entity, isCertain] of extractEntities(text)) insert.run(entity, id, Number(isCertain));
    },
    remove: (id: number): void => void remove.run(id),
    listEntities: (id: number): string[] => entities.all(id),
    /** Sorted by the number of shared entities, descending. */
    findNeighbors: (id: number, audiences?: string[]) => selectNeighbors.all({ id, ...bindAudiences(audiences) }),
  };
}
