import type { ConversationSummary, UsageGroup, UsageTotals } from '../../core/ledger/conversation-types.ts';
import type { ReportPeriod } from '../../core/ledger/periods.ts';
import { createUsdFormatter, formatLocalDate, formatPrecisePercent } from '../../core/util/format.ts';
import { formatAgentName, formatProjectName } from '../../core/util/labels.ts';
import { sumCacheWriteTokens } from '../../core/wire/token-usage.ts';
import { formatNoRequests, formatPeriod, formatUnpricedNote } from './savings.ts';
import { formatTable, type TableColumn, type TableOptions } from './table.ts';
import { formatGroupedInteger } from './terminal-format.ts';

type UsageRow = UsageTotals & { name: string } & Partial<
    Pick<ConversationSummary, 'id' | 'agent' | 'project' | 'lastAt'>
  >;

/** The output of `headroom savings --by`. `count` and `totals` also cover the rows beyond the limit. */
export interface UsageTable {
  by: UsageGroup | 'conversation';
  period: ReportPeriod;
  apiEquivalent: boolean;
  count: number;
  rows: UsageRow[];
  totals: UsageTotals;
}

const NAME_FORMATTERS: Partial<Record<UsageTable['by'], (name: string) => string>> = {
  agent: formatAgentName,
  project: formatProjectName,
  conversation: (title) => title || 'Untitled',
};

export function formatUsageTable(table: UsageTable, options: TableOptions): string {
  const { by, period, apiEquivalent, count, rows, totals } = table;
  if (totals.requests === 0) return formatNoRequests(period);
  const { lines, omittedTitles } = formatTable(
    [...createTextColumns(table), ...createAmountColumns([...rows, totals])],
    options,
  );
  const notes = [
    count > rows.length &&
      `Showing ${rows.length} of ${formatGroupedInteger(count)}; the total covers all. --limit shows more.`,
    omittedTitles.length > 0 && `Widen the terminal, or use --csv, for: ${omittedTitles.join(', ')}.`,
    totals.unpricedRequests > 0 && formatUnpricedNote(totals),
    'Cost is from the provider’s usage. Saved is a net estimate, and its % is of the bill without Headroom.',
    apiEquivalent && 'Subscription traffic is shown at API prices.',
  ];
  return [
    options.style('bold', `Usage by ${by}, ${formatPeriod(period)}`),
    '',
    ...lines,
    '',
    ...notes.flatMap((note) => (note ? options.style('dim', note) : [])),
  ].join('\n');
}

function createTextColumns({ by, rows }: UsageTable): TableColumn[] {
  const createColumn = (title: string, formatCell: (row: UsageRow) => string, priority?: number): TableColumn => ({
    title,
    cells: [...rows.map(formatCell), priority ? '' : 'Total'],
    isText: true,
    priority,
  });
  const formatName = NAME_FORMATTERS[by] ?? String;
  const nameColumn = createColumn(by.charAt(0).toUpperCase() + by.slice(1), ({ name }) => formatName(name));
  if (by === 'model') return [nameColumn];
  if (by !== 'conversation') return [nameColumn, createColumn('Models', ({ models }) => models.join(', '), 1)];
  return [
    nameColumn,
    createColumn('Project', ({ project = '' }) => project, 7),
    createColumn('Agent', ({ agent = '' }) => formatAgentName(agent), 6),
    createColumn('Last active', ({ lastAt = 0 }) => formatLocalDate(lastAt), 8),
  ];
}

function createAmountColumns(rows: UsageTotals[]): TableColumn[] {
  const createCountColumn = (title: string, getCount: (row: UsageTotals) => number, priority: number): TableColumn => ({
    title,
    cells: rows.map((row) => formatGroupedInteger(getCount(row))),
    priority,
  });
  const formatUsdCells = (amount: 'spent' | 'net'): string[] => {
    const amounts = rows.map(({ usd }) => usd?.[amount]);
    const formatUsd = createUsdFormatter(amounts);
    return amounts.map((usd) => (usd === undefined ? 'no price' : formatUsd(usd)));
  };
  const getColor: TableColumn['getColor'] = (cell) => {
    if (/[1-9]/.test(cell)) return cell.startsWith('−') ? 'red' : 'green';
    return undefined;
  };
  return [
    createCountColumn('Requests', ({ requests }) => requests, 9),
    createCountColumn('Input', ({ usage }) => usage.input, 2),
    createCountColumn('Output', ({ usage }) => usage.output, 5),
    createCountColumn('Cache write', ({ usage }) => sumCacheWriteTokens(usage), 3),
    createCountColumn('Cache read', ({ usage }) => usage.cacheRead, 4),
    { title: 'Cost', cells: formatUsdCells('spent') },
    { title: 'Saved', cells: formatUsdCells('net'), getColor },
    { title: '%', cells: rows.map(({ netShare }) => formatPrecisePercent(netShare)), getColor },
  ];
}
