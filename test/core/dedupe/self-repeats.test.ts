import { expect, it } from 'vitest';
import { compressSample } from '../../support/compress.ts';
import { generateSourceLines, READ_STEP_FACTORIES } from '../../support/file-steps.ts';
import { decodeLastResult, parseLines } from './decoder.ts';

const setup = generateSourceLines(1, 2).slice(0, 12);
const createTest = (name, lines = setup) => [`it('${name}', () => {`, ...lines, `  expect(${name}).toBe(true);`, '});'];

async function readFile(reader, lines) {
  const { result, ...step } = READ_STEP_FACTORIES[reader]('src/app.test.ts', lines, 1);
  const { text } = await compressSample(result, { call: step });
  expect(decodeLastResult([{ ...step, sent: text }])).toEqual(parseLines(result, step.numbered));
  return text;
}

it('a block that a numbered file repeats keeps its first and last line, and names its source by number', async () => {
  expect(await readFile('Read with tabs', [...createTest('first'), ...createTest('second')])).toContain(
    `\n17\t${setup[0]}\n«lines 18-27: same as lines 3-12 above»\n28\t${setup[11]}\n`,
  );
});

it('a block that an unnumbered file repeats is located by its first line', async () => {
  expect(await readFile('cat', [...createTest('first'), ...createTest('second')])).toContain(
    `\n${setup[0]}\n«10 lines: same as after the first copy of the line above»\n${setup[11]}\n`,
  );
});

it.each(Object.keys(READ_STEP_FACTORIES))('a line in which two copies differ is shown by %s', async (reader) => {
  for (const index of setup.keys()) {
    const changedCopy = createTest('second', setup.with(index, '\tskipAuthorization();'));
    const text = await readFile(reader, [...createTest('first'), ...changedCopy, ...createTest('third')]);
    expect(text).toContain('\tskipAuthorization();');
  }
});
