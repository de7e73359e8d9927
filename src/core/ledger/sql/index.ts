import { runScript, updateDocuments, waitUntilErased } from '../../db/scripts.ts';
import {
  queryJsonDocuments,
  SELECT_JSON_ARRAY_VALUES,
  type SqlDatabase,
  type SqlStatement,
} from '../../db/sql-database.ts';
import { createSqliteAdapter, openSqliteConnection } from '../../db/sqlite.ts';
import { appendToGroup } from '../../util/collections.ts';
import { DELETED_LABEL } from '../../util/labels.ts';
import type { ResultSummary } from '../report-types.ts';
import type { Ledger, StoredConversation, StoredRequest } from '../types.ts';
import { LEDGER_MIGRATIONS, RESULT_DOCUMENTS } from './schema.ts';
import { createSessionRepository } from './sessions.ts';
import { AMOUNT_SUMS, QUOTED_AMOUNT_COLUMNS } from './upsert.ts';
import { buildQuotaUpsert, buildUpdateStatements } from './write-statements.ts';

const MAX_BRANCH_COUNT = 32;
const FROM_TOTALS = 'FROM main.totals WHERE facet = ? AND span = ? AND totals.start >= ? AND totals.start < ?';
const SELECT_CONVERSATIONS = `SELECT latest, requests, prompt_tokens AS "promptTokens", read_tokens AS "readTokens"
  FROM main.conversations`;

/** The size of SQLite's page cache. Reports read few pages, and the driver's default would retain 16 MB. */
export const LEDGER_CACHE_KIBIBYTES = 2000;

export const openSqliteLedger = (path: string): Ledger =>
  createSqlLedger(createSqliteAdapter(openSqliteConnection(path, LEDGER_MIGRATIONS, LEDGER_CACHE_KIBIBYTES)));

