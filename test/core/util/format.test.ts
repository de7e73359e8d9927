import { expect, it } from 'vitest';
import { createUsdFormatter } from '../../../src/core/util/format.ts';

it.each([
  [
    [0.5, 0.0042, 0, null],
    ['$0.5000', '$0.0042', '$0.0000', '–'],
  ],
  [
    [-1200, 0.5, 0.0042, 0],
    ['−$1,200.00', '$0.50', '<$0.01', '$0.00'],
  ],
])('formats the column %j with one number of decimals', (amounts, expected) => {
  expect(amounts.map(createUsdFormatter(amounts))).toEqual(expected);
});
