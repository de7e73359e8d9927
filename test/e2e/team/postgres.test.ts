import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { openPostgresDatabase } from '../../../src/core/db/postgres.ts';
import { createSqlLedger } from '../../../src/core/ledger/sql/index.ts';
import { LEDGER_MIGRATIONS } from '../../../src/core/ledger/sql/schema.ts';
import { STORE_MIGRATIONS } from '../../../src/core/store/schema.ts';
import { createSqlStore } from '../../../src/core/store/sql-store.ts';
import { defineLedgerContractTests } from '../../core/ledger/contract.ts';
import { defineStoreContractTests } from '../../core/store/contract.ts';
import { defineLabelMigrationTests } from '../../formats/label-migration.ts';
import { defineDeletionTests } from '../../main/service/deletion-contract.ts';
import { defineTenantIsolationTests } from '../../main/team/contract.ts';
import { startTeam } from '../../main/team/support.ts';
import { runHeadroom } from '../../support/cli.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths } from '../../support/service.ts';
import { areServersMissing, PASSWORD, runQuery, setUpPostgresCluster } from './servers.ts';

describe.skipIf(areServersMissing)('on PostgreSQL', () => {
  const cluster = setUpPostgresCluster();
  let url;
  beforeEach(async () => {
    url = await cluster.createDatabase();
  });
  function openSchema(migrations) {
    const sql = openPostgresDatabase(url, 'under-test', migrations);
    onTestFinished(() => sql.close());
    return sql;
  }

  async function readAllRows() {
    const tables = await runQuery(url, "SELECT format('%I.%I', schemaname, relname) AS name FROM pg_stat_user_tables");
    const query = tables.map(({ name }) => `SELECT row::text FROM ${name} AS row`).join(' UNION ALL ');
    return JSON.stringify(await runQuery(url, query));
  }

  describe('the store', () => defineStoreContractTests((now) => createSqlStore(openSchema(STORE_MIGRATIONS), now)));
  describe('the ledger', () => defineLedgerContractTests(() => createSqlLedger(openSchema(LEDGER_MIGRATIONS))));
  describe('the gateway', () => defineTenantIsolationTests(() => startTeam({ postgres: url })));

  describe('format 1', () =>
    defineLabelMigrationTests(() => ({ openDatabase: openSchema, readStoredText: readAllRows })));
  describe('deletion', () =>
    defineDeletionTests(async ({ respond, overrides } = {}) => {
      const { ada } = await startTeam({ postgres: url, provider: await startMockProvider(respond), overrides });
      const callControl = async (path, method) => (await ada.send(`/control/${path}`, { method })).json();
      return { proxy: ada, callControl, readStoredText: readAllRows };
    }));

  it('migrates once under concurrent starts, and rejects a newer format without modifying it', async () => {
    const newerMigrations = ['CREATE TABLE notes (id INTEGER)', 'INSERT INTO notes VALUES (7)'];
    const readNotes = (migrations) => openSchema(migrations).query('SELECT id FROM main.notes');
    expect(await readNotes(newerMigrations.slice(0, 1))).toEqual([]);
    expect(await Promise.all([newerMigrations, newerMigrations, newerMigrations].map(readNotes))).toEqual(
      Array(3).fill([{ id: 7 }]),
    );
    await expect(readNotes(newerMigrations.slice(0, 1))).rejects.toThrow('a newer Headroom wrote it (format 2');
    expect(await runQuery(url, 'SELECT count(*) FROM "under-test".migrations')).toEqual([{ count: '2' }]);
  });

  it('rolls back a failed transaction', async () => {
    const sql = openSchema(['CREATE TABLE notes (id INTEGER PRIMARY KEY)']);
    const insert = ['INSERT INTO main.notes VALUES (?)', 1];
    await expect(sql.transaction([insert, insert])).rejects.toThrow('duplicate key');
    expect(await sql.query('SELECT id FROM main.notes')).toEqual([]);
  });

  it('reports an authentication failure without the password', () => {
    const env = { HEADROOM_STORE: url.replace(PASSWORD, 'mistyped') };
    const { status, stdout, stderr } = runHeadroom(createTempDataPaths(), ['proxy', '--port', '0'], { env });
    expect([status, stderr]).toEqual([1, expect.stringContaining('password authentication failed')]);
    expect(stdout + stderr).not.toContain('mistyped');
  });
});
