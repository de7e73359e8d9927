import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashText } from '../../src/core/util/hash.ts';
import { CLI_SCRIPT_PATH } from '../../src/main/platform/build-info.ts';
import type { DataPaths } from '../../src/main/platform/data-paths.ts';
import { createCliEnvironment } from '../../test/support/cli.ts';
import { SampleRandom } from '../data/random.ts';
import { SAMPLE_QUERY } from '../data/samples.ts';
import { generateUniqueTexts, TEXT_SIZES } from '../data/texts.ts';
import { generateSessionTranscript, SIZE_MULTIPLIERS } from '../data/traffic.ts';
import { createProjectDirectory, createTempDataPaths } from '../harness/data-directory.ts';
import { type BenchmarkRow, type BenchmarkSuite, formatSize } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDurations } from '../harness/timing.ts';

const RUN_COUNT = 6;
const BASE_SESSION_COUNT = 10;
const BASE_MEMORY_COUNT = 500;
/** Linux includes the parent's memory in a child's `maxRSS`, so the child reports its own peak. */
const PEAK_MEMORY_PRELOAD = `data:text/javascript,import fs from 'node:fs'; const status = '/proc/self/status';
  process.on('exit', () => fs.existsSync(status) && console.error(fs.readFileSync(status, 'utf8')))`;

interface Invocation {
  args: string[];
  input?: string;
}

/** Measures CLI commands from process start to exit. */
export const runCliSuite: BenchmarkSuite = async function* () {
  const paths = createTempDataPaths();
  const measureNode = (name: string, expected: RegExp, invocations: Invocation[], chars?: number) =>
    measureInvocations(paths, name, expected, invocations, chars);
  const repeatCommand = (count: number, ...args: string[]): Invocation[] =>
    Array(count).fill({ args: [CLI_SCRIPT_PATH, ...args] });

  yield await measureNode('node alone', /1/, Array(RUN_COUNT).fill({ args: ['--print', '1'] }));
  yield await measureNode('--version', /\d/, repeatCommand(RUN_COUNT, '--version'));
  yield await measureNode('skill export', /skill/, repeatCommand(1, 'skill', 'export', 'skill'));
  for (const chars of TEXT_SIZES) {
    const [texts, size] = [generateUniqueTexts(RUN_COUNT, chars), formatSize(chars)];
    const compressInvocations = texts.map((input) => ({
      args: [CLI_SCRIPT_PATH, 'compress', '--query', SAMPLE_QUERY],
      input,
    }));
    yield await measureNode(`compress, ${size}`, /«/, compressInvocations, chars);
    yield await measureNode(
      `retrieve --query, ${size}`,
      /refund/,
      repeatCommand(RUN_COUNT, 'retrieve', hashText(texts[0] ?? ''), '-q', 'refund'),
    );
    const skillInvocations = texts.map((input) => ({
      args: ['skill/scripts/headroom.mjs', '--query', SAMPLE_QUERY],
      input,
    }));
    yield await measureNode(`the skill's script, ${size}`, /«/, skillInvocations, chars);
  }
  yield await measureNode('savings', /\w/, repeatCommand(RUN_COUNT, 'savings'));

  for (const scale of SIZE_MULTIPLIERS) {
    const { directory, chars } = writeSessions(paths, BASE_SESSION_COUNT * scale);
    const size = `${BASE_SESSION_COUNT * scale} sessions`;
    yield await measureNode(`audit, ${size}`, /\$\d/, repeatCommand(scale === 1 ? 3 : 1, 'audit', directory), chars);
    yield await measureNode(`learn, ${size}`, /python3/, repeatCommand(3, 'learn', directory), chars);
  }
  for (const scale of SIZE_MULTIPLIERS) {
    const [random, count] = [new SampleRandom(scale), BASE_MEMORY_COUNT * scale];
    const facts = createRange(count).map(() =>
      JSON.stringify({ content: `${random.generateParagraph(2)} See ${random.generatePath()}.` }),
    );
    const importInvocation = { args: [CLI_SCRIPT_PATH, 'memory', 'import', '-'], input: facts.join('\n') };
    yield await measureNode(`memory import, ${count} facts`, /Imported/, [importInvocation]);
    yield await measureNode(
      'memory search, after that',
      /refund/,
      repeatCommand(RUN_COUNT, 'memory', 'search', 'refund', 'queue'),
    );
  }
};

/** Throws if an invocation fails or its output does not match `expected`. */
async function measureInvocations(
  paths: DataPaths,
  name: string,
  expected: RegExp,
  invocations: Invocation[],
  chars?: number,
): Promise<BenchmarkRow> {
  let peakKb = 0;
  const durations = await measureDurations(invocations, ({ args, input }) => {
    const options = {
      env: createCliEnvironment(paths),
      cwd: createProjectDirectory(paths),
      input,
      encoding: 'utf8',
    } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PEAK_MEMORY_PRELOAD, ...args], options);
    if (status !== 0 || !expected.test(stdout))
      throw new Error(
        `${name} exited with status ${status}, expected 0 and output matching ${expected}: ${stdout}${stderr}`,
      );
    peakKb = Math.max(peakKb, Number(/.*VmHWM:\s*(\d+)/s.exec(stderr)?.[1] ?? 0));
  });
  return { ...createLatencyRow(name, durations, chars), note: peakKb ? `peak ${peakKb >> 10} MB` : undefined };
}

function writeSessions(paths: DataPaths, count: number): { directory: string; chars: number } {
  const directory = join(paths.directory, `sessions-${count}`);
  mkdirSync(directory);
  let chars = 0;
  for (const seed of createRange(count)) {
    const transcript = generateSessionTranscript(seed, createProjectDirectory(paths));
    writeFileSync(join(directory, `${seed}.jsonl`), transcript);
    chars += transcript.length;
  }
  return { directory, chars };
}
