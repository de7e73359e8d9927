import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { IN_MEMORY_PATH, openSqliteConnection } from '../../../src/core/db/sqlite.ts';
import { formatImportResult, formatMemory, formatSaveResult } from '../../../src/core/memory/format.ts';
import { ProjectMemory } from '../../../src/core/memory/index.ts';
import { memoryInputSchema } from '../../../src/core/memory/input-schemas.ts';
import { MEMORY_MIGRATIONS } from '../../../src/core/memory/schema.ts';

const HOUR_MS = 3_600_000;
const embedWithoutModel = async () => undefined;

function openMemory({ database = openSqliteConnection(IN_MEMORY_PATH, MEMORY_MIGRATIONS), ...options } = {}) {
  const memory = new ProjectMemory(database, { embed: embedWithoutModel, ...options });
  const add = (content, rest) => memory.save(memoryInputSchema.parse({ content, ...rest }));
  const find = async (query) => (await memory.search(query, 10)).map(({ content }) => content);
  return { database, memory, add, find };
}

describe('keyword search', () => {
  it.each([
    ['deploying', 'We deploy on Fridays'],
    ['auth', 'Authentication uses passkeys'],
    ['CAFE', 'The café module is frozen'],
    ['timeout', 'Raise readTimeoutMs for slow hosts'],
    ['src/db/pool.ts', 'Connections are made in src/db/pool.ts'],
    ['数据库', '我们的数据库每天备份'],
    ['frozen" OR NEAR(* -', 'The menu is frozen'],
  ])('%s finds "%s"', async (query, fact) => {
    const { add, find } = openMemory();
    for (const content of ['Lunch is at noon', fact, 'Reviews need two approvals']) await add(content);
    expect(await find(query)).toEqual([fact]);
  });

  it('ranks a complete word above a longer word that starts with it', async () => {
    const { add, find } = openMemory();
    for (const content of ['Auth is in Go', 'Authors sign commits', 'Lunch is at noon']) await add(content);
    expect(await find('auth')).toEqual(['Auth is in Go', 'Authors sign commits']);
  });

  it('returns every match once across pages', async () => {
    const { memory, add } = openMemory();
    for (let index = 0; index < 70; index++) await add(`queue ${index} is drained`, { importance: (index % 9) / 9 });
    const first = await memory.searchPage('queue', { limit: 50 });
    const second = await memory.searchPage('queue', { limit: 50, before: first.next });
    expect([first.matches, second.next]).toEqual([{ count: 70, isTruncated: false }, undefined]);
    expect(new Set([...first.memories, ...second.memories].map(({ id }) => id)).size).toBe(70);
  });

  it('finds nothing for a query without words', async () => {
    const { add, find } = openMemory();
    await add('What is it for?');
    expect([await find(''), await find('"*"')]).toEqual([[], []]);
  });

  it('finds an old memory among thousands that share each of its words', async () => {
    const { memory, find } = openMemory();
    const distractors = Array.from({ length: 4400 }, (_, index) => `${index % 2 ? 'cache' : 'queue'} note ${index}`);
    memory.import(
      ['the queue feeds the cache', ...distractors].map((content) => JSON.stringify({ content })).join('\n'),
    );
    expect((await find('cache queue'))[0]).toBe('the queue feeds the cache');
    expect((await find('cache note 17'))[0]).toBe('cache note 17');
  });

  it('links memories by a shared name, but not by a capitalized first word', async () => {
    const { memory, add, find } = openMemory();
    await add('Invoices are approved by Priya');
    await add('Priya is away until March');
    await add('Use tabs');
    await add('Use pnpm');
    expect(await memory.search('who approves invoices', 10)).toMatchObject([{ id: 1 }, { id: 2, via: 'Priya' }]);
    expect(await find('tabs')).toEqual(['Use tabs']);
  });
});

it('keeps the last 100 revisions of a topic', async () => {
  const { memory, add } = openMemory();
  for (let step = 0; step < 120; step++) await add(`Step ${step} is done`, { topic: 'progress' });
  const { earlier } = memory.show(1);
  expect([earlier.length, earlier.at(-1).content]).toEqual([100, 'Step 118 is done']);
});