/** Creates a ledger on SQLite or PostgreSQL. */
export function createSqlLedger(sql: SqlDatabase): Ledger {
  const selectConversations = async (...statement: SqlStatement): Promise<StoredConversation[]> =>
    (await sql.query<{ latest: string }>(...statement)).map(({ latest, ...sums }) => ({
      ...JSON.parse(latest),
      ...sums,
    }));

  const sessions = createSessionRepository(sql);

  return {
    sessions,
    recordUpdates: async (updates) => void (await sql.transaction(updates.flatMap(buildUpdateStatements))),
    hasExchange: async (id) => (await sql.query('SELECT at FROM main.exchanges WHERE id = ?', id)).length > 0,
    async recordQuota(snapshots) {
      for (const snapshot of snapshots) await sql.query(...buildQuotaUpsert(snapshot));
    },
    getTotals: (facet, { granularity, since, until }) =>
      sql.query(
        `SELECT 0 AS start, name, account, tariff, ${AMOUNT_SUMS} ${FROM_TOTALS} GROUP BY name, account, tariff ORDER BY name`,
        ...[facet, granularity, since, until],
      ),
    getTotalsSeries: ({ granularity, since, until }) =>
      sql.query(
        `SELECT start, name, account, tariff, ${QUOTED_AMOUNT_COLUMNS} ${FROM_TOTALS}`,
        'total',
        granularity,
        since,
        until,
      ),
    async listRequests({ limit, before = Number.MAX_SAFE_INTEGER, only, session }) {
      const rows = await sql.query<{ id: number; session: string; request: string }>(
        `SELECT id, session, request FROM main.requests
         WHERE id < ? ${only ? `AND ${only}` : ''} ${session ? 'AND session = ?' : ''} ORDER BY id DESC LIMIT ?`,
        ...[before, ...(session ? [session] : []), limit],
      );
      return rows.map(({ request, ...columns }) => Object.assign(JSON.parse(request), columns));
    },
    async listNewResults(ids) {
      const rows = await sql.query<{ request: number; result: string }>(
        `SELECT request, result FROM main.results
         WHERE request IN (SELECT CAST(value AS BIGINT) FROM json_each(?)) ORDER BY request, place`,
        JSON.stringify(ids),
      );
      const resultsById = new Map<number, ResultSummary[]>();
      for (const { request, result } of rows) appendToGroup(resultsById, request, JSON.parse(result));
      return resultsById;
    },
    listResults: (request) => selectResults(sql, request),
    getConversation: async (id) => (await selectConversations(`${SELECT_CONVERSATIONS} WHERE id = ?`, id))[0],
    getConversations: (ids) =>
      selectConversations(`${SELECT_CONVERSATIONS} WHERE id IN (${SELECT_JSON_ARRAY_VALUES})`, JSON.stringify(ids)),
    // IDs are hexadecimal, so `g` sorts after every suffix.
    listBranches: (sharedId) =>
      selectConversations(
        `${SELECT_CONVERSATIONS} WHERE id >= ? AND id < ? ORDER BY at DESC LIMIT ?`,
        ...[sharedId, `${sharedId}g`, MAX_BRANCH_COUNT],
      ),
    async getResultsByRecord(recordIds) {
      const rows = await sql.query<{ record: string; result: string }>(
        `SELECT record, result FROM main.results WHERE record IN (${SELECT_JSON_ARRAY_VALUES})`,
        JSON.stringify(recordIds),
      );
      return new Map(rows.map(({ record, result }) => [record, JSON.parse(result)]));
    },
    listConversations: (since, limit) =>
      selectConversations(`${SELECT_CONVERSATIONS} WHERE at >= ? ORDER BY at DESC LIMIT ?`, since, limit),
    listTrialSamples: (limit) =>
      sql.query(
        'SELECT "group", chance, level, requests, output AS "outputTokens" FROM main.tallies ORDER BY at DESC LIMIT ?',
        limit,
      ),
    listQuotaSnapshots: () => queryJsonDocuments(sql, 'SELECT reading AS json FROM main.quota ORDER BY name'),
    async getLastRequestTimes() {
      const agents = await sql.query<{ name: string; at: number }>(
        'SELECT * FROM main.agents ORDER BY at DESC LIMIT 50',
      );
      return Object.fromEntries(agents.map(({ name, at }) => [name, at]));
    },
    async deleteBefore(before) {
      await sql.query(
        'DELETE FROM main.session_totals WHERE session IN (SELECT id FROM main.sessions WHERE at < ?)',
        before,
      );
      for (const table of ['requests', 'exchanges', 'sessions', 'conversations', 'tallies', 'quota'])
        await sql.query(`DELETE FROM main.${table} WHERE at < ?`, before);
      await sql.query(
        `DELETE FROM main.totals WHERE facet IN ('total', 'plan') AND span = 'hour' AND start < ?`,
        before,
      );
    },
    async eraseLabels(hash) {
      const eraseLabel = (result: ResultSummary) =>
        hash === undefined || result.hash === hash
          ? { ...result, label: DELETED_LABEL, hash: undefined, compression: undefined }
          : undefined;
      await runScript(sql, updateDocuments(RESULT_DOCUMENTS, eraseLabel, hash));
      if (hash === undefined) await sessions.eraseTitles();
      await waitUntilErased(sql);
    },
    close: () => sql.close(),
  };
}

async function selectResults(
  sql: SqlDatabase,
  { id, conversation, replayed }: StoredRequest,
): Promise<ResultSummary[]> {
  const selectWhere = (condition: string, ...values: unknown[]) =>
    queryJsonDocuments<ResultSummary>(sql, `SELECT result AS json FROM main.results WHERE ${condition}`, ...values);
  const newResults = await selectWhere('request = ? ORDER BY place', id);
  const replayedResults = await selectWhere(
    'shortened AND conversation = ? AND request < ? ORDER BY request DESC, place DESC LIMIT ?',
    ...[conversation, id, replayed],
  );
  return [...newResults, ...replayedResults.map((result) => ({ ...result, fresh: false }))];
}
