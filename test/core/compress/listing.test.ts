import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compressListing } from '../../../src/core/compress/listing/index.ts';
import { classifyToolCall } from '../../../src/core/tool-call/index.ts';
import { hashText } from '../../../src/core/util/hash.ts';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { generateList } from '../../support/records.ts';

const compressCommandOutput = (command, lines, job = {}) =>
  compressSample(lines.join('\n'), { call: createBashCall(command), ...job });

const pathListArbitrary = fc
  .uniqueArray(
    fc
      .tuple(
        fc.constantFrom('src/billing/', 'src/billing/my docs/', './测试/单元/', 'C:\\work\\app\\'),
        fc.nat(400),
        fc.constantFrom('.ts', ' copy.md'),
      )
      .map(([directory, number, ending]) => `${directory}file${number}${ending}`),
    { minLength: 60, maxLength: 200 },
    // Runs of one directory, in no overall order.
  )
  .map((paths) => [...paths.slice(0, 30).sort(), ...paths.slice(30).sort()]);

defineCompressorContractTests(
  'listing',
  pathListArbitrary.map((lines) => ({ text: lines.join('\n'), call: createBashCall('find . -type f') })),
);

defineInsertionPropertyTest(
  'listing',
  fc
    .constantFrom("find: 'data/private': Permission denied", 'data/samples/id_rsa', 'data/samples/row7.csv.bak')
    .map((insertion) => ({
      lines: generateList(2500, (n) => `data/samples/row${n}.csv`),
      insertion,
      expected: insertion.replace('data/samples/', ''),
      call: createBashCall('find data'),
    })),
  12,
);

