import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { findTranscripts, getDefaultTranscriptPaths } from '../../../src/core/transcripts/discovery.ts';
import { TranscriptScanner } from '../../../src/core/transcripts/index.ts';
import { sumPromptTokens } from '../../../src/core/wire/token-usage.ts';
import { createTempDirectory } from '../../support/service.ts';
import {
  createClaudeRows,
  createCodexRows,
  createGeminiRows,
  TRANSCRIPT_WRITERS,
  writeJsonLines,
} from '../../support/transcripts.ts';

const STEPS = [
  { name: 'bash', input: { command: 'ls' }, result: 'a.txt\u2028说明.txt' },
  { name: 'bash', input: { command: 'pwd' }, result: '/work/shop' },
];

async function readTranscripts(...paths) {
  const scanner = new TranscriptScanner(await findTranscripts(paths));
  const turns = [];
  await scanner.forEachSession(async (session) => {
    for await (const turn of session.turns) turns.push({ agent: session.agent, ...turn });
  });
  return { turns, skipped: scanner.skipped };
}

const readRows = (rows, name = 'one.jsonl') => readTranscripts(writeJsonLines(join(createTempDirectory(), name), rows));
const getCountedDays = async (path) =>
  (await readTranscripts(path)).turns
    .flatMap(({ isDuplicate, request }) => (isDuplicate ? [] : new Date(request.at).getUTCDate()))
    .sort();
const getTexts = (entries) => entries.map(({ text }) => text);

test('reads a Codex rollout that is compressed with zstd, and counts a corrupt one as unreadable', async () => {
  const path = writeJsonLines(join(createTempDirectory(), 'rollout.jsonl'), createCodexRows(STEPS));
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'rollout.jsonl.zst'), zstdCompressSync(readFileSync(path)));
  writeFileSync(join(directory, 'corrupt.jsonl.zst'), 'not a zstd frame');
  const { turns } = await readTranscripts(directory);
  expect(turns).toHaveLength(STEPS.length + 1);
  expect(turns).toEqual((await readTranscripts(path)).turns);
  expect((await findTranscripts([directory])).unreadableCount).toBe(1);
});

describe.for(Object.keys(TRANSCRIPT_WRITERS))('%s', (agent) => {
  test('is found in its default directory, and parsed as one turn per request', async () => {
    const home = createTempDirectory();
    TRANSCRIPT_WRITERS[agent](home, STEPS);
    const { turns } = await readTranscripts(...getDefaultTranscriptPaths(home, {}));

    expect(turns.map(({ inputEntries }) => getTexts(inputEntries))).toEqual([
      ['Why did it fail?'],
      [STEPS[0].result],
      ['/work/shop'],
    ]);
    expect(turns[0]).toMatchObject({
      agent,
      directory: '/work/shop',
      request: { at: Date.UTC(2026, 11, 1, 9, 0, 10) },
    });
    expect(turns[1].inputEntries[0].callId).toBe(turns[0].responseEntries.at(-1).id);
    expect(turns[1].request.usage).toMatchObject({ cacheRead: 12_000, output: 20 });
    expect(sumPromptTokens(turns[0].request.usage)).toBe(12_000);
  });
});

