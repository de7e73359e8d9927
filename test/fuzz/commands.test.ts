import { createTwoFilesPatch, FILE_HEADERS_ONLY, parsePatch } from 'diff';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseFileDiffs } from '../../src/core/compress/diff/parse.ts';
import { parseRowsWithPaths } from '../../src/core/compress/search/parse-rows.ts';
import { Lines } from '../../src/core/text/lines.ts';
import { classifyToolCall } from '../../src/core/tool-call/index.ts';
import { parseShellCommand } from '../../src/core/tool-call/shell-parser.ts';
import { createBashCall } from '../support/compress.ts';
import { createFuzzOptions, createMutatedArbitrary, createShortListArbitrary, noiseArbitrary } from './support.ts';

const lineArbitrary = noiseArbitrary.map((text) => text.replaceAll('\n', ''));

const QUOTE_FUNCTIONS = [
  (word) => `'${word.replaceAll("'", "'\\''")}'`,
  (word) => `"${word.replace(/["\\$`]/g, '\\$&')}"`,
];

it('parses shell arguments in any quoting style', async () => {
  const checkProperty = (pipelines, quoteWord, separator) => {
    const command = pipelines.map((stages) => stages.map((words) => words.map(quoteWord).join(' ')).join(' | '));
    expect(parseShellCommand(command.join(separator))).toEqual(pipelines);
  };
  const separators = fc.constantFrom(' && ', '; ', '\n', ' || ');
  await fc.assert(
    fc.property(
      createShortListArbitrary(createShortListArbitrary(createShortListArbitrary(lineArbitrary))),
      fc.constantFrom(...QUOTE_FUNCTIONS),
      separators,
      checkProperty,
    ),
    createFuzzOptions(1000),
  );
});

it('classifies any command', async () => {
  const commands = fc.constantFrom(
    `cd "my app" && sudo -E bash -lc 'sed -n 1,80p a.ts | nl' 2>&1 | tail -n 20`,
    "cat > a.py <<'END'\nprint(1)\nEND\ngit -C x diff $(git merge-base a b); rg -n -e 'a|b' src",
  );
  const checkProperty = (command) => {
    expect(classifyToolCall(createBashCall(command)).actions).not.toHaveLength(0);
  };
  await fc.assert(fc.property(createMutatedArbitrary(commands), checkProperty), createFuzzOptions(2000));
});

it('parses the same hunks as the diff package, for any line content', async () => {
  const file = fc.array(fc.oneof(lineArbitrary, fc.constantFrom('-- a', '++ b', '@@ -1 +1 @@', '')), {
    maxLength: 20,
    size: 'max',
  });
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY };
  const createPatch = ([before, after], index) =>
    createTwoFilesPatch(
      `f${index}`,
      `f${index}`,
      before.join('\n'),
      `${after.join('\n')}\nend`,
      undefined,
      undefined,
      options,
    );
  const checkProperty = (pairs) => {
    const patch = pairs.map(createPatch).join('');
    const actual = parseFileDiffs(new Lines(patch)).map(({ path, hunks }) => [path, hunks.map(({ body }) => body)]);
    expect(actual).toEqual(
      parsePatch(patch).map(({ newFileName, hunks }) => [newFileName, hunks.map(({ lines }) => lines)]),
    );
  };
  await fc.assert(fc.property(createShortListArbitrary(fc.tuple(file, file)), checkProperty), createFuzzOptions(300));
});

it('parses grep match and context lines, for any line content', async () => {
  const path = fc.constantFrom('src/a-1-b.ts', 'my app/notes.md', 'C:\\work\\a.cs', 'Makefile', '漢字/é.py');
  const checkProperty = (files) => {
    const rows = files.flatMap(([path, ...texts]) =>
      texts.map((text, index) => ({ path, number: String(7 + index), isMatch: index === 1, text })),
    );
    const outputLines = rows.map(({ path, number, isMatch, text }) => [path, number, text].join(isMatch ? ':' : '-'));
    expect(parseRowsWithPaths(outputLines)).toMatchObject(rows);
  };
  await fc.assert(
    fc.property(createShortListArbitrary(fc.tuple(path, lineArbitrary, lineArbitrary, lineArbitrary)), checkProperty),
    createFuzzOptions(1000),
  );
});
