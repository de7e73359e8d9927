import { expect, it } from 'vitest';
import { compressSample, createBashCall } from '../../support/compress.ts';

const paths = [
  ...Array.from(
    { length: 40 },
    (_, n) => `packages/harbour/source/timetables/${n % 9 < 6 ? 'day' : 'night'}/pier${n}.ts`,
  ),
  'docs/{old => new}/release notes.md',
  'README.md',
  'packages/harbour/index.ts',
];
const ROW_FORMATTERS = {
  'du -ah': (path, n) => `${90 - n}.5K\t${path}`,
  'git ls-files | xargs wc': (path, n) => `   ${n}   ${n * 7}  ${n * 31} ${path}`,
  'find . -ls': (path, n) => `  ${7000 + n}      4 -rw-r--r--   1 ana   staff   ${n * 31} May  4 08:00 ${path}`,
  'git diff --stat': (path, n) => ` ${path.padEnd(60)} | ${String(n).padStart(3)} ++-`,
};
const collapseWhitespace = (line) => line.trim().replace(/\s+/g, ' ');

/** Decodes compressed text using only what its notes say. */
function decodeRows(text) {
  const alias = /«\$A = (.*)»/.exec(text)?.[1];
  let directory;
  return text.split('\n').flatMap((compressedLine) => {
    const line = compressedLine.replace('$A', alias);
    if (line.endsWith('/')) directory = line;
    if (line.endsWith('/') || line.startsWith('«')) return [];
    return line.startsWith(' ') ? line.slice(1).replace(/\S+\.ts/, `${directory}$&`) : line;
  });
}

it.each(Object.entries(ROW_FORMATTERS))('%s keeps every row, in order', async (command, formatRow) => {
  for (const ending of ['\n', '\r\n']) {
    const { text, kind, isLossy } = await compressSample(paths.map(formatRow).join(ending), {
      call: createBashCall(command),
    });
    expect({ kind, isLossy }).toEqual({ kind: 'listing', isLossy: false });
    expect(decodeRows(text)).toEqual(paths.map(formatRow).map(collapseWhitespace));
  }
});

it.each([
  ['a file', 'cat sizes.txt', ''],
  ["a merge's hunk", 'git show', 'diff --cc sizes.txt\n@@@ -1,43 -1,43 +1,43 @@@\n'],
])('sizes in %s are unchanged', async (_, command, prefix) => {
  const original = prefix + paths.map(ROW_FORMATTERS['git ls-files | xargs wc']).join('\n');
  expect((await compressSample(original, { call: createBashCall(command) })).text).toBe(original);
});
