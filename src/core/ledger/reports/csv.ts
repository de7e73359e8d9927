import { TOKEN_BUCKETS } from '../../wire/token-usage.ts';
import type { UsageTotals } from '../conversation-types.ts';
import type { SavingsAmounts, SavingsReport, SavingsTotals } from '../report-types.ts';

const AMOUNT_COLUMNS: Record<keyof SavingsAmounts, string> = {
  net: 'net',
  saved: 'saved',
  retrievals: 'retrieval',
  declarations: 'declaration',
  spent: 'spent',
  wouldHaveSaved: 'would_have_saved',
  extras: 'extras',
};
const AMOUNT_KEYS = Object.keys(AMOUNT_COLUMNS) as (keyof SavingsAmounts)[];
const HEADER = [
  ...['group', 'name', 'requests', 'shortened', 'retrievals'],
  ...['usd', 'tokens'].flatMap((unit) => AMOUNT_KEYS.map((key) => `${AMOUNT_COLUMNS[key]}_${unit}`)),
];
/** Matches where a spreadsheet would start a formula. In semicolon locales each `;` starts a cell, even in quotes. */
const FORMULA_START = /(?<=^|;)(?=[\s"]*[=+\-@])/g;

/** Formats the totals, time series and breakdowns as one CSV table. USD cells of unpriced rows are empty. */
export function formatSavingsCsv(report: SavingsReport): string {
  const { period, totals, step, series, byAgent, byModel, byProject, byKind, byBilling } = report;
  const groups = { agent: byAgent, model: byModel, project: byProject, kind: byKind, billing: byBilling };
  const rows = [
    HEADER,
    buildRow('total', period, totals),
    ...series.map((point) => buildRow(step, formatLocalTime(point.at, step), point)),
    ...Object.entries(groups).flatMap(([group, breakdown]) =>
      breakdown.map((item) => buildRow(group, item.name, item)),
    ),
  ];
  return joinRows(rows);
}

/** Formats the rows of one `group` like `formatSavingsCsv`, followed by their billed tokens, models and any ID. */
export const formatUsageCsv = (group: string, rows: readonly (UsageTotals & { name: string; id?: string })[]): string =>
  joinRows([
    [
      ...HEADER,
      ...TOKEN_BUCKETS.map((bucket) => `${bucket.replace(/[A-Z]/g, '_$&').toLowerCase()}_tokens`),
      'models',
      'id',
    ],
    ...rows.map((row) => [
      ...buildRow(group, row.name, row),
      ...TOKEN_BUCKETS.map((bucket) => row.usage[bucket]),
      quoteText(row.models.join(' ')),
      quoteText(row.id ?? ''),
    ]),
  ]);

/** Without the byte order mark, Excel misreads names that are not ASCII. */
const joinRows = (rows: unknown[][]): string => `\uFEFF${rows.map((row) => `${row.join(',')}\r\n`).join('')}`;

const quoteText = (text: string): string => `"${text.replace(FORMULA_START, "'").replaceAll('"', '""')}"`;

function buildRow(group: string, name: string, { requests, shortened, retrievals, usd, tokens }: SavingsTotals) {
  const usdCells = AMOUNT_KEYS.map((key) => usd?.[key].toFixed(6) ?? '');
  return [
    group,
    quoteText(name),
    requests,
    shortened,
    retrievals,
    ...usdCells,
    ...AMOUNT_KEYS.map((key) => tokens[key]),
  ];
}

/** The `sv` locale formats dates as ISO 8601. */
const formatLocalTime = (timestamp: number, step: SavingsReport['step']): string =>
  new Date(timestamp).toLocaleString('sv', { dateStyle: 'short', timeStyle: step === 'hour' ? 'short' : undefined });
