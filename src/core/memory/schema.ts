/** One entry per format version. A released entry never changes. */
export const MEMORY_MIGRATIONS = [
  `CREATE TABLE project (folder TEXT PRIMARY KEY);

   CREATE TABLE memories (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     audience TEXT NOT NULL,
     gist TEXT NOT NULL,
     subject TEXT,
     expires_at INTEGER,
     embedded INTEGER NOT NULL DEFAULT 0,
     memory TEXT NOT NULL
   );
   CREATE INDEX memories_by_gist ON memories (gist, audience);
   CREATE INDEX memories_by_subject ON memories (subject, audience) WHERE subject IS NOT NULL;
   CREATE INDEX memories_by_expiry ON memories (expires_at) WHERE expires_at IS NOT NULL;
   CREATE INDEX memories_unembedded ON memories (id) WHERE embedded = 0;

   CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 2');
   INSERT INTO words (words, rank) VALUES ('secure-delete', 1);

   CREATE TABLE vectors (memory INTEGER PRIMARY KEY, vector BLOB NOT NULL);
   CREATE TABLE sketches (block INTEGER PRIMARY KEY, slots BLOB NOT NULL);

   CREATE TABLE mentions (
     entity TEXT NOT NULL COLLATE NOCASE,
     memory INTEGER NOT NULL,
     certain INTEGER NOT NULL,
     PRIMARY KEY (entity, memory)
   ) WITHOUT ROWID;
   CREATE INDEX mentions_by_memory ON mentions (memory);`,
];

/** SQL condition on `memories`. `@audiences` is a JSON array of audience keys, or null for all. */
export const AUDIENCE_CONDITION = '(@audiences IS NULL OR audience IN (SELECT value FROM json_each(@audiences)))';

/** Creates the bind parameter of `AUDIENCE_CONDITION`. */
export const bindAudiences = (audiences: string[] | undefined) => ({ audiences: JSON.stringify(audiences) ?? null });
