import { type DocumentColumn, updateDocuments } from '../../db/scripts.ts';
import type { Migration, SqlScript } from '../../db/sql-database.ts';
import { redactStoredLabel } from '../../tool-call/label.ts';
import type { RequestRecord } from '../record/ledger-update.ts';
import type { ResultSummary } from '../report-types.ts';
import { createMissingSessions } from './session-writes.ts';

export const RESULT_DOCUMENTS: DocumentColumn = {
  table: 'results',
  column: 'result',
  keyTypes: { request: 'BIGINT', place: 'BIGINT' },
};

/** One entry per format version. A released entry never changes. */
export const LEDGER_MIGRATIONS: Migration[] = [
  `CREATE TABLE requests (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     at INTEGER NOT NULL,
     rejected BOOLEAN NOT NULL,
     missed BOOLEAN NOT NULL,
     request TEXT NOT NULL
   );
   CREATE INDEX requests_by_time ON requests (at);
   CREATE INDEX requests_rejected ON requests (id) WHERE rejected;
   CREATE INDEX requests_missed ON requests (id) WHERE missed;

   -- Each result once, with the request that first carried it.
   CREATE TABLE results (
     request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
     place INTEGER NOT NULL,
     conversation TEXT NOT NULL,
     shortened BOOLEAN NOT NULL,
     result TEXT NOT NULL
   );
   CREATE INDEX results_by_request ON results (request);
   CREATE INDEX results_shortened ON results (conversation, request) WHERE shortened;

   CREATE TABLE totals (
     facet TEXT NOT NULL,
     span TEXT NOT NULL,
     start INTEGER NOT NULL,
     name TEXT NOT NULL,
     account TEXT NOT NULL,
     tariff TEXT NOT NULL,
     count INTEGER NOT NULL,
     input INTEGER NOT NULL,
     "cacheRead" INTEGER NOT NULL,
     "cacheWrite" INTEGER NOT NULL,
     "cacheWriteLong" INTEGER NOT NULL,
     output INTEGER NOT NULL,
     PRIMARY KEY (facet, span, start, name, account, tariff)
   ) WITHOUT ROWID;

   CREATE TABLE conversations (
     id TEXT PRIMARY KEY,
     at INTEGER NOT NULL,
     latest TEXT NOT NULL,
     requests INTEGER NOT NULL,
     prompt_tokens INTEGER NOT NULL,
     read_tokens INTEGER NOT NULL
   );
   CREATE INDEX conversations_by_time ON conversations (at);

   -- The conversations by which output savings are measured.
   CREATE TABLE tallies (
     conversation TEXT NOT NULL,
     "group" TEXT NOT NULL,
     chance DOUBLE PRECISION NOT NULL,
     at INTEGER NOT NULL,
     requests INTEGER NOT NULL,
     output INTEGER NOT NULL,
     PRIMARY KEY (conversation, "group")
   );
   CREATE INDEX tallies_by_time ON tallies (at);

   CREATE TABLE agents (name TEXT PRIMARY KEY, at INTEGER NOT NULL);
   CREATE TABLE quota (name TEXT PRIMARY KEY, at INTEGER NOT NULL, reading TEXT NOT NULL);`,

  `-- The IDs of the recorded exchanges, so that one that is retried after a crash counts once.
   CREATE TABLE exchanges (id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;`,

  () =>
    updateDocuments<ResultSummary>(RESULT_DOCUMENTS, (result) => ({
      ...result,
      label: redactStoredLabel(result.label),
    })),

  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY,
     agent_session_id TEXT NOT NULL,
     agent TEXT NOT NULL,
     project TEXT NOT NULL,
     role INTEGER NOT NULL,
     title TEXT NOT NULL,
     -- For searching, because SQLite folds the case of ASCII letters only.
     lowercase_title TEXT NOT NULL,
     started_at INTEGER NOT NULL,
     at INTEGER NOT NULL,
     -- The remaining columns describe the latest billed request with the session's role.
     conversation TEXT NOT NULL DEFAULT '',
     context_tokens INTEGER NOT NULL DEFAULT 0,
     expires_at INTEGER NOT NULL DEFAULT 0,
     sections TEXT NOT NULL DEFAULT '[]'
   );

   -- Daily totals of each session.
   CREATE TABLE session_totals (
     topic TEXT NOT NULL,
     session TEXT NOT NULL,
     start INTEGER NOT NULL,
     account TEXT NOT NULL,
     tariff TEXT NOT NULL,
     count INTEGER NOT NULL,
     input INTEGER NOT NULL,
     "cacheRead" INTEGER NOT NULL,
     "cacheWrite" INTEGER NOT NULL,
     "cacheWriteLong" INTEGER NOT NULL,
     output INTEGER NOT NULL,
     PRIMARY KEY (topic, session, start, account, tariff)
   ) WITHOUT ROWID;

   ALTER TABLE requests ADD COLUMN session TEXT NOT NULL DEFAULT '';
   CREATE INDEX requests_by_session ON requests (session, id);`,

  createMissingSessions,

  `-- The ID of the result's compression record, if its request was delivered.
   ALTER TABLE results ADD COLUMN record TEXT;
   CREATE INDEX results_by_record ON results (record);

   -- The output shaper's level.
   ALTER TABLE tallies ADD COLUMN level TEXT;`,

  fillTrialLevels,
];

/** Sets the level of each existing trial conversation from its requests. */
function* fillTrialLevels(): SqlScript {
  for (let lastId = 0; ;) {
    const rows = (yield [
      'SELECT id, request FROM main.requests WHERE id > ? AND request LIKE ? ORDER BY id LIMIT 100',
      ...[lastId, '%"trial":%'],
    ]) as { id: number; request: string }[];
    if (rows.length === 0) return;
    lastId = rows.at(-1)?.id ?? 0;
    const requests = rows.map(({ request }): RequestRecord => JSON.parse(request));
    for (const [conversation, level = 0] of new Map(requests.map((row) => [row.conversation, row.extras?.level])))
      yield ['UPDATE main.tallies SET level = ? WHERE conversation = ?', `${level}`, conversation];
  }
}
