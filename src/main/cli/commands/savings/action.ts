import type { Command } from 'commander';
import { getErrorMessage } from '../../../../core/errors.ts';
import type { DateRange, ReportPeriod } from '../../../../core/ledger/periods.ts';
import type { Period } from '../../../../core/ledger/report-types.ts';
import type { ReportContext } from '../../../../core/ledger/reports/context.ts';
import { buildConversationListReport } from '../../../../core/ledger/reports/conversations.ts';
import { formatSavingsCsv, formatUsageCsv } from '../../../../core/ledger/reports/csv.ts';
import { buildSavingsReport, loadSavingsSummary } from '../../../../core/ledger/reports/savings.ts';
import { buildUsageReport } from '../../../../core/ledger/reports/usage.ts';
import { createTextStyler } from '../../../reports/color.ts';
import { formatSavingsReport } from '../../../reports/savings.ts';
import { formatUsageTable, type UsageTable } from '../../../reports/usage.ts';
import { readLedgerReport } from '../../ledger.ts';
import { printResult } from '../../output.ts';
import { parseDateRange } from './date-range.ts';

const DEFAULT_CONVERSATION_LIMIT = 50;

interface SavingsFlags extends DateRange {
  by?: UsageTable['by'];
  period: Period;
  limit?: number;
  json?: boolean;
  csv?: boolean;
}

export async function printSavings(flags: SavingsFlags, command: Command): Promise<void> {
  const { by, csv, json } = flags;
  if (flags.limit && !by) command.error('error: --limit needs --by');
  const period = resolvePeriod(flags, command);
  const style = createTextStyler(process.stdout.isTTY);
  if (!by) {
    const report = await readLedgerReport((context) => buildSavingsReport(context, period));
    if (csv) process.stdout.write(formatSavingsCsv(report));
    else printResult(flags, report, () => formatSavingsReport(report, { style }));
    return;
  }
  const isTruncated = by === 'conversation' && !csv && !json;
  const limit = flags.limit ?? (isTruncated ? DEFAULT_CONVERSATION_LIMIT : Number.MAX_SAFE_INTEGER);
  const table = await readLedgerReport((context) => buildUsageTable(context, by, period, limit));
  if (csv) process.stdout.write(formatUsageCsv(by, table.rows));
  else printResult(flags, table, () => formatUsageTable(table, { style, maxWidth: process.stdout.columns }));
}

function resolvePeriod(flags: SavingsFlags, command: Command): ReportPeriod {
  try {
    return (flags.since ?? flags.until) === undefined ? flags.period : parseDateRange(flags, Date.now());
  } catch (error) {
    return command.error(`error: ${getErrorMessage(error)}`);
  }
}

/** Keeps the `limit` latest dates, or the `limit` most expensive rows of another group. */
async function buildUsageTable(
  context: ReportContext,
  by: UsageTable['by'],
  period: ReportPeriod,
  limit: number,
): Promise<UsageTable> {
  const { apiEquivalent } = await loadSavingsSummary(context, period);
  if (by === 'conversation') {
    const { conversations, count, totals } = await buildConversationListReport(context, {
      period,
      sort: 'cost',
      limit,
    });
    const rows = conversations.map(({ title, ...conversation }) => ({ name: title, ...conversation }));
    return { by, period, apiEquivalent, count, rows, totals };
  }
  const { rows, totals } = await buildUsageReport(context, { period, by });
  const shownRows = by === 'day' || by === 'month' ? rows.slice(-limit) : rows.slice(0, limit);
  return { by, period, apiEquivalent, count: rows.length, rows: shownRows, totals };
}