describe('paths', () => {
  it('that are sorted by time keep their order across directories', async () => {
    const lines = generateList(90, (n) => `src/${['fare', 'seat', 'crew'][Math.floor(n / 3) % 3]}/api${n}.ts`);
    const { text } = await compressCommandOutput('ls -t src/*/*.ts', lines);
    expect(text.match(/api\d+/g)).toEqual(generateList(90, (n) => `api${n}`));
    expect(text).toContain('src/crew/: api6.ts api7.ts api8.ts\nsrc/fare/: api9.ts');
  });

  it('decode to the same paths in the same order, with either line ending', async () => {
    const parseNames = (text) =>
      text.match(/"(\\.|[^"])*"|\S+/g).map((name) => (name[0] === '"' ? JSON.parse(name) : name));
    const decodeLine = (line) => {
      const [, directory = '', names = line] = /^(.*[/\\]): (.*)$/.exec(line) ?? [];
      return parseNames(names).map((name) => directory + name);
    };
    const property = fc.asyncProperty(pathListArbitrary, fc.constantFrom('', '\r'), async (lines, ending) => {
      const { text } = await compressCommandOutput(
        'find .',
        lines.map((line) => line + ending),
        { retrievable: false },
      );
      expect(text.split('\n').slice(1).flatMap(decodeLine)).toEqual(lines);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('use an alias for a long shared directory', async () => {
    const { text } = await compressCommandOutput(
      'find /',
      generateList(40, (n) => `/home/ana/work/billing-service/src/part${n}/index.ts`),
    );
    expect(text).toContain('«$A = /home/ana/work/billing-service/src»\n$A/part0/index.ts\n');
  });

  it('keep their counts from grep -c, and list the highest', async () => {
    const { text } = await compressCommandOutput(
      'rg -c retry',
      generateList(60, (n) => `src/jobs/job${n}.ts:${n === 31 ? 90 : 2}`),
    );
    expect(text).toContain('src/jobs/: job0.ts:2 job1.ts:2');
    expect(text).toContain('«highest: src/jobs/job31.ts:90»');
  });

  it('without a match are omitted from a long list of counts', async () => {
    const { text } = await compressCommandOutput(
      'grep -rc retry',
      generateList(400, (n) => `src/jobs/job${n}.ts:${n % 100 === 0 ? 4 : 0}`),
    );
    expect(text).toContain('src/jobs/: job0.ts:4 job100.ts:4 job200.ts:4 job300.ts:4\n');
    expect(text).toContain('«396 files not shown, each with a count of 0');
  });

  it('with a count of 1 are all kept', async () => {
    const lines = generateList(900, (n) => `src/jobs/job${n}.ts:${n === 1 ? 11 : 1}`);
    const { text, isLossy } = await compressCommandOutput('rg -c retry', lines);
    expect(isLossy).toBe(false);
    expect(text).toMatch(/the count is 1 unless stated.*src\/jobs\/: job0.ts job1.ts:11 job2.ts .* job899.ts$/s);
  });

  it('are all kept unless the list is very large', async () => {
    const lines = generateList(120, (n) => `cache/${hashText(`${n}`)}a1b2c3.bin`);
    expect((await compressCommandOutput('find .', lines)).isLossy).toBe(false);
  });

  it('under node_modules are omitted with their exact ranges, unless the command names it', async () => {
    const vendorPaths = generateList(900, (n) => `./node_modules/pkg${n >> 1}/file${n}.js`);
    const lines = ['./src/a.ts', './src/b.ts', './src/app.ts', ...vendorPaths];
    const { text, marks } = await compressCommandOutput('find .', lines);
    expect(text).toContain('app.ts\n«900 names not shown, including ./node_modules/.');
    const omittedText = marks.filter(({ dropped }) => dropped).map(({ span }) => lines.join('\n').slice(...span));
    expect(omittedText.join('\n')).toBe(vendorPaths.join('\n'));
    expect((await compressCommandOutput('find src node_modules', lines)).text).toContain('file299.js');
  });

  it('of small directories and relevant paths are kept in a large list, and the rest are counted', async () => {
    const lines = [...generateList(6000, (n) => `data/samples/row${n}.csv`), 'data/samples/refunds.csv', 'src/app.ts'];
    const { text } = await compressCommandOutput('find .', lines, { query: 'Where are the refunds?' });
    expect(text).toContain('refunds.csv');
    expect(text).toContain('src/app.ts');
    expect(text.match(/\w\.csv/g).length + Number(/(\d+) names not shown/.exec(text)[1])).toBe(6001);
  });

  it.each([
    ['an ignore file', 'ls; cat .gitignore', (n) => `build/out${n}/`],
    ['comments in source', 'ls; cat a.ts', (n) => `// see docs/page${n}.md`],
    ['added lines of a diff', 'git status; git diff', (n) => `+build/out${n}.txt`],
    ['words from an unknown program', './words.sh', (n) => `word${n}`],
  ])('are not detected in %s', (_, command, createLine) => {
    const callInfo = classifyToolCall(createBashCall(command));
    const context = {
      callInfo,
      isVerbatim: callInfo.actions.includes('read'),
      query: '',
      allowedRules: ['pattern', 'group', 'ranked'],
      tokenBudget: 100,
    };
    expect(compressListing(generateList(50, createLine).join('\n'), context)).toBeUndefined();
  });
});

it('keeps every name of git status under its status', async () => {
  const createStatusLines = (state) => generateList(3000, (n) => `\t${state}src/jobs/job${n}.ts`);
  const lines = [
    'Changes to be committed:',
    ...createStatusLines('modified:   '),
    '\tdeleted:    src/jobs/old.ts',
    '',
    'Untracked files:',
    ...createStatusLines(''),
  ];
  const { text, isLossy } = await compressCommandOutput('git status', lines);
  expect(isLossy).toBe(false);
  expect(text.match(/job\d+\.ts/g)).toHaveLength(6000);
  expect(text).toContain('\tmodified: src/jobs/: job0.ts job1.ts');
  expect(text).toContain('\tdeleted: src/jobs/old.ts\n\nUntracked files:\n\tsrc/jobs/: job0.ts');
});

it('keeps every name and size of ls -la, and the other columns where they differ', async () => {
  const { text } = await compressCommandOutput('ls -la', [
    'total 96',
    'drwxr-xr-x  2 ana staff 4096 Jan  2 13:05 src',
    ...generateList(20, (n) => `-rw-r--r--  1 ana staff  ${n + 100} Jan  2 13:05 file ${n}.txt`),
    '-rwxr-xr-x  1 root staff 1.5K Mar 14  2025 run.sh',
    'lrwxrwxrwx  1 ana staff    3 Jan  2 13:05 lib -> src',
  ]);
  expect(text).toContain('files are -rw-r--r-- links=1 ana:staff Jan 2 13:05');
  expect(text).toContain('\n4096 src/\n100 file 0.txt\n');
  expect(text).toContain('\n1.5K run.sh (-rwxr-xr-x root:staff Mar 14 2025)\n3 lib -> src (lrwxrwxrwx)');
});

describe('trees', () => {
  it.each([
    ['tree', (n) => [`├── dir${n}`, '│\u00a0\u00a0 ├── a.ts', '│\u00a0\u00a0 └── b.ts']],
    ['tree --charset ascii', (n) => [`|-- dir${n}`, '|   |-- a.ts', '|   `-- b.ts']],
    ['npm ls', (n) => [`├─┬ dir${n}`, '│ ├── a.ts', '│ └── b.ts']],
  ])('from %s are converted to indentation', async (command, createBranch) => {
    const { text } = await compressCommandOutput(command, ['.', ...generateList(30, createBranch).flat()]);
    expect(text).toContain('\ndir0\n a.ts, b.ts\ndir1\n a.ts, b.ts\n');
  });

  it('keep every dependent of a deduped package, and its version if it has several', async () => {
    const createBranch = (n) => [
      `├─┬ top${n}@1.0.0`,
      `│ ├── ms@2.1.3${n > 0 ? ' deduped' : ''}`,
      `│ └── glob@${7 + (n % 2)}.0.0${n > 1 ? ' deduped' : ''}`,
    ];
    const { text, isLossy } = await compressCommandOutput('npm ls --all', generateList(40, createBranch).flat());
    expect(isLossy).toBe(false);
    expect(text).toContain('top0@1.0.0\n ms@2.1.3, glob@7.0.0\n');
    expect(text).toContain('top39@1.0.0\n ms*, glob@8.0.0 deduped');
  });

  it('that are very large omit deep levels, but not a problem or what the query names', async () => {
    const createBranch = (n) => [
      `├─┬ top${n}@1.0.0`,
      '│ └─┬ mid@1.0.0',
      ...generateList(40, (m) =>
        n === 9 && m === 20 ? '│   ├── UNMET DEPENDENCY qs@^6' : `│   ├── leaf${m}@1.${n}.0`,
      ),
    ];
    const lines = [...generateList(60, createBranch).flat(), '│   └─┬ deep@1.0.0', '│     └── semver@7.1.0'];
    const { text } = await compressCommandOutput('npm ls --all', lines, { query: 'Who needs semver?' });
    expect(text).toMatch(/top59@1.0.0\n mid@1.0.0«40 nested entries not shown.*»\n {2}deep@1.0.0\n {3}semver@7.1.0/);
    expect(text).toContain('top9@1.0.0\n mid@1.0.0«20 nested entries not shown»\n  UNMET DEPENDENCY qs@^6');
  });
});

it('keeps every name and version of dpkg -l, and the full rows of relevant and unusual packages', async () => {
  const formatRow = (state, name, version = '1.2.3-4ubuntu5') =>
    `${state}  ${name.padEnd(24)} ${version}    amd64    a shared library of some kind`;
  const lines = [
    ...generateList(600, (n) => formatRow('ii', `libpart${n}`, `2.${n >> 1}`)),
    formatRow('ii', 'openssl'),
    formatRow('rc', 'oldtool'),
  ];
  const { text } = await compressCommandOutput('dpkg -l', lines, { query: 'Which openssl is this?' });
  expect(text).toContain('ii openssl 1.2.3-4ubuntu5 amd64 a shared library');
  expect(text).toContain('rc oldtool 1.2.3-4ubuntu5');
  expect(text).toContain('«600 descriptions not shown');
  expect(text).toContain(generateList(300, (n) => `libpart${2 * n} libpart${2 * n + 1} 2.${n}`).join('\n'));
});

it('states the usual suite, architecture and state of apt list once', async () => {
  const lines = [
    ...generateList(40, (n) => `libpart${n}/stable,now 1.${n} amd64 [installed]`),
    'tzdata/stable-updates 2026a all [upgradable from: 2025b]',
    'zsh/stable,now 5.9 amd64',
  ];
  const { text } = await compressCommandOutput('apt list', lines);
  expect(text).toContain('otherwise, stable,now amd64 [installed]»\nlibpart0 1.0\n');
  expect(text).toContain('\ntzdata 2026a stable-updates all [upgradable from: 2025b]\nzsh 5.9 [no state]');
});

it('keeps every name of a very long dpkg -l, and says that the versions are omitted', async () => {
  const formatRow = (name, version) => `ii  ${name.padEnd(24)} ${version}    amd64    a shared library`;
  const names = generateList(900, (n) => `libpart${n}`);
  const lines = [...names.map((name, n) => formatRow(name, `1:2.${n}.4-1ubuntu2.7`)), formatRow('openssl', '3.0.2')];
  const { text } = await compressCommandOutput('dpkg -l', lines, { query: 'Which openssl is this?' });
  expect(text).toContain(`${names.join(' ')}\nii openssl 3.0.2 amd64`);
  expect(text).toContain('«900 versions not shown');
});
