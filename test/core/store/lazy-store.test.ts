import { expect, it } from 'vitest';
import { createLazyStore } from '../../../src/core/store/lazy-store.ts';
import { openSqliteStore } from '../../../src/core/store/sqlite-store.ts';

it('retries after a failure, shares one open store, and reopens it after close', async () => {
  let attemptCount = 0;
  const { getStore, close } = createLazyStore(async () => {
    if (++attemptCount === 1) throw new Error('disk is full');
    return openSqliteStore(':memory:');
  });
  await expect(getStore()).rejects.toThrow('disk is full');
  const [first, second] = await Promise.all([getStore(), getStore()]);
  expect(second).toBe(first);
  await close();
  await expect(first.original('hash')).rejects.toThrow('not open');
  expect(await (await getStore()).original('hash')).toBeUndefined();
  await close();
});
