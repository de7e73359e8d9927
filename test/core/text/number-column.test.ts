import { describe, expect, it } from 'vitest';
import { parseNumberColumn } from '../../../src/core/text/number-column.ts';

const UNREADABLE = Number.NaN;

describe('parseNumberColumn', () => {
  it.each([
    ['signs', ['-3', '+4.5', '−2', '7-', '1e3', '.5'], [-3, 4.5, -2, -7, 1000, 0.5]],
    ['currencies', ['$18.44', '-$5.10', '$-6', '($1,200.00)', '$ (3)', '12'], [18.44, -5.1, -6, -1200, -3, 12]],
    ['trailing currencies', ['1.234,50 €', '-7,25 €', '2.000 €'], [1234.5, -7.25, 2000]],
    ['mixed currencies', ['$1', '$2', '€3'], [1, 2, UNREADABLE]],
    [
      'digit groups',
      ['1,234,567', '12,34,567', "1'234.5", '1\u202f234', '1,234'],
      [1234567, 1234567, 1234.5, 1234, 1234],
    ],
    ['groups next to integers', ['999', '1,234'], [999, 1234]],
    ['decimal commas', ['1234,5', '1,234', '8'], [1234.5, 1.234, 8]],
    ['three decimals', ['1.234', '2.500'], [1.234, 2.5]],
    ['ambiguous commas', ['1,234', '2,500'], [UNREADABLE, UNREADABLE]],
    ['ambiguous dots', ['999', '1.234'], [999, UNREADABLE]],
    ['contradicting separators', ['1.5', '2,5', '1,234'], [1.5, 2.5, UNREADABLE]],
    ['percentages', ['85%', '-2.5 %', '0', '0.4'], [85, -2.5, 0, UNREADABLE]],
    [
      'durations',
      ['58s', '4m12s', '5m', '1h 30min', '250ms', '2d3h', 'PT1M5S'],
      [58, 252, 300, 5400, 0.25, 183600, 65],
    ],
    ['clock durations', ['01:02:03', '12:30', '2-00:00:01', '0:00:01.5'], [3723, 750, 172801, 1.5]],
    ['CPU quotas', ['500m', '2', '1500m'], [0.5, 2, 1.5]],
    ['sizes', ['2Gi', '512Mi', '1.5 kB', '100'], [2 ** 31, 2 ** 29, 1500, 100]],
    ['restart counts', ['3 (2m ago)', '0'], [3, 0]],
    ['unknown units', ['5kg', '7 kg', '9lb'], [5, 7, UNREADABLE]],
    ['other text', ['', 'N/A', '192.168.100.200', '1.2.3', '2024-03-04', '0x1f', '--1'], Array(7).fill(UNREADABLE)],
  ])('reads %s', (_, cells, expected) => {
    const { values, unreadableCount } = parseNumberColumn(cells);
    expect([...values]).toEqual(expected);
    expect(unreadableCount).toBe(expected.filter(Number.isNaN).length);
  });

  it('uses a given decimal separator', () => {
    expect([...parseNumberColumn(['999', '1.234'], '.').values]).toEqual([999, 1.234]);
  });

  it.each([
    [['1234,5'], '1000.5', 1000.5],
    [['1234,5'], '1000,5', 1000.5],
    [['$5', '$7'], '6', 6],
    [['250ms', '90ms'], '100', 0.1],
    [['250ms', '2s'], '100', UNREADABLE],
    [['250ms', '2s'], '1m', 60],
    [['512Mi', '2Gi'], '1Gi', 2 ** 30],
    [['512Mi'], '5s', UNREADABLE],
  ])('parses an operand for %j: %s', (cells, operand, expected) => {
    expect(parseNumberColumn(cells).parseValue(operand)).toBe(expected);
  });
});