it('imports null as an absent field', () => {
  const line = '{"content": "We deploy on Fridays", "topic": null, "importance": null}';
  expect(openMemory().memory.import(line)).toEqual({ imported: 1, skipped: 0, replaced: [] });
});

it('formats the date of a memory in local time', async () => {
  onTestFinished(vi.unstubAllEnvs);
  vi.stubEnv('TZ', 'America/Los_Angeles');
  const { memory } = await openMemory({ now: () => Date.UTC(2027, 0, 16, 2) }).add('We deploy on Fridays');
  expect(formatMemory(memory)).toContain('2027-01-15');
});

describe('a second fact', () => {
  it.each([
    ['merged', 'The tests need Docker.', 'tests need  docker'],
    ['added', 'The API listens on port 3000', 'The API now listens on port 4000.'],
    ['added', 'The timeout is 30 seconds', 'The timeout is now 45 seconds'],
    ['added', 'We support Node 20', 'We support Node 22'],
    ['added', 'Port 80 is open', 'Port 443 is open'],
    ['added', 'The parser is written in C', 'The parser is written in C++'],
    ['added', 'Web calls auth', 'Auth calls web'],
    ['added', 'Follow plan A first', 'Follow plan first'],
  ])('is %s: "%s", then "%s"', async (outcome, first, second) => {
    const { memory, add } = openMemory();
    await add(first);
    expect((await add(second)).outcome).toBe(outcome);
    expect(memory.list({ limit: 9 }).memories).toHaveLength(outcome === 'added' ? 2 : 1);
  });

  it('with the same topic supersedes the first, which becomes a revision that search ignores', async () => {
    const { memory, add, find } = openMemory();
    await add('We install with yarn', { topic: 'Packages' });
    await add('Dependencies come from pnpm', { topic: 'packages' });
    expect([await find('yarn'), await find('packages')]).toEqual([[], ['Dependencies come from pnpm']]);
    expect(memory.show(1).earlier).toMatchObject([{ content: 'We install with yarn' }]);
  });

  it.each([
    ['Indent Go files with tabs', 'Indent Go files with spaces'],
    ['The API listens on port 8080', 'The API listens on port 8443'],
  ])('that may contradict "%s" is saved, and lists it as similar', async (first, second) => {
    const { add } = openMemory();
    await add(first);
    expect(await add(second)).toMatchObject({ outcome: 'added', replaced: [], similar: [{ id: 1 }] });
  });

  it('never removes a text or a topic from the list without naming it, and keeps the text as a revision', async () => {
    const contents = ['Pass -v to curl', 'Pass -V to curl', 'The port is 80', 'The port is 81', 'Use pnpm'];
    const step = fc.record({
      content: fc.constantFrom(...contents),
      topic: fc.constantFrom(undefined, 'flags', 'ports'),
      isImport: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 8 }), async (steps) => {
      let clock = 0;
      const { database, memory, add } = openMemory({ now: () => ++clock });
      const listMemories = () => memory.list({ limit: 99 }).memories;
      const listTexts = (memories) => memories.flatMap((item) => [item, ...item.earlier]).map(({ content }) => content);
      for (const { content, topic, isImport } of steps) {
        const before = listMemories();
        const message = isImport
          ? formatImportResult(memory.import(JSON.stringify({ content, topic })))
          : formatSaveResult({ ...(await add(content, { topic })), similar: [] });
        const after = listMemories();
        for (const old of before) {
          if (!after.some((item) => item.id === old.id && item.content === old.content))
            expect(message).toContain(old.content);
          if (old.topic && !after.some((item) => item.topic === old.topic)) expect(message).toContain(old.topic);
        }
        expect(listTexts(after)).toEqual(expect.arrayContaining(listTexts(before)));
      }
      database.close();
    });
    await fc.assert(property, { seed: 19, numRuns: 150 });
  });
});

