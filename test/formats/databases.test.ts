import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createSqliteAdapter, IN_MEMORY_PATH, openSqliteConnection } from '../../src/core/db/sqlite.ts';
import { diskStore, SharedContext } from '../../src/core/index.ts';
import { PriceTable } from '../../src/core/ledger/prices.ts';
import { buildConversationReport } from '../../src/core/ledger/reports/conversations.ts';
import { openSqliteLedger } from '../../src/core/ledger/sql/index.ts';
import { LEDGER_MIGRATIONS } from '../../src/core/ledger/sql/schema.ts';
import { ProjectMemory } from '../../src/core/memory/index.ts';
import { MEMORY_MIGRATIONS } from '../../src/core/memory/schema.ts';
import { STORE_MIGRATIONS } from '../../src/core/store/schema.ts';
import { openSqliteStore } from '../../src/core/store/sqlite-store.ts';
import { hashText } from '../../src/core/util/hash.ts';
import { readSavingsReport } from '../../src/main/ledger.ts';
import { findMarkerHash, sendSteps } from '../support/conversations.ts';
import { createTempDataPaths, createTempDirectory, readDirectoryBytes, startProxy } from '../support/service.ts';
import { defineLabelMigrationTests } from './label-migration.ts';

const DATABASES = [
  ['store', STORE_MIGRATIONS, openSqliteStore],
  ['ledger', LEDGER_MIGRATIONS, openSqliteLedger],
  ['memory', MEMORY_MIGRATIONS, (path) => openSqliteConnection(path, MEMORY_MIGRATIONS)],
];

/** Creates a database from a fixture. Unsafe mode allows writes to the shadow tables of a full-text index. */
function restoreFixture(name, path = join(createTempDirectory(), `${name}.db`)) {
  const sql = readFileSync(new URL(`../fixtures/formats/1/${name}.sql`, import.meta.url), 'utf8');
  new Sqlite(path).unsafeMode().exec(sql).close();
  return path;
}

function selectValues(path, sql, prepare = '') {
  const database = new Sqlite(path).exec(prepare);
  const values = database.prepare(sql).pluck().all();
  database.close();
  return values;
}

describe.each(DATABASES)('%s database', (name, migrations, openDatabase) => {
  it('has a first migration that matches the released schema', () => {
    const readSchema = (path, prepare) =>
      selectValues(path, 'SELECT sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY name', prepare).map((sql) =>
        sql.replace(/--.*/g, '').replace(/\s+/g, ' '),
      );
    expect(readSchema(IN_MEMORY_PATH, migrations[0])).toEqual(readSchema(restoreFixture(name)));
  });

  it('migrates from format 1 to the current format', async () => {
    const path = restoreFixture(name);
    await openDatabase(path).close();
    expect(selectValues(path, 'PRAGMA user_version')).toEqual([migrations.length]);
    expect(selectValues(path, 'PRAGMA integrity_check')).toEqual(['ok']);
  });

  it('is rejected and left unmodified if a newer version wrote it', () => {
    const path = restoreFixture(name);
    new Sqlite(path).exec(`PRAGMA user_version = ${migrations.length + 1}`).close();
    const before = readFileSync(path);
    expect(() => openDatabase(path)).toThrow('a newer Headroom wrote it');
    expect(readFileSync(path).equals(before)).toBe(true);
  });
});

