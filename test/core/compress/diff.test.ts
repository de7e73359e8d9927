import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { generateList } from '../../support/records.ts';

const compressDiffs = (files, job = {}) =>
  compressSample(files.join('\n'), { call: createBashCall('git diff'), ...job });

function createFileDiff(path, body) {
  const countLinesExcept = (excludedSign) => body.filter((line) => line[0] !== excludedSign).length;
  const header = [`diff --git a/${path} b/${path}`, 'index 1a2b3c4..5d6e7f8 100644', `--- a/${path}`, `+++ b/${path}`];
  return [...header, `@@ -10,${countLinesExcept('+')} +10,${countLinesExcept('-')} @@ main()`, ...body].join('\n');
}

const createContextLines = (n) => generateList(3, (m) => ` \tconst unchanged${n} = step(${m});`);
const createEditDiff = (n) =>
  createFileDiff(`src/part${n}.ts`, [
    ...createContextLines(n),
    `-\tlimit(${n})`,
    `+\tlimit(${n + 1},)`,
    ...createContextLines(n),
  ]);
const createRenameDiff = (n, ...extraLines) =>
  createFileDiff(`src/part${n}.ts`, [...createContextLines(n), `-getLog(${n})`, `+logFor(${n})`, ...extraLines]);

const hunkBodyArbitrary = fc.array(
  fc.constantFrom(' same', '-- x', '--- a/y', '+++ b/y', '+\ttab \r', '-🙂', ' ', '+@@ -1 +1 @@'),
);
const diffListArbitrary = fc
  .array(hunkBodyArbitrary, { minLength: 8, maxLength: 30 })
  .map((bodies) => bodies.map((body, n) => createFileDiff(`src/part${n}.ts`, [...body, `+unique${n}`])));

defineCompressorContractTests(
  'diff',
  diffListArbitrary.map((files) => ({ text: files.join('\n'), call: createBashCall('git diff') })),
);

defineInsertionPropertyTest(
  'diff',
  fc.constantFrom('allowAnonymousAdmin', 'metricsEnabled2').map((key) => {
    const createToggleDiff = (name, n) =>
      createFileDiff(`deploy/app${n}.yaml`, [...createContextLines(n), `-${name}: false`, `+${name}: true`]);
    return {
      lines: generateList(70, (n) => createToggleDiff('metricsEnabled', n)),
      insertion: createToggleDiff(key, 900),
      expected: ['diff deploy/app900.yaml', `-${key}: false\n+${key}: true`],
      call: createBashCall('git diff'),
    };
  }),
  10,
);

