import { describe, expect, it } from 'vitest';
import { summarizeRecords } from '../../../src/core/compress/summary/index.ts';

/** Summarizes `rowCount` rows with no budget for optional rows. `generators` maps column names to cell functions. */
function summarizeColumns(rowCount, generators) {
  const rows = Array.from({ length: rowCount }, (_, row) => row);
  const columns = Object.entries(generators).map(([name, generate]) => ({
    name,
    rows,
    cells: rows.map((row) => String(generate(row))),
    cellOffsets: rows.flatMap((row) => [row, row + 1]),
  }));
  const { keptRows, group } = summarizeRecords(
    { unit: 'row', spans: rows.map((row) => [row, row + 1]), columns },
    { query: '', tokenBudget: 0, formatRow: (row) => columns.map(({ cells }) => cells[row]).join(' ') },
  );
  return {
    keptRows: [...keptRows.keys()],
    claims: Object.fromEntries(group.columns.map(({ name, claim }) => [name, claim])),
  };
}

const getNoise = (row) => ((row * 7919) % 101) / 101;

describe('rows that stay', () => {
  it('are only the first and the last of a uniform sequence', () => {
    expect(summarizeColumns(300, { user: (row) => 1000 + row, result: () => 'ok' }).keptRows).toEqual([0, 299]);
  });

  it.each([
    ['zeros', (row) => ([60, 61, 200].includes(row) ? 0 : 3 + getNoise(row * row) * 40), [60, 61, 200]],
    ['the lowest value above many zeros', (row) => (row > 200 ? 0 : row === 77 ? 50 : 60 + getNoise(row) * 840), [77]],
    ['a skipped number', (row) => (row < 120 ? row : row + 1), [119, 120]],
    ['a repeated number', (row) => (row < 120 ? row : row - 1), [119, 120]],
    ['a gap between dates', (row) => new Date(2e12 - (row + (row > 80 ? 3 : 0)) * 864e5).toISOString(), [80, 81]],
    ['the turn of a loss curve', (row) => (0.3 + ((row - 170) / 200) ** 2).toFixed(6), [170]],
    ['the start of a plateau', (row) => Math.min(row, 90) * 1.5, [90]],
    ['a level shift', (row) => (getNoise(row) * 10 + (row < 150 ? 20 : 60)).toFixed(1), [149, 150]],
    ['a change of version', (row) => (row < 140 ? 'v1' : 'v2'), [139, 140]],
    ['a rare value', (row) => (row === 77 ? 'root' : ['ana', 'bob', 'eve'][row % 3]), [77]],
    ['a rare shape', (row) => (row === 77 ? 'config reloaded' : `request ${row} served`), [77]],
    [
      'a rare word',
      (row) => (row === 77 ? 'config reloaded' : [row % 9, row % 8].map((index) => 'abcdefghi'[index]).join(' reads ')),
      [77],
    ],
    ['an unreadable cell', (row) => (row === 77 ? 'unlimited' : row % 50), [77]],
    ['the longest duration', (row) => (row === 77 ? '4m12s' : `${1 + (row % 58)}s`), [77]],
  ])('include %s', (_, generate, expectedRows) => {
    const { keptRows } = summarizeColumns(300, { value: generate });
    expect(keptRows).toEqual(expect.arrayContaining(expectedRows));
    expect(keptRows.length).toBeLessThan(16);
  });

  it.each([
    ['an empty file among directories', 'name', (row) => (row % 8 === 0 ? `module${row}/` : `module${row}.js`)],
    ['an instant pass among skipped tests', 'result', (row) => (row % 8 === 0 ? 'skipped' : 'passed')],
  ])('include %s', (_, name, generate) => {
    const generateAmount = (row) => (row % 8 === 0 || row === 277 ? 0 : 3 + getNoise(row * row) * 40);
    expect(summarizeColumns(300, { amount: generateAmount, [name]: generate }).keptRows).toContain(277);
  });
});

describe('claims about the other rows', () => {
  it('count a long numbered series instead of listing it', () => {
    const { claims } = summarizeColumns(72, { path: (row) => `/a${row}` });
    expect(claims.path).toEqual({ type: 'frequent', distinctCount: 70, counts: [] });
  });

  it('list every address', () => {
    const { claims } = summarizeColumns(402, { rhost: (row) => `203.0.113.${row % 20}` });
    expect(claims.rhost.type).toBe('values');
    expect(claims.rhost.counts.map(([, count]) => count)).toEqual(Array(20).fill(20));
  });

  it('cover refunds, and count blank cells as unreadable', () => {
    const formatAmount = (row) => (row % 4 === 1 ? `-$${1 + (row % 50)}.00` : `$${1 + (row % 90)}.00`);
    const { claims } = summarizeColumns(400, { amount: (row) => (row % 5 === 2 ? '' : formatAmount(row)) });
    expect(claims.amount).toMatchObject({ type: 'range', min: '-$50.00', max: '$90.00', unreadableCount: 80 });
  });

  it('give the distinct count and the most frequent of many values', () => {
    const { claims } = summarizeColumns(1002, { path: (row) => (row % 2 ? '/health' : `/item/${row}`) });
    expect(claims.path).toEqual({ type: 'frequent', distinctCount: 501, counts: [['/health', 500]] });
  });
});
