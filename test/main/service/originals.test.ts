import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { createLogStep, findMarkerHash, sendSteps } from '../../support/conversations.ts';
import { callServiceUrl, startProxy } from '../../support/service.ts';

async function startWithOriginals(texts, options) {
  const proxy = await startProxy(options);
  const saveOriginal = (text, overrides) =>
    proxy.tenantContext.store.save([], [{ hash: hashText(text), text, label: 'cat it', ...overrides }]);
  for (const text of texts) await saveOriginal(text);
  const fetchOriginals = (path, method) =>
    fetch(`${proxy.url}/control/originals${path}`, {
      method,
      headers: { authorization: `Bearer ${readOrCreateToken(proxy.home)}` },
    });
  const listOriginals = async (filters) => (await fetchOriginals(`?${new URLSearchParams(filters)}`)).json();
  const searchHashes = async (query) => (await listOriginals({ query })).entries.map(({ hash }) => hash);
  return { ...proxy, saveOriginal, fetchOriginals, listOriginals, searchHashes };
}

const findFilesContaining = ({ directory }, text) =>
  readdirSync(directory).filter((name) => readFileSync(join(directory, name)).includes(text));

describe('search', () => {
  const TEXTS = [
    'order ord_1234 was Refused by the bank',
    '接続がタイムアウトしました',
    'say "hi" OR (a*b) 12 234',
    'ÉCHEC du paiement',
  ];

  test.each([
    ['part of a word, in any case', 'REFUS', [0]],
    ['all words, in any order', 'bank order', [0]],
    ['a phrase', '"by the bank"', [0]],
    ['no phrase in another order', '"the by"', []],
    ['no number assembled from parts of others', '12234', []],
    ['Japanese', 'タイムアウト', [1]],
    ['a word of two characters', '接続', [1]],
    ['accented capitals', 'échec', [3]],
    ['operators as plain text', 'OR (a*b) hi"', [2]],
    ['a hash', hashText(TEXTS[3]), [3]],
    ['the label, newest first', 'cat', [3, 2, 1, 0]],
  ])('finds %s', async (_, query, expected) => {
    const { searchHashes } = await startWithOriginals(TEXTS);
    expect(await searchHashes(query)).toEqual(expected.map((index) => hashText(TEXTS[index])));
  });

  test('shows the match within its line', async () => {
    const { listOriginals } = await startWithOriginals(['first\nthe Card expired\nlast']);
    expect((await listOriginals({ query: 'card' })).entries[0].excerpt).toEqual({
      lead: 'the ',
      match: 'Card',
      trail: ' expired',
    });
  });

  test('finds originals saved since the last search', async () => {
    const { searchHashes, saveOriginal } = await startWithOriginals(['early']);
    expect(await searchHashes('late')).toEqual([]);
    await saveOriginal('late');
    expect(await searchHashes('late')).toEqual([hashText('late')]);
  });

  test("indexes while a save holds the store's lock", async () => {
    const { searchHashes, home } = await startWithOriginals(['needle']);
    const writer = new Sqlite(home.store).exec('BEGIN IMMEDIATE');
    expect(await searchHashes('needle')).toHaveLength(1);
    writer.close();
  });

  test('rebuilds a corrupt index', async () => {
    const { searchHashes, home } = await startWithOriginals(['needle']);
    writeFileSync(home.searchIndex, 'not a database '.repeat(500));
    expect(await searchHashes('needle')).toHaveLength(1);
  });
});

test('paginates without gaps, and applies filters', async () => {
  const texts = Array.from({ length: 70 }, (_, index) => `text ${index}`);
  const { listOriginals, saveOriginal } = await startWithOriginals(texts);
  const first = await listOriginals({});
  const second = await listOriginals({ before: first.next });
  expect([...first.entries, ...second.entries].map(({ hash }) => hash)).toEqual(
    texts.map((text) => hashText(text)).reverse(),
  );
  expect(second.next).toBeUndefined();

  await saveOriginal('a log', { kind: 'log', sent: 'a' });
  expect(await listOriginals({ kind: 'log' })).toMatchObject({
    entries: [{ chars: 5, sentChars: 1 }],
    count: 71,
    kinds: ['log'],
  });
  expect((await listOriginals({ since: Date.now() + 1000 })).entries).toEqual([]);
});

test('a download is the original, byte for byte', async () => {
  const text = '\ufeffid;名前\r\n1;😀\0\r\n';
  const { fetchOriginals } = await startWithOriginals([text]);
  expect(Buffer.from(await (await fetchOriginals(`/${hashText(text)}/download`)).arrayBuffer())).toEqual(
    Buffer.from(text),
  );
});

test('records preserve number literals', async () => {
  const text = JSON.stringify([1, 2, 3, 4, 5].map((id) => ({ id, price: 1.1 }))).replaceAll('1.1', '1.10');
  const { fetchOriginals } = await startWithOriginals([text]);
  const { fields, records } = await (await fetchOriginals(`/${hashText(text)}/records`)).json();
  expect([fields, records[0].values]).toEqual([
    ['id', 'price'],
    ['1', '1.10'],
  ]);
});

