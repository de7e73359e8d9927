import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compressSearch } from '../../../src/core/compress/search/index.ts';
import { classifyToolCall } from '../../../src/core/tool-call/index.ts';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';

const createRange = (count) => Array.from({ length: count }, (_, index) => index);
const compressLossless = (text, call = createBashCall('rg -n retry')) =>
  compressSample(text, { call, retrievable: false });
const generateMatches = (path, count = 20) =>
  createRange(count).map((n) => `${path}:${n * 3 + 1}:\tretry(job, ${n}); `);

function runSearchCompressor(text, command) {
  const callInfo = classifyToolCall(createBashCall(command));
  const isVerbatim = callInfo.actions.includes('read');
  return compressSearch(text, {
    callInfo,
    isVerbatim,
    query: '',
    level: 'balanced',
    allowedRules: [],
    tokenBudget: 1000,
  });
}

/** Decodes lossless output back to grep lines, using only what its notes say. */
function decodeSearchOutput(text) {
  const aliases = new Map();
  const files = new Map();
  let path;
  let previousPath;
  for (const line of text.split('\n').slice(1)) {
    const [, alias, directory] = /^«(\$\w) = (.*)»$/.exec(line) ?? [];
    const [, duplicatePath, movedNumbers] = /^«same as in (.*?)(?:, here at (.*))?»$/.exec(line) ?? [];
    const [, numbers, rest] = /^([\d,]+)([:-].*)$/s.exec(line) ?? [];
    if (alias) aliases.set(alias, directory);
    else if (duplicatePath) {
      const rows = files
        .get(duplicatePath === 'the file above' ? previousPath : duplicatePath)
        .toSorted((a, b) => a[0] - b[0]);
      files.set(
        path,
        rows.map(([number, body], index) => [movedNumbers?.split(',')[index] ?? number, body]),
      );
    } else if (numbers) files.get(path).push(...numbers.split(',').map((number) => [number, rest]));
    else if (line !== '--') {
      [previousPath, path] = [path, line];
      files.set(path, []);
    }
  }
  return [...files].flatMap(([name, rows]) =>
    rows.map(([number, body]) => name.replace(/^\$\w/, (alias) => aliases.get(alias)) + body[0] + number + body),
  );
}

const PATHS = [
  'src/jobs/queue.ts',
  'docs/2027-01-02-release notes.md',
  'C:\\Users\\ana\\work\\billing-service\\src\\Queue.cs',
  'C:\\Users\\ana\\work\\billing-service\\src\\Worker.cs',
  'locales/app:de.po',
  'src/任务/队列.py',
  ...createRange(5).map((n) => `/home/ana/go/pkg/mod/example.org/queue@v1.${n}.0/retry.go`),
];
const TEXTS = ['\tretry(job)  ', 'at 12:30:45 retry-3-times\r', 'see src/a.ts:4: retry 🙂', '', 'retry '.repeat(30)];
const searchOutputArbitrary = fc
  .uniqueArray(fc.constantFrom(...PATHS), { minLength: 3 })
  .chain((paths) => {
    const rows = fc.array(fc.tuple(fc.constantFrom(':', ':', '-'), fc.constantFrom(...TEXTS)), { maxLength: 30 });
    const createFileArbitrary = (path) =>
      rows.map((extraRows) =>
        [[':', TEXTS[4]], ...extraRows].map(([sign, text], n) => path + sign + (n * 2 + 1) + sign + text),
      );
    return fc.tuple(...paths.map(createFileArbitrary));
  })
  .map((files) => files.flat());

defineCompressorContractTests(
  'search',
  searchOutputArbitrary.map((lines) => ({ text: lines.join('\n'), call: createBashCall('rg -n retry') })),
);

