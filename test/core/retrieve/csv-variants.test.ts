import { expect, it } from 'vitest';
import { queryOriginal } from '../../../src/core/retrieve/index.ts';
import { generateList } from '../../support/records.ts';

const rows = ['id,status,total', ...generateList(30, (n) => `ord-${n},${n % 10 ? 'shipped' : 'failed'},${n}`)];

it.each([
  ['bare carriage returns', rows.join('\r')],
  ['a line of spaces', rows.toSpliced(2, 0, '   ').join('\n')],
  ['a separator after each row', rows.map((row) => `${row},`).join('\n')],
  ['a space after each separator', rows.join('\n').replaceAll(',', ', ')],
])('CSV with %s is filtered like standard CSV', async (_, text) => {
  const { content } = await queryOriginal(text, { where: 'status=failed', count_by: 'status' });
  expect(content).toMatch(/^3 of 30 rows/);
});