test.each([
  [
    'records',
    'curl -s localhost/jobs',
    (items) => JSON.stringify(items.map((id, n) => ({ id, ms: n % 17, queue: 'mail' }))),
  ],
  [
    'search hits',
    'grep -rn run src',
    (items) => items.map((id, n) => `src/f${n >> 5}.ts:${3 * n + 1}:  run(${id}, ${n % 17});`).join('\n'),
  ],
])('exactly the %s that the model did not read are marked as dropped', async (_, command, formatResult) => {
  const ids = Array.from({ length: 900 }, (_, n) => String(81_000 + n));
  const proxy = await startWithOriginals([]);
  const [sent] = await sendSteps(proxy, [{ name: 'Bash', input: { command }, result: formatResult(ids) }]);
  const { text, marks } = await (await proxy.fetchOriginals(`/${findMarkerHash(sent)}`)).json();
  const dropped = marks.flatMap(({ span, dropped }) => (dropped ? text.slice(...span) : [])).join();
  // A marker may quote omitted values.
  const visibleText = sent.replace(/«.*»/g, '');
  expect(ids.filter((id) => dropped.includes(id))).toEqual(ids.filter((id) => !visibleText.includes(id)));
});

describe('a removed original leaves no copy in the data directory', () => {
  // The index stores trigrams, so the secret is one trigram.
  const SECRET = '秘密鍵';
  const hash = hashText(SECRET);

  test.each([
    ['deleted', `/${hash}`, 60],
    ['purged', '', 0],
  ])('when %s', async (_, path, remainingCount) => {
    const { fetchOriginals, searchHashes, listOriginals, home } = await startWithOriginals([
      ...Array.from({ length: 60 }, (_, n) => `other ${n}`),
      SECRET,
    ]);
    expect(await searchHashes(SECRET)).toEqual([hash]);
    expect(findFilesContaining(home, SECRET)).toContain('search.db');
    expect(await (await fetchOriginals(path, 'DELETE')).json()).toEqual({ deleted: 61 - remainingCount });
    expect(findFilesContaining(home, SECRET)).toEqual([]);
    expect((await listOriginals({})).count).toBe(remainingCount);
    expect((await fetchOriginals(`/${hash}`)).status).toBe(404);
  });

  test('when expired', async () => {
    const { searchHashes, home, tenantContext } = await startWithOriginals([SECRET]);
    await searchHashes(SECRET);
    expect(findFilesContaining(home, SECRET)).toContain('search.db');
    await tenantContext.store.evictExpired({ originalDays: -1, formDays: 1, maxMegabytes: 1 });
    tenantContext.events.emit('evicted');
    await vi.waitFor(
      () => expect(findFilesContaining(home, SECRET).filter((name) => name.startsWith('search'))).toEqual([]),
      5000,
    );
  });
});

test('each request opens its own compression of one original', async () => {
  const proxy = await startWithOriginals([]);
  const step = createLogStep(1);
  const sentTexts = [
    ...(await sendSteps(proxy, [{ ...step, id: 'toolu_1' }])),
    ...(await sendSteps(proxy, [{ ...step, id: 'toolu_2' }], { retrieve: false, question: 'Is it up?' })),
  ];
  expect(sentTexts.map((text) => findMarkerHash(text))).toEqual([hashText(step.result), undefined]);
  for (const [index, sent] of sentTexts.entries()) {
    const [{ hash, compression }] = (await callServiceUrl(proxy.home, `${proxy.url}/control/requests/${index + 1}`))
      .results;
    const original = await (await proxy.fetchOriginals(`/${hash}?compression=${compression}`)).json();
    expect(original).toMatchObject({ text: step.result, sent });
    expect(original.marks.some(({ dropped }) => dropped)).toBe(index === 0);
  }
  expect((await (await proxy.fetchOriginals(`/${hashText(step.result)}`)).json()).sent).toBe(sentTexts[0]);
});

test('a purge does not change the bytes forwarded for an active conversation', async () => {
  const proxy = await startWithOriginals([]);
  const [sent] = await sendSteps(proxy, [createLogStep(1)]);
  expect(await proxy.searchHashes('card processor')).toEqual([findMarkerHash(sent)]);
  await proxy.fetchOriginals('', 'DELETE');
  expect(await sendSteps(proxy, [createLogStep(1)])).toEqual([sent]);
});

test('the originals routes require the token, and the dashboard assets do not', async () => {
  const { url, provider } = await startWithOriginals([]);
  expect((await fetch(`${url}/control/originals`)).status).toBe(401);
  const page = await fetch(`${url}/dashboard`);
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  expect(await page.text()).toContain('<title>Headroom</title>');
  expect((await fetch(`${url}/dashboard/..%2Fmain%2Fcli.js`)).status).toBe(404);
  expect(provider.received).toEqual([]);
});
