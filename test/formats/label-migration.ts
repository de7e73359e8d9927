import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { PriceTable } from '../../src/core/ledger/prices.ts';
import { buildConversationReport } from '../../src/core/ledger/reports/conversations.ts';
import { createSqlLedger } from '../../src/core/ledger/sql/index.ts';
import { LEDGER_MIGRATIONS } from '../../src/core/ledger/sql/schema.ts';
import { OriginalsCatalog } from '../../src/core/store/catalog/index.ts';
import { STORE_MIGRATIONS } from '../../src/core/store/schema.ts';
import { createSqlStore } from '../../src/core/store/sql-store.ts';
import { DAY_MS } from '../../src/core/util/time.ts';

const { label, record, original, result } = JSON.parse(
  readFileSync(new URL('../fixtures/formats/1/credentials.json', import.meta.url), 'utf8'),
);
const REDACTED_LABEL = '`curl -H "Authorization: Bearer ***" shop.test/logs`';
/** More than two pages of a migration's scan. */
const ROW_INDEXES = Array.from({ length: 250 }, (_, index) => index);

/** `createStorage()` returns `openDatabase(migrations)` for one database, and `readStoredText()` for all its data. */
export function defineLabelMigrationTests(createStorage) {
  async function migrateRows(migrations, inserts) {
    const { openDatabase, readStoredText } = createStorage();
    await openDatabase(migrations.slice(0, 1)).transaction(inserts);
    expect(await readStoredText()).toContain('synthetic_CREDENTIAL');
    const database = openDatabase(migrations);
    await database.query('SELECT 1');
    expect(await readStoredText()).not.toContain('synthetic_CREDENTIAL');
    return database;
  }

  it('the store loses the credentials in its labels, and keeps the text that it replays', async () => {
    const storedOriginal = { ...original, label, sent: record.text };
    const database = await migrateRows(STORE_MIGRATIONS, [
      ...ROW_INDEXES.map((variant) => [
        'INSERT INTO main.forms VALUES (?, ?, 0, 0, ?)',
        ...[record.key, variant, JSON.stringify({ ...record, variant, label })],
      ]),
      [
        'INSERT INTO main.originals (hash, created_at, used_at, bytes, label, chars, original) VALUES (?, 0, 0, 0, ?, 0, ?)',
        ...[original.hash, label, JSON.stringify(storedOriginal)],
      ],
    ]);
    expect(await createSqlStore(database).getRecords([record.key])).toEqual(
      ROW_INDEXES.map((variant) => ({ ...record, variant, label: REDACTED_LABEL })),
    );
    const catalog = new OriginalsCatalog(database);
    expect(await catalog.getOriginal(original.hash)).toEqual({ ...storedOriginal, label: REDACTED_LABEL });
    expect((await catalog.list({})).entries).toMatchObject([{ label: REDACTED_LABEL }]);
  });

  it('the ledger gains a conversation for each prompt history', async () => {
    const { openDatabase } = createStorage();
    const inserts = ROW_INDEXES.map((index) => {
      const usage = { input: index, cacheRead: 0, cacheWrite: 0, cacheWriteLong: 0, output: 0 };
      const request = {
        at: DAY_MS + index,
        conversation: `c${index % 2}`,
        agent: 'codex',
        project: '',
        purpose: 'model',
        tariff: 'model',
        usage,
        postings: [{ account: 'spent', count: 1, ...usage }],
      };
      return [
        'INSERT INTO main.requests (at, rejected, missed, request) VALUES (?, FALSE, FALSE, ?)',
        index,
        JSON.stringify(request),
      ];
    });
    await openDatabase(LEDGER_MIGRATIONS.slice(0, 1)).transaction(inserts);
    const ledger = createSqlLedger(openDatabase(LEDGER_MIGRATIONS));
    const context = { ledger, prices: new PriceTable(), now: Date.now() };
    expect(await buildConversationReport(context, 'c1')).toMatchObject({
      startedAt: DAY_MS + 1,
      lastAt: DAY_MS + 249,
      requests: 125,
      usage: { input: 125 ** 2 },
      contextTokens: 249,
      series: Array(125).fill({}),
    });
  });

  it('the ledger loses the credentials in its labels', async () => {
    const database = await migrateRows(LEDGER_MIGRATIONS, [
      ["INSERT INTO main.requests (at, rejected, missed, request) VALUES (0, FALSE, FALSE, '{}')"],
      ...ROW_INDEXES.map((index) => [
        "INSERT INTO main.results VALUES (1, ?, 'conversation', TRUE, ?)",
        ...[index, JSON.stringify({ label, ...result })],
      ]),
    ]);
    expect(await createSqlLedger(database).listResults({ id: 1, conversation: '', replayed: 0 })).toEqual(
      ROW_INDEXES.map(() => ({ ...result, label: REDACTED_LABEL })),
    );
  });
}
