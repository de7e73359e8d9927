/**
 * Measures search in a large memory database: `node bench/memory.ts [MEMORIES]`.
 * Each search opens the project's database, as every tool call does. Embeddings are synthetic, because the model would
 * take minutes to compute them, so the few milliseconds to embed the query are not included.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ProjectMemory } from '../src/core/memory/index.ts';
import { openMemoryDatabase } from '../src/core/memory/projects.ts';
import type { EmbedFunction } from '../src/core/memory/types.ts';

const MEMORY_COUNT = Number(process.argv[2] ?? 100_000);
const SEARCH_COUNT = 100;
const VOCABULARY_SIZE = 20_000;
const DIMENSION_COUNT = 384;
const caller = { agent: 'claude', session: 'one', turn: 'one' };

let seed = 1;
function nextRandom(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Follows Zipf's law, so the most frequent word occurs in over half of all memories. */
const generateWord = (): string => `w${Math.floor(VOCABULARY_SIZE ** nextRandom()).toString(36)}x`;
const generateWords = (count: number): string => Array.from({ length: count }, generateWord).join(' ');

/** All vectors have a positive bias, so that every candidate exceeds the similarity threshold and is ranked. */
const embedSynthetic: EmbedFunction = async (texts) =>
  texts.map(() =>
    Float32Array.from({ length: DIMENSION_COUNT }, () => (3 * nextRandom() - 0.9) / Math.sqrt(DIMENSION_COUNT)),
  );

const directory = mkdtempSync(join(tmpdir(), 'headroom-bench-'));

async function withProjectMemory<Value>(
  embed: EmbedFunction,
  access: 'read' | 'write',
  task: (memory: ProjectMemory) => Promise<Value>,
) {
  const database = openMemoryDatabase(directory, 'bench', access);
  return task(new ProjectMemory(database, { embed, caller })).finally(() => database.close());
}

async function measureSearch(embed: EmbedFunction, query: () => string) {
  const [wallDurations, cpuDurations]: [number[], number[]] = [[], []];
  for (let run = 0; run < SEARCH_COUNT; run++) {
    const [startTime, startCpuUsage] = [performance.now(), process.cpuUsage()];
    const matches = await withProjectMemory(embed, 'read', (memory) => memory.search(query(), 10));
    const { user, system } = process.cpuUsage(startCpuUsage);
    wallDurations.push(performance.now() - startTime);
    cpuDurations.push((user + system) / 1000);
    if (matches.length === 0) throw new Error('The memory search returned no matches.');
  }
  const computePercentile = (ratio: number, durations: number[]) =>
    Number(durations.sort((a, b) => a - b)[ratio * SEARCH_COUNT]?.toFixed(1));
  return {
    medianMs: computePercentile(0.5, wallDurations),
    p95Ms: computePercentile(0.95, wallDurations),
    medianCpuMs: computePercentile(0.5, cpuDurations),
    p95CpuMs: computePercentile(0.95, cpuDurations),
  };
}

try {
  await withProjectMemory(embedSynthetic, 'write', async (memory) => {
    const generateMemoryLine = () => JSON.stringify({ content: `${generateWords(12)} in src/${generateWord()}.ts` });
    console.log(memory.import(Array.from({ length: MEMORY_COUNT }, generateMemoryLine).join('\n')));
    while (await memory.backfillEmbeddings());
  });
  const embedWithoutModel: EmbedFunction = async () => undefined;
  console.table({
    'keywords only': await measureSearch(embedWithoutModel, () => generateWords(5)),
    'keywords and embeddings': await measureSearch(embedSynthetic, () => generateWords(5)),
    'keywords and embeddings, the three most frequent words': await measureSearch(embedSynthetic, () => 'w1x w2x w3x'),
  });
} finally {
  rmSync(directory, { recursive: true });
}
