import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { generateList } from '../../support/records.ts';

const directory = mkdtempSync(join(tmpdir(), 'headroom-git-'));
const env = { PATH: process.env.PATH, HOME: directory, GIT_CONFIG_NOSYSTEM: '1' };
const runCommand = (command, input) => execSync(command, { cwd: directory, env, input, encoding: 'utf8' });

async function compressCommand(command, job) {
  const original = runCommand(command);
  return { original, ...(await compressSample(original, { call: createBashCall(command), ...job })) };
}

const COMMIT_COUNT = 400;
const sourceLines = generateList(60, (n) => `\tfare${n} = (wait ${n}) seconds  ${n === 7 ? '\r' : ''}`);
const getAuthor = (n) => (n % 50 === 3 ? 'Bo (team 12) <bo@example.com>' : 'Ana <ana@example.com>');
const formatData = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

beforeAll(() => {
  // The first six commits each append ten lines.
  const formatCommit = (n) =>
    `commit refs/heads/main\ncommitter ${getAuthor(n)} ${1_770_000_000 + n * 3600} +0100\n` +
    formatData(n === 200 ? 'Round refunds down\n\nThe build failed: error 12.' : `Tune fare ${n}`) +
    `M 100644 inline fare.py\n${formatData(`${sourceLines.slice(0, 10 * n + 10).join('\n')}\n`)}`;
  const branches = generateList(60, (n) => `reset refs/heads/feature/booking/step-${n}\nfrom refs/heads/main\n`);
  runCommand('git init -q -b main');
  runCommand('git fast-import --quiet', [...generateList(COMMIT_COUNT, formatCommit), ...branches].join('\n'));
  runCommand('git reset -q --hard');
});
afterAll(() => rmSync(directory, { recursive: true }));

const formatLogEntry = (n, subject = `Tune fare ${n}`) =>
  `commit ${hashText(`${n}`)}\nAuthor: ${getAuthor(n)}\nDate:   Mon Mar 2 18:00:00 2026 +0000\n\n    ${subject}\n`;

defineCompressorContractTests(
  'git',
  fc.array(fc.string({ unit: 'binary' }), { minLength: 8, maxLength: 200, size: 'max' }).map((subjects) => ({
    text: subjects.map((subject, n) => formatLogEntry(n, subject)).join('\n'),
    call: createBashCall('git log'),
  })),
);

defineInsertionPropertyTest(
  'git',
  fc
    .constantFrom(
      {
        command: 'git log -300',
        insertion: formatLogEntry(900, 'Drop the audit'),
        expected: [hashText('900'), 'Drop the audit'],
      },
      { command: 'git log', insertion: 'error: Could not read 3f2a1c9' },
    )
    .map(({ command, ...sample }) => ({
      ...sample,
      lines: generateList(300, (n) => formatLogEntry(n)),
      call: createBashCall(command),
    })),
  10,
);

describe('git log', () => {
  it('keeps the hash, date, author and message of each commit', async () => {
    const { text, kind, isLossy } = await compressCommand('git log -n 250');
    expect({ kind, isLossy }).toEqual({ kind: 'git', isLossy: false });
    expect(text.match(/^\w{40} .*/gm)).toEqual(runCommand('git log -n 250 --format="%H %ad"').trim().split('\n'));
    expect(text).toContain('Author: Ana <ana@example.com> unless stated');
    expect(text).toContain('\nAuthor: Bo (team 12) <bo@example.com>\n    Tune fare 353\n');
    expect(text).toContain('    Round refunds down\n    \n    The build failed: error 12.\n');
  });

  it.each([
    'git log -300 --format="%ci %h %s"',
    'git --no-pager --git-dir .git log -300 --date=iso --format="%ad INFO %s"',
    'git log -300 --graph',
    'git log -300 --format="%ci %h %s" && node -e "console.log(1)"',
  ])('keeps every commit of %s', async (command) => {
    const { text } = await compressCommand(command);
    expect(text.match(/Tune fare \d+/g)).toHaveLength(299);
    expect(text).not.toContain('not shown');
  });

  it.each(['git log', 'git log --format="%H %ci %s"'])(
    'omits only whole commits of a very large %s',
    async (command) => {
      const { text } = await compressCommand(command, { query: 'Which commit changed refunds?' });
      const hashes = text.match(/^\w{40}/gm);
      const omittedCounts = [...text.matchAll(/«(\d+) commits not shown/g)].map(([, count]) => Number(count));
      expect(omittedCounts).toHaveLength(2);
      expect(hashes.length + omittedCounts[0] + omittedCounts[1]).toBe(COMMIT_COUNT);
      expect(text.match(/Tune fare|Round refunds/g)).toHaveLength(hashes.length);
      expect(hashes).toContain(runCommand('git log --grep=refunds --format=%H').trim());
    },
  );

  it('is recognized in the output of an unknown program', async () => {
    const { kind } = await compressSample(runCommand('git log -20'), { call: createBashCall('./history.sh') });
    expect(kind).toBe('git');
  });
});

it.each(['', '-s', '-e --date=short', '-l -f', '--date=relative'])(
  'git blame %s states each commit once per run, with exact source lines',
  async (options) => {
    const { text, kind } = await compressCommand(`git blame ${options} fare.py`);
    expect(kind).toBe('git');
    const [, ...lines] = text.split('\n');
    expect(lines.filter((line) => /^\d+\t/.test(line))).toEqual(sourceLines.map((line, n) => `${n + 1}\t${line}`));
    expect(lines).toHaveLength(66);
    expect(lines[33]).toContain(runCommand('git log -1 --format=%h main~396').trim());
  },
);

it('keeps the order of git branch, and the current branch', async () => {
  const { text } = await compressCommand('git branch --sort=-version:refname');
  expect(text).toContain(`feature/booking/: ${generateList(60, (n) => `step-${59 - n}`).join(' ')}`);
  expect(text).toMatch(/^\* main\n/);
});

describe('colors', () => {
  const compressEdit = (options, editLine) => {
    writeFileSync(join(directory, 'fare.py'), `${sourceLines.map(editLine).join('\n')}\n`);
    return compressCommand(`git diff --color=always -U60 ${options}`);
  };

  it('are removed where they repeat a sign', async () => {
    const { text } = await compressEdit('', (line, n) => (n === 30 ? 'stop' : line));
    expect(text).toContain(`\n-${sourceLines[30]}\n+stop\n`);
    expect(text).not.toContain('\x1b');
  });

  it.each([
    ['a replaced word', (line) => line.replace('fare30 ', 'toll30 '), '\x1b[31mfare30\x1b[m\x1b[32mtoll30'],
    ['an added word', (line) => line.replace('30) ', '30) no '), '\x1b[32mno\x1b[m'],
    ['an added line that starts with a sign', (line, n) => (n === 30 ? `${line}\n+ tax` : line), '\x1b[32m+ tax'],
  ])('stay on %s of a word diff', async (_, editLine, expected) => {
    expect((await compressEdit('--color-words', editLine)).text).toContain(expected);
  });

  it('stay on a whitespace error', async () => {
    const { text } = await compressEdit('', (line, n) => (n === 30 ? 'stop\r' : line));
    expect(text).toContain('stop\x1b[m\x1b[41m\r\x1b[m');
    expect(text).toContain('except where color marks a change');
  });

  it('stay on a moved line', async () => {
    const { text } = await compressEdit('--color-moved=plain', (line, n) => sourceLines[{ 20: 40, 40: 20 }[n]] ?? line);
    expect(text).toContain(`\x1b[1;35m-${sourceLines[20]}`);
  });
});