describe('source', () => {
  it('keeps every hunk exact, even if its lines resemble diff headers', async () => {
    const property = fc.asyncProperty(diffListArbitrary, fc.boolean(), async (files, retrievable) => {
      const { text, kind } = await compressDiffs(files, { retrievable });
      expect(kind).toBe('diff');
      for (const file of files) expect(text).toContain(file.slice(file.indexOf('@@')));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('prints each path once, and keeps modes, renames and commit messages', async () => {
    const commit = 'commit 0a1b2c3\nAuthor: Ana\n\n    Raise limits\n';
    const moved = 'diff --git a/old.ts b/new.ts\nsimilarity index 100%\nrename from old.ts\nrename to new.ts';
    const mode = 'diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755';
    const { text } = await compressDiffs([commit, ...generateList(6, createEditDiff), moved, mode], {
      call: createBashCall('git show'),
      retrievable: false,
    });
    expect(text).toContain(commit);
    expect(text).toContain('diff src/part0.ts\nindex 1a2b3c4..5d6e7f8 100644\n@@ -10,7 +10,7 @@ main()');
    expect(text).toContain(`${moved}\ndiff run.sh\nold mode 100644\nnew mode 100755`);
  });

  it('keeps one context line in a large diff, with recomputed hunk headers, unless -U is given', async () => {
    const files = generateList(120, createEditDiff);
    const { text } = await compressDiffs(files);
    expect(text).toContain(
      `@@ -12,3 +12,3 @@ main()\n${createContextLines(7)[2]}\n-\tlimit(7)\n+\tlimit(8,)\n${createContextLines(7)[0]}\ndiff`,
    );
    expect(text).toContain('«480 unchanged context lines not shown');
    expect((await compressDiffs(files, { call: createBashCall('git diff -U3') })).text).toContain(
      createContextLines(7).join('\n'),
    );
  });

  it('keeps the context line that encloses a change', async () => {
    const body = [' admin:', '   port: 80', '   host: a', '-  public: false', '+  public: true'];
    const { text } = await compressDiffs([...generateList(120, createEditDiff), createFileDiff('app.yaml', body)]);
    expect(text).toContain(body.join('\n'));
  });

  it('keeps a word diff of indented lines, which resemble context', async () => {
    const createWordDiff = (n) => createFileDiff(`${n}.py`, [...createContextLines(n), `  wait([-1-]{+${n}+})`]);
    const { text } = await compressDiffs(generateList(120, createWordDiff), { call: createBashCall('./changes') });
    expect(text.match(/wait\(\[-1-\]/g)).toHaveLength(120);
  });

  it('keeps a hunk that the agent truncated', async () => {
    const truncatedDiff = createEditDiff(500).replace('-\tlimit(500)', '…90 tokens truncated…');
    expect((await compressDiffs([...generateList(120, createEditDiff), truncatedDiff])).text).toContain(
      truncatedDiff.slice(truncatedDiff.indexOf('@@')),
    );
  });

  it('leaves a patch file unchanged', async () => {
    expect(
      (await compressDiffs(generateList(20, createEditDiff), { call: createBashCall('cat fix.patch') })).skipped,
    ).toBe('no-gain');
  });
});

describe('repeated changes', () => {
  it('all stay if their text differs', async () => {
    const { text } = await compressDiffs(generateList(90, (n) => createRenameDiff(n)));
    expect(text.match(/^~\+logFor\(\d+\)/gm)).toEqual(generateList(90, (n) => `~+logFor(${n})`));
  });

  it('reference identical changed lines, and keep each location', async () => {
    const license = generateList(6, (n) => `+// Licensed under the terms of clause ${n}`);
    const { text } = await compressDiffs(generateList(4, (n) => createFileDiff(`${n}.ts`, [...license, ` run(${n})`])));
    expect(text).toContain(
      'diff 3.ts\n@@ -10,1 +10,7 @@ main()\n«same lines as the changed lines in the hunk at +10 of 0.ts above»\n run(3)',
    );
  });

  it('reference an identical hunk in lossless mode', async () => {
    const body = generateList(12, (n) => `+// Licensed under the terms of clause ${n}`);
    const { text } = await compressDiffs([createFileDiff('a.ts', body), createFileDiff('b.ts', body)], {
      retrievable: false,
    });
    expect(text).toMatch(/@@ main\(\)\n«same lines as the hunk at \+10 of a.ts above»$/);
  });
});

describe('generated files', () => {
  it.each([
    ['package-lock.json', (name, version) => [`    "node_modules/${name}": {`, `      "version": "${version}",`]],
    ['Cargo.lock', (name, version) => [`name = "${name}"`, `version = "${version}"`]],
    ['yarn.lock', (name, version) => [`${name}@^1.0.0:`, `  version "${version}"`]],
    ['pnpm-lock.yaml', (name, version) => [`  ${name}@${version}:`]],
    ['Gemfile.lock', (name, version) => [`    ${name} (${version})`]],
    ['go.sum', (name, version) => [`${name} v${version} h1:abc=`]],
  ])('%s is summarized as its version changes', async (path, formatEntry) => {
    const formatSide = (sign, name, version) =>
      [...formatEntry(name, version), `      integrity ${hashText(name + version).repeat(4)}`].map(
        (line) => sign + line,
      );
    const bumps = generateList(60, (n) => [
      ...formatSide('-', `pkg${n}`, '1.0.0'),
      ...formatSide('+', `pkg${n}`, `2.0.${n}`),
    ]).flat();
    const body = [
      ...formatSide(' ', 'steady', '3.0.0'),
      ...bumps,
      ...formatSide('-', 'gone', '0.1.0'),
      ...formatSide('+', 'fresh', '0.2.0'),
    ];
    const { text } = await compressDiffs([createFileDiff(path, body), createEditDiff(1)]);
    expect(text).toMatch(/\npkg59 v?1.0.0 → v?2.0.59\nremoved gone v?0.1.0\nadded fresh v?0.2.0\n/);
    expect(text).not.toContain('steady');
    expect(text).toContain('+\tlimit(2,)');
  });

  const formatPackage = (sign, name, version, registry = 'https://registry.npmjs.org') =>
    [
      `    "node_modules/${name}": {`,
      `      "version": "${version}",`,
      `      "resolved": "${registry}/${name}/-/${name}-${version}.tgz",`,
      `      "integrity": "sha512-${hashText(name + version).repeat(4)}",`,
    ].map((line) => sign + line);
  const upgrades = generateList(30, (n) => [
    ...formatPackage('-', `pkg${n}`, '1.0.0'),
    ...formatPackage('+', `pkg${n}`, '2.0.0'),
  ]).flat();
  const steadyPackage = formatPackage(' ', 'tides', '1.0.0');

  it.each([
    [
      'a changed registry',
      [...formatPackage('-', 'tides', '1.0.0'), ...formatPackage('+', 'tides', '1.0.0', 'https://npm.corp.test')],
      'tides 1.0.0 → 1.0.0 from https://npm.corp.test\n«',
    ],
    [
      'a checksum that changed without its version',
      [...steadyPackage.slice(0, 3), '-      "integrity": "sha512-old",', '+      "integrity": "sha512-new",'],
      'tides 1.0.0\n- "integrity": "sha512-old",\n+ "integrity": "sha512-new",',
    ],
    [
      'a changed revision',
      [
        ...steadyPackage.slice(0, 2),
        '-      "resolved": "git+ssh://a.test/t#1a2b",',
        '+      "resolved": "git+ssh://a.test/t#3c4d",',
      ],
      'tides 1.0.0\n- "resolved": "git+ssh://a.test/t#1a2b",\n+ "resolved": "git+ssh://a.test/t#3c4d",',
    ],
    [
      'an unknown field of a new package',
      [...formatPackage('+', 'tides', '1.0.0'), '+      "hasInstallScript": true'],
      'added tides 1.0.0\n+ "hasInstallScript": true',
    ],
    [
      'a change outside any package',
      ['-  "lockfileVersion": 2,', '+  "lockfileVersion": 3,'],
      '+  "lockfileVersion": 3,',
    ],
  ])('show %s in a lock file', async (_, change, expected) => {
    const { text } = await compressDiffs([createFileDiff('package-lock.json', [...upgrades, ...change])]);
    expect(text).toContain('\npkg7 1.0.0 → 2.0.0\npkg8');
    expect(text).toContain(expected);
  });

  it('keep every changed line of a lock file in an unknown format', async () => {
    const body = generateList(300, (n) => `+  "rev": "${hashText(`${n}`)}",`);
    expect((await compressDiffs([createFileDiff('flake.lock', body), createEditDiff(1)])).text).toContain(
      body.join('\n'),
    );
  });

  it("end at the agent's truncation notice, after which source may follow", async () => {
    const body = [...upgrades, '+che…900 tokens truncated…run()', '+stop()'];
    const { text } = await compressDiffs([createFileDiff('package-lock.json', body)]);
    expect(text).toMatch(/pkg29 1.0.0 → 2.0.0\n«.*»\n\+che…900 tokens truncated…run\(\)\n\+stop\(\)$/);
  });

  it('are summarized as line counts if they are not lock files, unless the command names them', async () => {
    const files = [createFileDiff('dist/app.min.js', [`-${'a=1;'.repeat(900)}`, `+${'b=2;'.repeat(900)}`])];
    expect((await compressDiffs(files)).text).toContain('app.min.js\n«generated file, +1 -1»\n«3 lines not shown');
    expect((await compressDiffs(files, { call: createBashCall('git diff dist/app.min.js') })).text).toContain('b=2;');
  });
});

it('shows a recurring rename once per line, and both lines of every other change', async () => {
  const otherChanges = [
    ['-getLog(1)', '+logFor(2)'],
    ['-getLog(logFor)', '+logFor(logFor)'],
    ...generateList(10, (n) => [`-verify(${n}, true)`, `+verify(${n}, false)`]),
  ];
  const { text } = await compressDiffs([
    ...generateList(20, (n) => createRenameDiff(n)),
    ...otherChanges.map((body, n) => createFileDiff(`src/other${n}.ts`, body)),
  ]);
  expect(text).toContain('differs only by these renames: getLog → logFor»');
  expect(text.match(/^~.*/gm)).toEqual(generateList(20, (n) => `~+logFor(${n})`));
  for (const body of otherChanges) expect(text).toContain(body.join('\n'));
});