describe('lossless search compression', () => {
  it('decodes to exactly the lines that the search printed', async () => {
    const property = fc.asyncProperty(searchOutputArbitrary, async (lines) => {
      const { text, kind } = await compressLossless(lines.join('\n'));
      fc.pre(kind === 'search');
      expect(decodeSearchOutput(text).sort()).toEqual(lines.toSorted());
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  it.each([
    ['Gemini CLI', 'grep_search', (path) => ['---', `File: ${path}`], (n, text) => [`L${n}: ${text}`]],
    ['OpenCode', 'grep', (path) => [`${path}:`], (n, text) => [`  Line ${n}: ${text}`, '']],
    ['Copilot CLI', 'grep', (path) => [`${path}:`], (n, text) => [`  ${n}: ${text}`]],
  ])('parses the grep tool output of %s', async (_, name, formatHeading, formatRow) => {
    const formatFile = (path) => [
      ...formatHeading(path),
      ...createRange(20).flatMap((n) => formatRow(n * 2 + 1, `retry(${path[4]}${n})`)),
    ];
    const text = ['Found 40 matches', ...formatFile('src/a.ts'), ...formatFile('src/b.ts')].join('\n');
    const result = await compressLossless(text, { name, input: { pattern: 'retry' } });
    expect(result.text).toContain('Found 40 matches\n');
    expect(result.text).toContain('39:retry(a19)\nsrc/b.ts\n1:retry(b0)\n');
  });

  it('joins the relative matches and absolute context lines of Claude Code', async () => {
    const text = createRange(30).map((n) =>
      n === 9 ? 'src/a.ts:10:retry()' : `/home/ana/app/src/a.ts-${n + 1}-step ${n}`,
    );
    const result = await compressLossless(text.join('\n'), { name: 'Grep', input: { pattern: 'retry' } });
    expect(result.text).toContain('step 8\n10:retry()\nstep 10');
    expect(result.text.match(/a\.ts/g)).toHaveLength(1);
  });

  it('groups matches that have no line numbers', async () => {
    const text = createRange(30).map((n) => `src/jobs/queue.ts:retry(${n})`);
    expect((await compressLossless(text.join('\n'), createBashCall('grep -r retry src'))).text).toContain(
      'queue.ts\n:retry(0)\n:retry(1)',
    );
  });

  it('references an earlier file with identical matches', async () => {
    const { text } = await compressLossless([...generateMatches('v1/a.go'), ...generateMatches('v2/a.go')].join('\n'));
    expect(text).toMatch(/v2\/a\.go\n«same as in the file above»$/);
  });

  it('keeps the lines of other commands exact, with no reason attached', () => {
    const source = 'const ports = {\n80:http,\n443:https,\n8080:retry,\n};\nlib/b.ts:3:not searched for\n---';
    const text = [source, ...generateMatches('src/a.ts'), '---', ...generateMatches('src/c.ts', 3)].join('\n');
    const { segments } = runSearchCompressor(text, 'cat ports.js; rg -n retry src; echo ---; rg -n retry c');
    const unchangedSegments = segments.filter((segment) => segment.type === 'shown' && !segment.reason);
    expect(unchangedSegments.map((segment) => segment.text)).toEqual([source, '---']);
    expect(unchangedSegments.map((segment) => text.slice(...segment.span))).toEqual([source, '---']);
  });

  it.each([
    ['compiler errors', './check.sh', (n) => `src/a.c:${n + 1}:5: error: unknown type`],
    ['test failures', './check.sh', (n) => `queue_test.go:${n + 1}: got 1, want 2`],
    ['dated log lines', 'grep retry app.log', (n) => `2027/01/02 13:${n + 10}:05 retry failed`],
    ['a file that quotes a search', 'cat notes.md', (n) => `src/a.ts:${n + 1}:retry()`],
  ])('declines %s', (_, command, createLine) => {
    expect(runSearchCompressor(createRange(40).map(createLine).join('\n'), command)).toBeUndefined();
  });
});

describe('a large result set', () => {
  const generateUsages = (file) =>
    createRange(25).map((n) => `src/area${file}/use.ts:${n * 4 + 1}:  await retry(job, ${file}, ${n});`);
  const createLargeResultSet = (...extra) => [...createRange(60).flatMap(generateUsages), ...extra].join('\n');
  const call = createBashCall('rg -n "retry|backoff"');
  const query = 'Why is the job slow?';

  it('keeps definitions, relevant matches and new identifiers at any position', async () => {
    const expectedRows = [
      '9:export function retry(job) {',
      '20:  retry(invoice); // refunds',
      '30:  retryWithJitter(job);',
    ];
    const text = createLargeResultSet(...expectedRows.map((row) => `src/z.ts:${row}`));
    const result = await compressSample(text, { call, query: 'Why are refunds sent twice?' });
    for (const row of expectedRows) expect(result.text).toContain(`\n${row}`);
    expect(result.text.length).toBeLessThan(text.length / 5);
  });

  it.each([
    'Rename retry to attempt',
    'How many callers are there?',
    'Migrate us off the old helper',
    'Which jobs are retried?',
    'Ersetze den Aufruf überall',
    'Remplace chaque appel',
    '把所有调用都改掉',
    'Замени все вызовы',
  ])('keeps every match for the task "%s"', async (task) => {
    const { text, isLossy } = await compressSample(createLargeResultSet(), { call, query: task });
    expect(isLossy).toBe(false);
    expect(text.match(/^\d+:/gm)).toHaveLength(1500);
  });

  it.each(['', 'Korjaa tämä', 'Carry on'])('keeps every location for the unclear task "%s"', async (task) => {
    const { text, isLossy } = await compressSample(createLargeResultSet(), { call, query: task });
    const lineNumbers = text.match(/(?<=^|also at |use\.ts:)\d[\d,]*/gm).flatMap((list) => list.split(','));
    expect(isLossy).toBe(true);
    expect(lineNumbers.map(Number).sort()).toEqual(
      createRange(1500)
        .map((n) => (n % 25) * 4 + 1)
        .sort(),
    );
  });

  it('sends a result set of a few thousand tokens in full if the task is unclear', async () => {
    const text = createRange(12).flatMap(generateUsages).join('\n');
    expect((await compressSample(text, { call, query: 'Carry on' })).isLossy).toBe(false);
  });

  it.each([
    [
      'headings',
      (file) => [
        `File: src/area${file}/use.ts`,
        ...createRange(25).map((n) => `L${n * 4 + 1}: retry(job, ${file}, ${n});`),
      ],
    ],
    [
      'context lines',
      (file) =>
        createRange(25).flatMap((n) => [
          `src/a${file}.ts-${n * 4 + 1}-before(${n});`,
          `src/a${file}.ts:${n * 4 + 2}:retry(${file}, ${n});`,
          '--',
        ]),
    ],
    ['no line numbers', (file) => createRange(25).map((n) => `src/area${file}/use.ts:retry(job, ${file}, ${n});`)],
    ['no paths', (file) => createRange(25).map((n) => `${file * 100 + n * 4 + 1}:retry(job, ${file}, ${n});`)],
  ])('says that the output is a selection, for a search with %s', async (_, formatFile) => {
    for (const task of [query, '']) {
      const { text } = await compressSample(createRange(60).flatMap(formatFile).join('\n'), { call, query: task });
      expect(text).toContain('is a selection. For the rest');
    }
  });

  defineInsertionPropertyTest(
    'search',
    fc
      .constantFrom(
        { insertion: 'rg: vault: Permission denied', query },
        { insertion: 'src/new.ts:7:retry(never)', expected: 'new.ts', query },
        { insertion: 'src/new.ts:7:retry(never)', expected: '7:retry(never)', query: 'Update all call sites' },
      )
      .map((sample) => ({ ...sample, call, lines: createRange(20).flatMap(generateUsages) })),
  );

  it('counts omitted matches per file, with one omission marker', async () => {
    const { text } = await compressSample(createLargeResultSet(), { call, query });
    const extractNumbers = (pattern) => text.match(pattern).map(Number);
    const omittedCount = 1500 - text.match(/^\d+:/gm).length;
    expect(extractNumbers(/\d+(?= match(es)? not shown)/g)).toEqual([omittedCount]);
    expect(extractNumbers(/(?<=use\.ts(:| \(\+))\d+/g).reduce((sum, count) => sum + count)).toBe(omittedCount);
    for (const file of createRange(60)) expect(text).toContain(`\nsrc/area${file}/use.ts`);
  });

  it('lists the identifiers that occur only in omitted matches, next to their file if it is shown', async () => {
    const [first, ...others] = createRange(200).map(generateUsages);
    first.push('src/area0/use.ts:900:  retry(maxAttempts);');
    const last = 'src/area199/use.ts:900:  retry(deadLetterQueue);';
    const { text } = await compressSample([...first, ...others.flat(), last].join('\n'), { call, query });
    expect(text).toMatch(/^src\/area0\/use\.ts \(\+\d+ maxAttempts\)$/m);
    expect(text).toMatch(/not shown, including deadLetterQueue/);
  });

  it("keeps the agent's truncation notice, and the search's errors", async () => {
    const truncatedLine = 'src/area59/use.ts:900:  retry(…512 tokens truncated…job);';
    const { text } = await compressSample(createLargeResultSet(truncatedLine, 'rg: vault: Permission denied'), {
      call,
    });
    expect(text).toContain('…512 tokens truncated…');
    expect(text).toContain('\nrg: vault: Permission denied');
  });

  it('keeps every match in a log file', async () => {
    const failures = createRange(30).map((n) => `logs/app.log:${n * 2 + 1}:retry ${n} failed`);
    const { text } = await compressSample(createLargeResultSet(...failures), { call });
    expect(text.match(/retry \d+ failed/g)).toHaveLength(30);
  });

  it('leaves a file that was read through grep unchanged', async () => {
    const text = createRange(900).map((n) => `src/a.ts:${n + 1}:const value${n} = compute(${n});`);
    expect((await compressSample(text.join('\n'), { call: createBashCall('grep -Hn "" src/a.ts') })).text).toBe(
      text.join('\n'),
    );
  });

  it('truncates a minified line around the match, and counts the characters omitted at each end', async () => {
    const line = `${'a=🙂;'.repeat(4000)}retry(now);${'b=2;'.repeat(4000)}`;
    const { text } = await compressSample(`dist/app.js:1:${line}\ndist/app.js:3:retry()`, { call });
    const [, before, shown, after] = /\n1:«(\d+) characters not shown»(.*)«(\d+) characters/.exec(text);
    expect(shown).toContain('retry(now);');
    expect(shown).toBe(line.slice(Number(before), -Number(after)));
    expect(text.isWellFormed()).toBe(true);
  });
});