it('rejects an edit that gives a memory the topic or the text of another', async () => {
  const { memory, add } = openMemory();
  await add('We install with pnpm', { topic: 'packages' });
  await add('We deploy on Fridays');
  await expect(memory.update(2, { topic: 'packages' })).rejects.toThrow('#1 already has the topic "packages"');
  await expect(memory.update(2, { content: 'We install with pnpm.' })).rejects.toThrow('#1 already has this text');
  expect(await memory.update(1, { importance: 1 })).toMatchObject({ topic: 'packages', importance: 1 });
});

describe('scopes', () => {
  const author = { agent: 'claude', session: 's1', turn: 't1' };
  async function createDatabaseWithAllScopes(now) {
    const opened = openMemory({ caller: author, now });
    for (const scope of ['user', 'agent', 'session', 'turn']) await opened.add(`note for ${scope}`, { scope });
    return opened.database;
  }
  const getVisibleScopes = async (options) =>
    (await openMemory(options).memory.search('note', 9)).map(({ scope }) => scope).sort();

  it.each([
    [author, ['agent', 'session', 'turn', 'user']],
    [{ ...author, turn: 't2' }, ['agent', 'session', 'user']],
    [{ agent: 'claude', session: 's2', turn: 't2' }, ['agent', 'user']],
    [{ agent: 'codex', session: 's2', turn: 't2' }, ['user']],
    [undefined, ['agent', 'session', 'turn', 'user']],
  ])('%o finds %o', async (caller, scopes) => {
    expect(await getVisibleScopes({ database: await createDatabaseWithAllScopes(), caller })).toEqual(scopes);
  });

  it("prevent an agent from modifying or listing another agent's memory", async () => {
    const { memory } = openMemory({
      database: await createDatabaseWithAllScopes(),
      caller: { agent: 'codex', session: 'x', turn: 'x' },
    });
    expect(() => memory.delete([1, 2])).toThrow('no memory 2');
    await expect(memory.update(2, { content: 'mine' })).rejects.toThrow('no memory 2');
    expect(memory.list({ limit: 9 }).memories).toMatchObject([{ id: 1 }]);
  });

  it('expire after an hour for a turn, and after a week for a session', async () => {
    const database = await createDatabaseWithAllScopes(() => 0);
    expect(await getVisibleScopes({ database, now: () => HOUR_MS })).toEqual(['agent', 'session', 'user']);
    expect(await getVisibleScopes({ database, now: () => 7 * 24 * HOUR_MS })).toEqual(['agent', 'user']);
  });
});

describe('import', () => {
  const lines = ['{"content":"One"}', '{"content":"Two","scope":"agent","owner":"codex","topic":"t"}'];

  it('restores an export with its history, and adds nothing the second time', async () => {
    const [source, copy] = [openMemory(), openMemory()];
    source.memory.import(lines.join('\n'));
    await source.memory.update(1, { content: 'Uno\n"quoted" 一' });
    const text = source.memory.export();
    expect(copy.memory.import(text)).toEqual({ imported: 2, skipped: 0, replaced: [] });
    expect(copy.memory.import(text)).toEqual({ imported: 0, skipped: 2, replaced: [] });
    expect(copy.memory.list({ limit: 9 })).toEqual(source.memory.list({ limit: 9 }));
  });

  it('accepts a BOM, CRLF, empty lines and a capitalized scope', () => {
    const [clean, saved] = [openMemory({ now: () => 1 }).memory, openMemory({ now: () => 1 }).memory];
    clean.import(lines.join('\n'));
    saved.import(`\uFEFF${lines.join('\r\n\r\n').replace('agent', 'Agent')}\r\n`);
    expect(saved.export()).toBe(clean.export());
  });

  it.each([
    ['{"content":', 'one JSON object'],
    ['{"content":" "}', 'cannot be empty'],
    ['{"text":"x"}', 'content'],
    ['{"content":"x","scope":"team"}', 'scope'],
    ['{"content":"x","scope":"agent"}', 'needs an owner'],
    ['{"content":"x","importance":7}', 'importance'],
  ])('of %s reports the line number and changes nothing', (invalidLine, cause) => {
    const { memory } = openMemory();
    expect(() => memory.import([...lines, '', invalidLine].join('\n'))).toThrow(new RegExp(`Line 4: .*${cause}`));
    expect(memory.export()).toBe('');
  });
});
