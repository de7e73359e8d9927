import type { ReportPeriod } from '../../core/ledger/periods.ts';
import type {
  NamedSavingsTotals,
  SavingsAmounts,
  SavingsReport,
  SavingsTotals,
} from '../../core/ledger/report-types.ts';
import { formatCoverage } from '../../core/util/format.ts';
import { rewriteCliCommands } from '../platform/cli-command.ts';
import { createTextStyler } from './color.ts';
import { formatExtrasReport } from './extras.ts';
import { formatCostRow } from './table.ts';
import {
  formatGroupedInteger,
  formatTerminalCount,
  formatTerminalPercent,
  formatTerminalUsd,
} from './terminal-format.ts';

const PERIOD_LABELS = { today: 'today', '7d': 'in 7 days', '30d': 'in 30 days', all: 'in all' };
const MAX_TABLE_ROWS = 8;

export function formatPeriod(period: ReportPeriod): string {
  if (typeof period === 'string') return PERIOD_LABELS[period];
  const { since, until } = period;
  if (since && until) return since === until ? `on ${since}` : `from ${since} to ${until}`;
  return since ? `since ${since}` : `until ${until}`;
}

export const formatNoRequests = (period: ReportPeriod): string =>
  period === 'all'
    ? rewriteCliCommands(
        'No requests to a model yet. Start an agent through Headroom, such as with `headroom wrap claude`.',
      )
    : `No requests to a model ${formatPeriod(period)}.`;

export const formatUnpricedNote = ({ unpricedRequests }: SavingsTotals, models = ['MODEL']): string =>
  `The dollars exclude ${formatTerminalCount(unpricedRequests, 'request')} to a model without a price. Set one, in USD per million tokens:\n` +
  rewriteCliCommands(
    `  \`headroom config set prices.${toPasteableName(models[0] ?? '')} '{"input": PRICE, "output": PRICE}'\``,
  );

/** A client chooses the model's name, so only a plain one goes into a command that the user may paste. */
const toPasteableName = (model: string): string => (/^[\w.:@/-]+$/.test(model) ? model : 'MODEL');

type AmountRowFormatter = (label: string, totals: SavingsTotals, amount: keyof SavingsAmounts) => string;

/** Formats `report` for `headroom savings` and for the `headroom_stats` tool, whose output a model reads. */
export function formatSavingsReport(
  report: SavingsReport,
  { breakdowns = true, style = createTextStyler(false, {}) } = {},
): string {
  const { since, until, totals, apiEquivalent, byAgent, byModel, byProject, byKind } = report;
  const period = report.period === 'custom' ? { since, until } : report.period;
  if (totals.requests === 0) return formatNoRequests(period);
  const ratioNote = totals.netShare === null ? '' : `, ${formatTerminalPercent(totals.netShare)} of the bill`;
  const net = totals.usd
    ? `${formatTerminalUsd(totals.usd.net)}${apiEquivalent ? ' at API prices' : ''}`
    : `${formatGroupedInteger(totals.tokens.net)} tokens`;
  const color = (totals.usd ?? totals.tokens).net < 0 ? 'red' : 'green';
  const decimalCount = Math.abs(totals.usd?.net ?? 0) < 1 ? 4 : 2;
  const formatAmountRow: AmountRowFormatter = (label, { usd, tokens }, amount) =>
    formatCostRow(label, usd?.[amount], tokens[amount], decimalCount);
  const summary = [
    `Net saved ${formatPeriod(period)}: ${style(color, net + ratioNote)} (estimated, ${formatCoverage(totals)})`,
    formatAmountRow(`Saved on ${formatTerminalCount(totals.shortened, 'result')}`, totals, 'saved'),
    formatAmountRow(`Less ${formatTerminalCount(totals.retrievals, 'retrieval')}`, totals, 'retrievals'),
    formatAmountRow("Less Headroom's tool definitions", totals, 'declarations'),
    ...(totals.tokens.extras || totals.usd?.extras ? [formatAmountRow('Extras', totals, 'extras')] : []),
    formatAmountRow('Net', totals, 'net'),
    formatAmountRow('Billed', totals, 'spent'),
    ...(totals.tokens.wouldHaveSaved ? [formatAmountRow('Would have saved (observe)', totals, 'wouldHaveSaved')] : []),
  ];
  const tables = Object.entries(breakdowns ? { agent: byAgent, model: byModel, project: byProject, kind: byKind } : {});
  return [
    summary,
    ...formatExtrasReport(report.extras, decimalCount),
    ...tables.map(([title, breakdown]) => formatBreakdownTable(title, breakdown, formatAmountRow)),
  ]
    .flatMap(([heading, ...rows]) => (heading ? [style('bold', heading), ...rows].join('\n') : []))
    .concat(formatNotes(report).join('\n') || [])
    .join('\n\n');
}

function formatBreakdownTable(
  title: string,
  breakdown: NamedSavingsTotals[],
  formatAmountRow: AmountRowFormatter,
): string[] {
  if (!breakdown.some(({ name }) => name)) return [];
  const rows = breakdown.slice(0, MAX_TABLE_ROWS).map((item) => formatAmountRow(item.name || '(none)', item, 'net'));
  return [
    `Net by ${title}`,
    ...rows,
    ...(breakdown.length > MAX_TABLE_ROWS ? [`  and ${breakdown.length - MAX_TABLE_ROWS} more`] : []),
  ];
}

function formatNotes({ totals, delayMs, skipped, unpricedModels, traffic }: SavingsReport): string[] {
  const { failed, rejected, unmetered, droppedReasoning } = traffic;
  return [
    delayMs && `Added delay: ${delayMs.p50} ms at the median, ${delayMs.p99} ms at the 99th percentile.`,
    skipped.length > 0 &&
      `Left unchanged: ${skipped.map(({ reason, results }) => `${formatGroupedInteger(results)} ${reason}`).join(', ')}.`,
    unpricedModels.length > 0 &&
      `No price for ${unpricedModels.join(', ')}. ${formatUnpricedNote(totals, unpricedModels)}`,
    failed > 0 && `${formatTerminalCount(failed, 'request')} failed, and earned nothing.`,
    unmetered > 0 && `${formatTerminalCount(unmetered, 'request')} came back without usage, and earned nothing.`,
    rejected > 0 && `The provider refused ${formatTerminalCount(rejected, 'request')} that Headroom had changed.`,
    droppedReasoning > 0 &&
      `The provider dropped ${formatTerminalCount(droppedReasoning, 'reasoning block')} because Headroom had changed earlier text.`,
  ].flatMap((note) => note || []);
}
