import { describe, expect, it } from 'vitest';
import { parseDateColumn } from '../../../src/core/text/dates.ts';

const parseToIso = (cells) =>
  [...parseDateColumn(cells).values].map((value) => (Number.isNaN(value) ? undefined : new Date(value).toISOString()));

describe('parseDateColumn', () => {
  it.each([
    '2024-03-04',
    '2024/3/4',
    '2024年3月4日',
    '04.03.2024',
    '4.3.2024',
    '04.03.24',
    '4 Mar 2024',
    '04-Mar-24',
    '04MAR2024',
    'March 4, 2024',
    'Mar. 4th, 2024',
    'Monday, March 4, 2024',
    '4. März 2024',
    '4 de marzo de 2024',
    '2024-03-04 12:00 AM',
  ])('reads the date %s', (cell) => expect(parseToIso([cell])).toEqual(['2024-03-04T00:00:00.000Z']));

  it.each([
    '2024-03-04T15:06:07Z',
    '2024-03-04 15:06:07,000',
    '2024-03-04T16:06:07+01:00',
    '2024-03-04 11:36:07 -0330',
    '2024-03-04 15:06:07 +0000 UTC',
    '04/Mar/2024:15:06:07 +0000',
    'Mon, 04 Mar 2024 15:06:07 GMT',
    'Mon Mar 4 16:06:07 2024 +0100',
    'Mon Mar  4 07:06:07 PST 2024',
    'March 4, 2024 at 3:06:07 PM',
  ])('reads the time %s', (cell) => expect(parseToIso([cell])).toEqual(['2024-03-04T15:06:07.000Z']));

  it.each([
    [['03/04/2024', '25/04/2024'], '2024-04-03'],
    [['03/04/2024', '04/25/2024'], '2024-03-04'],
    [['03/04/2024', '05/06/2024'], undefined],
    [['03/04/2024', '25/04/2024', '04/25/2024'], undefined],
  ])('decides the day and month order of %j', (cells, expected) => {
    expect(parseToIso(cells)[0]?.slice(0, 10)).toBe(expected);
  });

  it('orders a log without years across New Year', () => {
    const [december, january] = parseDateColumn(['Dec 31 23:59:59', 'Jan  1 00:00:01']).values;
    expect(january - december).toBe(2000);
  });

  it('counts the cells that are not dates', () => {
    const cells = [
      '2024-02-30',
      '2024-13-01',
      '1.2.3',
      '2024.5',
      '12:30',
      'node 12',
      '',
      '2024-03-04 25:00',
      '2024-03-04 10:00 IST',
    ];
    expect(parseDateColumn(['2024-03-04', ...cells]).unreadableCount).toBe(cells.length);
  });

  it('parses an operand in the order of the column', () => {
    const { parseValue } = parseDateColumn(['25/04/2024']);
    expect(parseValue('03/04/2024')).toBe(parseValue('2024-04-03'));
  });
});

it.each(['en', 'de', 'fr', 'es', 'it', 'pt', 'nl'])('reads the month names of %s in any letter case', (locale) => {
  const dates = Array.from({ length: 12 }, (_, month) => new Date(Date.UTC(2024, month, 4)));
  const names = dates.map((date) => date.toLocaleString(locale, { month: 'long', timeZone: 'UTC' }));
  expect(parseToIso(names.map((name) => `4 ${name.toUpperCase()} 2024`))).toEqual(
    dates.map((date) => date.toISOString()),
  );
});
