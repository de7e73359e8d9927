import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { checkpointWal, createSqliteAdapter, openSqliteConnection } from '../../../src/core/db/sqlite.ts';
import { OriginalsCatalog } from '../../../src/core/store/catalog/index.ts';
import { STORE_MIGRATIONS } from '../../../src/core/store/schema.ts';
import { createSqlStore } from '../../../src/core/store/sql-store.ts';
import { openSqliteStore } from '../../../src/core/store/sqlite-store.ts';
import { generateServiceLog } from '../../support/conversations.ts';
import { createTempDirectory } from '../../support/service.ts';
import { defineStoreContractTests } from './contract.ts';

const createTempStorePath = () => join(createTempDirectory(), 'data', 'store.db');

defineStoreContractTests((now) => {
  const store = openSqliteStore(createTempStorePath(), now);
  onTestFinished(() => store.close());
  return store;
});

it.skipIf(process.platform === 'win32')('is readable only by its owner', async () => {
  const path = createTempStorePath();
  const store = openSqliteStore(path);
  expect([dirname(path), path, `${path}-wal`].map((filePath) => statSync(filePath).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ]);
  await store.close();
});

it('rejects a store from a newer version without modifying it', async () => {
  const path = createTempStorePath();
  await openSqliteStore(path).close();
  new Sqlite(path).exec('PRAGMA user_version = 99').close();
  const before = readFileSync(path);
  expect(() => openSqliteStore(path)).toThrow('a newer Headroom wrote it (format 99');
  expect(readFileSync(path)).toEqual(before);
});

it('waits for another writer without blocking the thread', async () => {
  const path = createTempStorePath();
  const store = openSqliteStore(path);
  const otherWriter = new Sqlite(path).exec('BEGIN IMMEDIATE');
  // A save that blocked the thread would time out before this timer fired.
  setTimeout(() => otherWriter.exec('COMMIT').close(), 20);
  await store.save([], [{ hash: 'h', text: 'text', label: 'call' }]);
  expect((await store.original('h')).text).toBe('text');
  await store.close();
});

it.each([
  ['', 1.15],
  ['\ud83d', 2.2],
])('stores a sent text that ends in %j in at most %d times the size of its original', async (suffix, maxRatio) => {
  const path = createTempStorePath();
  const text = generateServiceLog();
  const original = { hash: 'abc', label: 'logs', kind: 'log', text, sent: text.slice(100) + suffix };
  const store = openSqliteStore(path);
  await store.save([], [original]);
  await store.close();
  const database = new Sqlite(path);
  const catalog = new OriginalsCatalog(createSqliteAdapter(database));
  onTestFinished(() => catalog.close());
  expect(await catalog.getOriginal('abc')).toEqual(original);
  expect(database.prepare('SELECT bytes FROM originals').pluck().get()).toBeLessThan(text.length * maxRatio);
});

it('leaves the checkpoint of a long write-ahead log to its runner', async () => {
  const path = createTempStorePath();
  const runCheckpoint = async (databasePath) => checkpointWal(databasePath);
  const store = createSqlStore(createSqliteAdapter(openSqliteConnection(path, STORE_MIGRATIONS), runCheckpoint));
  onTestFinished(() => store.close());
  const text = 'x'.repeat(5_000_000);
  await store.save([], [{ hash: 'abc', label: 'Bash', text }]);
  expect(statSync(path).size).toBeLessThan(text.length);
  await expect.poll(() => statSync(path).size).toBeGreaterThan(text.length);
});
