import { rmSync } from 'node:fs';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { STORE_MIGRATIONS } from '../../../src/core/store/schema.ts';
import { openSqliteStore } from '../../../src/core/store/sqlite-store.ts';
import { hashText } from '../../../src/core/util/hash.ts';
import { withStore } from '../../../src/main/platform/databases.ts';
import { ServiceContainer } from '../../../src/main/service/container.ts';
import { CompressionScheduler } from '../../../src/main/service/offload/compression-scheduler.ts';
import { SettingsFile } from '../../../src/main/settings/index.ts';
import {
  createLogStep,
  findMarkerHash,
  generateServiceLog,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

/** Its original is too large to be saved on the main thread. */
const createLargeStep = (seed) => ({ ...createLogStep(seed), result: generateServiceLog(seed, 20_000) });

/** Reads the store file directly, as the MCP server does. */
const isStoredOnDisk = ({ home }, { result }) =>
  withStore(home, async (store) => (await store.original(hashText(result)))?.text === result);
const isServed = async (proxy, { result }) =>
  (await (await proxy.post('/v1/retrieve', { hash: hashText(result) })).json()).original_content === result;

function openStoreConnection({ home }) {
  const database = new Sqlite(home.store);
  onTestFinished(() => database.close());
  return database;
}

describe('a large save that fails', () => {
  it.each([
    [
      'has no space for the record',
      "CREATE TRIGGER no_room BEFORE INSERT ON forms BEGIN SELECT RAISE(ABORT, 'disk is full'); END",
      'DROP TRIGGER no_room',
      'disk is full',
    ],
    ['stays locked', 'BEGIN IMMEDIATE', 'COMMIT', 'database is locked'],
    [
      'cannot be opened',
      'PRAGMA user_version = 99',
      `PRAGMA user_version = ${STORE_MIGRATIONS.length}`,
      'a newer Headroom wrote it',
    ],
  ])(
    'forwards the result unchanged on every request, and reports the cause, when the store %s',
    async (_name, breakSql, repairSql, expectedMessage) => {
      const proxy = await startProxy();
      const steps = [createLargeStep(1), createLargeStep(2)];
      const database = openStoreConnection(proxy).exec(breakSql);
      expect(await sendSteps(proxy, [steps[0]])).toEqual([steps[0].result]);
      expect(proxy.logLines).toEqual([expect.stringMatching(`^New results go out unchanged: .*${expectedMessage}`)]);

      database.exec(repairSql);
      expect(await isStoredOnDisk(proxy, steps[0])).toBe(false);
      const sent = await sendSteps(proxy, steps);
      expect(sent.map(findMarkerHash)).toEqual([undefined, hashText(steps[1].result)]);
      await proxy.close();
      expect(await sendSteps(await startProxy({ home: proxy.home }), steps)).toEqual(sent);
    },
  );
});

describe.skipIf(process.platform === 'win32')('a store that is deleted while the service runs', () => {
  it.each([[['']], [['', '-wal', '-shm']]])(
    'is reopened after a large save when the files with suffixes %j are deleted',
    async (suffixes) => {
      const proxy = await startProxy();
      const steps = [createLogStep(1), createLargeStep(2), createLogStep(3)];
      const [first] = await sendSteps(proxy, [steps[0]]);
      for (const suffix of suffixes) rmSync(proxy.home.store + suffix);
      expect((await sendConversation(proxy, steps))[0]).toBe(first);
      for (const step of steps.slice(1)) {
        expect([await isServed(proxy, step), await isStoredOnDisk(proxy, step)]).toEqual([true, true]);
      }
      expect(proxy.logLines).toEqual([]);
    },
  );

  it('is recreated at the path that other processes read', async () => {
    const proxy = await startProxy();
    for (const suffix of ['', '-wal', '-shm']) rmSync(proxy.home.store + suffix);
    await sendSteps(proxy, [createLogStep(1), createLogStep(2)]);
    await expect.poll(() => isStoredOnDisk(proxy, createLogStep(1))).toBe(true);
  });
});

describe('shutdown', () => {
  it.each([
    ['small', createLogStep(1)],
    ['large', createLargeStep(1)],
  ])('waits for the %s originals of a resumed conversation to be stored', async (_name, oldStep) => {
    const proxy = await startProxy();
    const knownStep = { ...createLogStep(2), id: 'toolu_x7k2m9q4z1' };
    await sendSteps(proxy, [knownStep]);
    const database = openStoreConnection(proxy).exec('BEGIN IMMEDIATE');
    await sendSteps(proxy, [oldStep, knownStep]);
    await Promise.all([proxy.close(), sleep(1000).then(() => database.exec('COMMIT'))]);
    expect([await isStoredOnDisk(proxy, oldStep), proxy.logLines]).toEqual([true, []]);
  });

  it('waits for a pending save that no request awaits', async () => {
    const proxy = await startProxy();
    const database = openStoreConnection(proxy).exec('BEGIN IMMEDIATE');
    const { result: text } = createLogStep(1);
    const savePromise = proxy.tenantContext.store.save([], [{ hash: hashText(text), text, label: 'call' }]);
    await Promise.all([savePromise, proxy.close(), sleep(200).then(() => database.exec('COMMIT'))]);
    expect(await isStoredOnDisk(proxy, createLogStep(1))).toBe(true);
  });

  it('interrupts an eviction without reporting a health issue', async () => {
    const [home, printIssue] = [createTempDataPaths(), vi.fn()];
    const expiredStore = openSqliteStore(home.store, () => 0);
    await expiredStore.save(
      [],
      Array.from({ length: 1000 }, (_, index) => ({ hash: `${index}`, text: 'text', label: 'call' })),
    );
    await expiredStore.close();
    const countStatement = openStoreConnection({ home }).prepare('SELECT count(*) FROM originals').pluck();

    vi.useFakeTimers({ toFake: ['setTimeout'] });
    const container = new ServiceContainer(home, new SettingsFile(home, {}), printIssue);
    await container.openContext(home);
    vi.runOnlyPendingTimers().useRealTimers();
    // An eviction deletes one batch per event loop iteration, and fails in the iteration after the store closes.
    while (countStatement.get() === 1000) await setImmediate();
    await container.close();
    await setImmediate();
    expect(countStatement.get()).toBeGreaterThan(0);
    expect(printIssue).not.toHaveBeenCalled();
  });

  it('starts no new thread for queued work', async () => {
    const worker = new CompressionScheduler();
    const job = { text: generateServiceLog(1), query: '', level: 'aggressive', retrievable: true, contextTokens: 0 };
    await worker.compress(job);
    await worker.close();
    await expect(worker.compress(job)).rejects.toThrow('stopping');
  });
});