describe.for(['claude', 'codex', 'gemini'])('a corrupt file of %s', (agent) => {
  test('is parsed up to the corruption, and the skipped rows are counted', async () => {
    const file = TRANSCRIPT_WRITERS[agent](createTempDirectory(), STEPS);
    const clean = await readTranscripts(file);
    appendFileSync(file, '{"type":"from-the-future"}\n[1]\n{"type":"assistant","message":{"id":"cu');
    const { turns, skipped } = await readTranscripts(file);
    expect(turns).toEqual(clean.turns);
    expect(skipped).toMatchObject({ brokenRows: 2, otherRows: clean.skipped.otherRows + 1 });
    expect(skipped.duplicateUsage).toBeGreaterThanOrEqual(STEPS.length);
  });

  test('parses identically with a BOM, CRLF and empty lines', async () => {
    const file = TRANSCRIPT_WRITERS[agent](createTempDirectory(), STEPS);
    const clean = await readTranscripts(file);
    writeFileSync(file, `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
    expect(await readTranscripts(file)).toEqual(clean);
  });
});

test('marks the requests that a resumed session copied as duplicates', async () => {
  const home = createTempDirectory();
  writeJsonLines(join(home, 'a.jsonl'), createClaudeRows(STEPS.slice(0, 1)));
  writeJsonLines(join(home, 'b.jsonl'), createClaudeRows(STEPS));
  expect((await readTranscripts(home)).turns.filter(({ isDuplicate }) => !isDuplicate)).toHaveLength(3);
});

test('a Codex fork counts only its own requests, with or without the parent transcript', async () => {
  const home = createTempDirectory();
  const timestamp = '2026-12-05T09:00:00Z';
  const fork = writeJsonLines(join(home, 'a.jsonl'), [
    { timestamp, type: 'session_meta', payload: { forked_from_id: 'one' } },
    ...createCodexRows(STEPS).map((row) => ({ ...row, timestamp })),
    ...createCodexRows([], { id: 'fork', at: Date.parse(timestamp) }),
  ]);
  writeJsonLines(join(home, 'b.jsonl'), createCodexRows(STEPS));
  expect([await getCountedDays(fork), await getCountedDays(home)]).toEqual([[5], [1, 1, 1, 5]]);
});

test('an OpenCode fork, whose copies have new ids, adds no request', async () => {
  const file = TRANSCRIPT_WRITERS.opencode(createTempDirectory(), STEPS);
  new Sqlite(file)
    .exec(`INSERT INTO session SELECT 'fork', directory, 1 FROM session;
           INSERT INTO message SELECT id || '_copy', 'fork', time_created, data FROM message`)
    .close();
  expect(await getCountedDays(file)).toEqual([1, 1, 1]);
});

test.for([
  [
    'claude',
    [...createClaudeRows(STEPS), { type: 'system', subtype: 'compact_boundary' }, ...createClaudeRows([], { id: 'b' })],
  ],
  ['codex', [...createCodexRows(STEPS), { type: 'compacted', payload: {} }, ...createCodexRows([], { id: 'b' })]],
  ['gemini', [...createGeminiRows(STEPS), { $rewindTo: 'asked' }, ...createGeminiRows([], { id: 'b' })]],
])('%s retains no entries after a compaction or a full rewind', async ([, rows]) => {
  const retainedCounts = (await readRows(rows)).turns.map((turn) => turn.retainedEntryCount);
  expect(retainedCounts[2]).toBeGreaterThan(0);
  expect(retainedCounts[3]).toBe(0);
});

test('a prompt that branches from an earlier row retains only the history up to that row', async () => {
  const branch = { type: 'user', parentUuid: 'row4', message: { role: 'user', content: 'Try another way.' } };
  const { turns } = await readRows([...createClaudeRows(STEPS), branch]);
  expect(turns.at(-1)).toMatchObject({ retainedEntryCount: 4, inputEntries: [{ text: 'Try another way.' }] });
});

test('parses a Gemini session stored as one JSON document', async () => {
  const [header, ...rows] = createGeminiRows(STEPS);
  const document = JSON.stringify({ ...header, messages: rows.filter(({ id }) => id) }, null, 2);
  expect((await readRows([document], 'session-one.json')).turns).toEqual((await readRows([header, ...rows])).turns);
});

test('ignores unrelated files, and counts a corrupt database as unreadable', async () => {
  const home = createTempDirectory();
  TRANSCRIPT_WRITERS.claude(home, STEPS);
  writeJsonLines(join(home, 'orders.jsonl'), [{ id: 1 }]);
  writeJsonLines(join(home, 'opencode.db'), ['not a database']);
  const { turns, skipped } = await readTranscripts(home);
  expect(turns).toHaveLength(3);
  expect(skipped.unreadableFiles).toBe(1);
});
