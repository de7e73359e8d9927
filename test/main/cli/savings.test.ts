import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { openSqliteLedger } from '../../../src/core/ledger/sql/index.ts';
import { parseDateRange } from '../../../src/main/cli/commands/savings/date-range.ts';
import { createTextStyler } from '../../../src/main/reports/color.ts';
import { formatTable } from '../../../src/main/reports/table.ts';
import { createCompressedResult, createLedgerHarness, MINUTE_MS, NOON } from '../../core/ledger/support.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createTempDataPaths } from '../../support/service.ts';

describe('on Friday 2027-01-15, a date', () => {
  it.each([
    ...[
      '2027-01-09',
      '20270109',
      '2027/1/9',
      '9.1.2027',
      ' 9 Jan ',
      'January 9th, 2027',
      '6d',
      '6 days ago',
      'Sat',
    ].map((text) => [text, '2027-01-09', '2027-01-09']),
    ['12/25/2026', '2026-12-25', '2026-12-25'],
    ['25/12/26', '2026-12-25', '2026-12-25'],
    ['Dec 25', '2026-12-25', '2026-12-25'],
    ['today', '2027-01-15', '2027-01-15'],
    ['Yesterday', '2027-01-14', '2027-01-14'],
    ['2 weeks ago', '2027-01-01', '2027-01-01'],
    ...['2026-12', 'december', 'Dec 2026', 'last month'].map((text) => [text, '2026-12-01', '2026-12-31']),
    ['2026', '2026-01-01', '2026-12-31'],
  ])('%j covers %s to %s', (text, since, until) =>
    expect(parseDateRange({ since: text, until: text }, NOON)).toEqual({ since, until }),
  );

  it.each([
    [{ since: '01/02/2027' }, '--since "01/02/2027" is ambiguous: the month could be 01 or 02'],
    [{ until: '2027-02-30' }, '--until "2027-02-30" is not a date'],
    [{ since: 'Feb 29' }, 'is not a date'],
    [{ since: '' }, 'is not a date'],
    [{ since: 'soon' }, 'is not a date'],
    [{ since: '2027-01-09 14:30' }, 'has a time of day'],
    [{ since: '2027-01-09T19:00:00-05:00' }, 'has a time of day'],
    [{ since: 'today', until: 'yesterday' }, '--since 2027-01-15 is after --until 2027-01-14'],
  ])('%j is rejected', (options, message) => expect(() => parseDateRange(options, NOON)).toThrow(message));
});

it('fits a table to the terminal, aligns wide characters, and prints no control characters', () => {
  const columns = [
    { title: 'Name', isText: true, cells: ['店'.repeat(250), 'a\u001b[2Jb', 'Total'] },
    { title: 'Input', priority: 1, cells: ['1', '2', '3'] },
    { title: 'Cost', cells: ['$1', '$20', '$21'] },
  ];
  const { lines, omittedTitles } = formatTable(columns, { style: createTextStyler(false, {}), maxWidth: 32 });
  expect(lines.slice(2, 4)).toEqual([`${'店'.repeat(12)}…     $1`, `${'a [2Jb'.padEnd(26)}   $20`]);
  expect(omittedTitles).toEqual(['Input']);
});

async function createFilledHome() {
  const home = createTempDataPaths();
  const harness = createLedgerHarness({}, openSqliteLedger(home.ledger));
  for (const [day, project, model] of [
    ['2026-11-30', 'shop', 'claude-opus-5-6'],
    ['2026-12-01', 'shop', 'claude-opus-5-6'],
    ['2026-12-02', 'blog', 'local-model'],
  ]) {
    const exchange = {
      at: new Date(`${day}T12:00`).getTime(),
      project,
      model,
      question: `Fix the ${project} on ${day}`,
    };
    await harness.send([createCompressedResult(day, 100_200, 200)], { input: 300_000 }, exchange);
  }
  const responseHeaders = {
    'anthropic-ratelimit-unified-5h-utilization': '0.996',
    'anthropic-ratelimit-unified-5h-reset': `${Math.round((Date.now() + 90.5 * MINUTE_MS) / 1000)}`,
  };
  await harness.send([], undefined, { at: Date.now(), wire: undefined, responseHeaders });
  await harness.ledger.close();
  return (line, env) => runHeadroom(home, line.split(' '), { env });
}

it('savings prints a table for each group, limited to the dates', async () => {
  const run = await createFilledHome();
  const { stdout } = run('savings --by day --since 2026-12');
  expect(stdout).toMatch(/2026-12-01 +claude-opus-5-6 +1 +300,000 +0 +0 +0 +\$1\.20 +\$0\.4000 +25\.0%\n/);
  expect(stdout).toMatch(/2026-12-02 +local-model .* no price +25\.0%\n/);
  expect(stdout).not.toContain('2026-11-30');
  expect(JSON.parse(run('savings --by month --json').stdout).rows).toMatchObject([
    { name: '2026-11', requests: 1 },
    { name: '2026-12', requests: 2 },
  ]);
  expect(parse(run('savings --by project --until 20261201 --csv').stdout, { columns: true, bom: true })).toMatchObject([
    { name: 'shop', spent_usd: '2.400000', input_tokens: '600000' },
  ]);
  expect(run('savings --by conversation --limit 1').stdout).toMatch(/Fix the shop on .*Total +3 .*Showing 1 of 3/s);
  expect(run('savings').stdout).toContain('25.0% of the bill (estimated, over the 2 of 3 requests with a price)');
  expect(run('savings --since 1/2/2027')).toMatchObject({ status: 2, stderr: expect.stringContaining('ambiguous') });
});

it('quota prints each window, in color unless NO_COLOR is set', async () => {
  const run = await createFilledHome();
  expect(run('quota', { FORCE_COLOR: '1' }).stdout).toContain('\u001b[33m█');
  expect(run('quota', { FORCE_COLOR: '1', NO_COLOR: '1' }).stdout).toMatch(
    /^Claude\n {2}5-hour window {2}█{19}░ {2}99% used, resets in 1h \d+m\n +Runs out in/,
  );
});