describe('format 1', () => {
  defineLabelMigrationTests(() => {
    const directory = createTempDirectory();
    function openDatabase(migrations) {
      const database = createSqliteAdapter(openSqliteConnection(join(directory, 'test.db'), migrations));
      onTestFinished(() => database.close());
      return database;
    }
    return { openDatabase, readStoredText: () => readDirectoryBytes(directory) };
  });

  it('the store replays its compression record and returns its originals', async () => {
    const home = createTempDataPaths();
    const path = restoreFixture('store', home.store);
    const [usedAt] = selectValues(path, 'SELECT max(used_at) FROM originals');
    const [sent] = selectValues(path, "SELECT form ->> 'text' FROM forms WHERE form ->> 'text' NOT NULL");
    // At this time no record has expired.
    vi.useFakeTimers({ toFake: ['Date'], now: usedAt, shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());

    // While paused, the proxy creates no new compression.
    const proxy = await startProxy({ home, overrides: { paused: true } });
    const { original_content: result } = await (
      await proxy.post('/v1/retrieve', { hash: findMarkerHash(sent) })
    ).json();
    expect(hashText(result)).toBe(findMarkerHash(sent));
    const step = { name: 'Bash', input: { command: 'kubectl logs shop' }, result };
    expect(await sendSteps(proxy, [step])).toEqual([sent]);

    const context = new SharedContext({ store: diskStore(path) });
    expect(await context.get('plan', { full: true })).toBe('Ship on Tuesday, 说明 \ud83d');
  });

  it('the ledger reports its requests, savings and quota', async () => {
    const home = createTempDataPaths();
    const ledger = openSqliteLedger(restoreFixture('ledger', home.ledger));
    onTestFinished(() => ledger.close());
    const requests = await ledger.listRequests({ limit: 10 });
    const request = { agent: 'claude', usage: { input: 900, cacheRead: 4000, output: 50 } };
    expect(requests).toMatchObject([request, request]);
    expect(await ledger.listResults(requests[0])).toMatchObject([
      { label: '`cat 说明.txt`', skipped: 'small' },
      { label: '`kubectl logs shop`', kind: 'log', tokensBefore: 4198 },
    ]);
    expect(await ledger.listConversations(0, 10)).toMatchObject([{ requests: 2, readTokens: 8000 }]);
    expect(await ledger.listQuotaSnapshots()).toMatchObject([{ name: '5h', used: 0.25 }]);
    const prices = { 'claude-sonnet-4-6': { input: 1e6, cacheRead: 1e6, output: 1e6 } };
    expect(await readSavingsReport(home, prices, 'all')).toMatchObject({
      totals: { requests: 2, usd: { spent: 9900, saved: 8030 } },
    });
    const context = { ledger, prices: new PriceTable(prices), now: Date.now() };
    expect(await buildConversationReport(context, '89223f15b0b207')).toMatchObject({
      title: '',
      usd: { spent: 9900, saved: 8030 },
      contextTokens: 4900,
      series: [{ id: 1 }, { id: 2 }],
    });
  });

  it("a trial conversation gets the shaper's level from its requests", async () => {
    const path = restoreFixture('ledger');
    new Sqlite(path)
      .exec(`UPDATE requests SET request = json_set(request, '$.extras', json('{"level":2,"trial":{}}'));
             INSERT INTO tallies VALUES ('89223f15b0b207', 'shaped', 0.5, 0, 1, 9)`)
      .close();
    const ledger = openSqliteLedger(path);
    onTestFinished(() => ledger.close());
    expect(await ledger.listTrialSamples(1)).toMatchObject([{ level: '2' }]);
  });

  it('memory finds its facts by keyword and by embedding, with their history', async () => {
    const database = openSqliteConnection(restoreFixture('memory'), MEMORY_MIGRATIONS);
    onTestFinished(() => database.close());
    const byWords = new ProjectMemory(database, { embed: async () => undefined });
    const byMeaning = new ProjectMemory(database, { embed: async () => [new Float32Array(384).fill(0.25, 0, 16)] });
    expect(await byWords.search('cafe', 1)).toMatchObject([{ id: 2, scope: 'agent', owner: 'codex', importance: 0.9 }]);
    expect(byWords.show(2).entities).toEqual(['billing/orders.ts']);
    expect(await byMeaning.search('when do we ship', 2)).toContainEqual(
      expect.objectContaining({
        content: 'Releases are cut on Thursdays',
        earlier: [expect.objectContaining({ content: 'Releases are cut on Tuesdays' })],
      }),
    );
  });
});
