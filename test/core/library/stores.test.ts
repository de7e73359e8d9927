import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { compressText, diskStore, memoryStore, retrieve, SharedContext } from '../../../src/core/index.ts';
import { findMarkerHash, generateServiceLog } from '../../support/conversations.ts';
import { createTempDirectory } from '../../support/service.ts';

const createTempStorePath = () => join(createTempDirectory(), 'store.db');

function openDiskStore(path = createTempStorePath()) {
  const store = diskStore(path);
  onTestFinished(() => store.close());
  return store;
}

describe.each([
  ['memory', () => memoryStore()],
  ['disk', () => openDiskStore()],
])('a shared context in %s', (_, openStore) => {
  it('returns the compressed or the original text, and reports the savings', async () => {
    const store = openStore();
    const context = new SharedContext({ store });
    const entry = await context.put('logs', generateServiceLog(), { agent: 'collector' });
    await context.put('plan', 'Restart it.');
    expect(await retrieve(findMarkerHash(await context.get('logs')), { store })).toBe(generateServiceLog());
    expect(await context.get('logs', { full: true })).toBe(generateServiceLog());
    expect(await context.getEntry('logs')).toEqual({ ...entry, agent: 'collector', transforms: ['log'] });
    expect([await context.get('plan'), await context.get('other')]).toEqual(['Restart it.', null]);
    expect(await context.stats()).toMatchObject({
      entries: 2,
      totalTokensSaved: entry.originalTokens - entry.compressedTokens,
    });
  });

  it('keeps the most recently written entries, isolated from other contexts', async () => {
    const store = openStore();
    const [context, other] = [new SharedContext({ store, maxEntries: 2 }), new SharedContext({ store, name: 'other' })];
    await other.put('a', 'Theirs');
    for (const [index, key] of ['a', 'b', 'a', 'c'].entries()) await context.put(key, `Text ${index}`);
    expect([await context.keys(), await context.get('a')]).toEqual([['a', 'c'], 'Text 2']);
    await context.clear();
    expect([await context.keys(), await other.get('a')]).toEqual([[], 'Theirs']);
  });

  it('expires an entry after its TTL', async () => {
    const context = new SharedContext({ store: openStore(), ttl: 60 });
    await context.put('a', 'Text');
    vi.setSystemTime(Date.now() + 61_000);
    onTestFinished(() => vi.useRealTimers());
    expect([await context.get('a'), await context.keys()]).toEqual([null, []]);
  });
});

it('shares a context between processes that write concurrently', async () => {
  const path = createTempStorePath();
  const script = `import { diskStore, SharedContext } from 'headroom-ts';
    const [, path, agent] = process.argv;
    const context = new SharedContext({ store: diskStore(path) });
    for (let n = 0; n < 20; n++) await context.put(agent + n, 'From ' + agent, { agent });`;
  const runWriter = (agent) =>
    promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, path, agent]);
  await Promise.all(['a', 'b'].map(runWriter));
  const context = new SharedContext({ store: openDiskStore(path) });
  expect(await context.keys()).toHaveLength(40);
  expect(await context.get('b19')).toBe('From b');
});

it('evicts the least recently used original when the memory store is full', async () => {
  const store = memoryStore({ maxMegabytes: 0.05 });
  const saveLog = async (seed) => (await compressText(generateServiceLog(seed), { store })).hash;
  const [used, idle] = [await saveLog(1), await saveLog(2)];
  await retrieve(used, { store });
  await saveLog(3);
  expect(await retrieve(used, { store })).toBe(generateServiceLog(1));
  await expect(retrieve(idle, { store })).rejects.toThrow('No original');
});

it('reports the path of a file that is not a store', async () => {
  const path = createTempStorePath();
  writeFileSync(path, 'These are my notes, and not a database at all.');
  await expect(compressText(generateServiceLog(), { store: openDiskStore(path) })).rejects.toThrow(
    `Cannot open ${path}`,
  );
});
