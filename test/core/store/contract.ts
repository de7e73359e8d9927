import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, it } from 'vitest';

const DAY_MS = 86_400_000;
const retention = { originalDays: 30, formDays: 90, maxMegabytes: 100 };
const createRecord = (key, text, variant = 0) => ({
  key,
  variant,
  id: key + text,
  label: 'call',
  text,
  tokensSaved: 1,
  needsRetrieve: false,
  reliesOn: [],
});
const createOriginal = (hash, text = 'text') => ({ hash, text, label: 'call' });

/** Contract tests for every `Store`. `openStore(now)` creates an empty store with the clock `now`. */
export function defineStoreContractTests(openStore) {
  it('returns records in order of variant, and the first writer wins', async () => {
    const store = await openStore(Date.now);
    await store.save([createRecord('a', 'second', 1), createRecord('a', 'first'), createRecord('b', 'other')], []);
    expect(await store.save([createRecord('a', 'late')], [])).toEqual([createRecord('a', 'first')]);
    expect(await store.getRecords(['a', 'unseen'])).toEqual([
      createRecord('a', 'first'),
      createRecord('a', 'second', 1),
    ]);
  });

  it('round-trips any text exactly', async () => {
    const store = await openStore(Date.now);
    const text = '\ufeff\0 日本語 \r\n half a pair: \ud83d';
    await store.save([createRecord('a', text)], [createOriginal('h', text)]);
    expect((await store.original('h')).text).toBe(text);
    expect((await store.getRecords(['a']))[0].text).toBe(text);
    expect(await store.original('unknown')).toBeUndefined();
  });

  it('expires originals, and then records, counting from their last use', async () => {
    let now = DAY_MS;
    const store = await openStore(() => now);
    await store.save(
      [createRecord('used', ''), createRecord('idle', '')],
      [createOriginal('used'), createOriginal('idle')],
    );
    now += 20 * DAY_MS;
    expect(await store.renew(['used'], ['used', 'lost'])).toEqual(['lost']);
    now += 20 * DAY_MS;
    await store.evictExpired(retention);
    expect(await store.renew([], ['used', 'idle'])).toEqual(['idle']);
    expect(await store.getRecords(['used', 'idle'])).toHaveLength(2);
    now += 60 * DAY_MS;
    await store.evictExpired(retention);
    expect(await store.getRecords(['used', 'idle'])).toEqual([createRecord('used', '')]);
  });

  it('evicts in batches, and serves reads between them', async () => {
    let now = DAY_MS;
    const store = await openStore(() => now);
    const hashes = Array.from({ length: 450 }, (_, index) => `h${index}`);
    await store.save(
      [],
      hashes.map((hash) => createOriginal(hash)),
    );
    now += 40 * DAY_MS;
    let isEvictionDone = false;
    const evictionPromise = store.evictExpired(retention).then(() => {
      isEvictionDone = true;
    });
    const observedEvictedCounts = new Set();
    while (!isEvictionDone) {
      observedEvictedCounts.add((await Promise.all(hashes.map(store.original))).filter((stored) => !stored).length);
      await yieldToEventLoop();
    }
    await evictionPromise;
    expect([...observedEvictedCounts].some((evictedCount) => evictedCount > 0 && evictedCount < hashes.length)).toBe(
      true,
    );
    expect(await store.renew([], hashes)).toHaveLength(hashes.length);
  });

  it('evicts the least recently used originals to fit maxMegabytes, before any record', async () => {
    let now = DAY_MS;
    const store = await openStore(() => now);
    for (const hash of ['oldest', 'older', 'new']) {
      await store.save([createRecord(hash, 'short')], [createOriginal(hash, 'x'.repeat(400_000))]);
      now += DAY_MS;
    }
    await store.renew([], ['oldest']);
    await store.evictExpired({ ...retention, maxMegabytes: 1 });
    expect(await store.renew([], ['oldest', 'older', 'new'])).toEqual(['older']);
    expect(await store.getRecords(['oldest', 'older', 'new'])).toHaveLength(3);
  });

  it('evicts the same rows when two replicas evict concurrently', async () => {
    let now = DAY_MS;
    const store = await openStore(() => now++);
    const hashes = Array.from({ length: 40 }, (_, index) => `h${index}`);
    for (const hash of hashes) await store.save([], [createOriginal(hash, 'x'.repeat(100_000))]);
    await Promise.all([1, 2].map(() => store.evictExpired({ ...retention, maxMegabytes: 2 })));
    expect((await store.renew([], hashes)).sort()).toEqual(hashes.slice(0, 20).sort());
  });
}
