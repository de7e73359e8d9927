import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { openSqliteStore } from '../../../src/core/store/sqlite-store.ts';
import { DEFAULT_RETENTION } from '../../../src/core/store/types.ts';
import { DAY_MS } from '../../../src/core/util/time.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { createLogStep, sendSteps } from '../../support/conversations.ts';
import { generateSourceLines } from '../../support/file-steps.ts';
import { readDirectoryBytes, startProxy } from '../../support/service.ts';
import { defineDeletionTests } from './deletion-contract.ts';

async function startService(options) {
  const proxy = await startProxy(options);
  const headers = { authorization: `Bearer ${readOrCreateToken(proxy.home)}` };
  const callControl = async (path, method) => (await fetch(`${proxy.url}/control/${path}`, { method, headers })).json();
  return { proxy, callControl, readStoredText: () => readDirectoryBytes(proxy.home.directory) };
}

defineDeletionTests(startService);

it('by default, no file contains a result after 30 days', async () => {
  const { proxy, readStoredText } = await startService();
  await sendSteps(proxy, [createLogStep(1)]);
  for (const days of [29, 31]) {
    const store = openSqliteStore(proxy.home.store, () => Date.now() + days * DAY_MS);
    await store.evictExpired(DEFAULT_RETENTION);
    expect(readStoredText().includes('card processor')).toBe(days < 30);
    await store.close();
  }
});

it('reports a deletion that another reader keeps in the WAL, and completes it on the next attempt', async () => {
  const { proxy, callControl, readStoredText } = await startService();
  await sendSteps(proxy, [createLogStep(1)]);
  const reader = new Sqlite(proxy.home.store).exec('BEGIN; SELECT count(*) FROM originals');
  expect((await callControl('originals', 'DELETE')).error.message).toContain('write-ahead log');
  reader.close();
  await callControl('originals', 'DELETE');
  expect(readStoredText()).not.toContain('card processor');
});

it('after a purge and a restart, a back-reference still names its source', async () => {
  const { proxy, callControl } = await startService();
  const createStep = (path) => ({
    name: 'Bash',
    input: { command: `cat ${path}` },
    result: generateSourceLines(1).join('\n'),
  });
  await sendSteps(proxy, [createStep('a.ts')]);
  await callControl('originals', 'DELETE');
  await proxy.close();
  const [, sent] = await sendSteps(await startProxy({ home: proxy.home }), [createStep('a.ts'), createStep('b.ts')]);
  expect(sent).toContain('the earlier `cat a.ts`');
});
