import type { AuditReport, BillComparison, NamedCost, TokenCost } from '../../../../core/audit/types.ts';
import { formatLocalDate } from '../../../../core/util/format.ts';
import { formatContentKind } from '../../../../core/util/labels.ts';
import { formatCostRow } from '../../../reports/table.ts';
import {
  formatGroupedInteger,
  formatTerminalCount,
  formatTerminalPercent,
  formatTerminalUsd,
} from '../../../reports/terminal-format.ts';

const MAX_TABLE_ROWS = 12;
const formatCost = ({ usd, tokens }: TokenCost): string =>
  usd === null ? formatTerminalCount(tokens, 'token') : formatTerminalUsd(usd);

const formatNamedCost = ({ name, usd, tokens }: NamedCost): string => formatCostRow(name, usd, tokens);

const formatCostTable = (title: string, rows: readonly NamedCost[]): string[] =>
  rows.length === 0 ? [] : [title, ...rows.slice(0, MAX_TABLE_ROWS).map(formatNamedCost)];

const formatBillChange = ({ share }: BillComparison): string =>
  `${formatTerminalPercent(Math.abs(share ?? 0))} ${(share ?? 0) < 0 ? 'more' : 'less'}`;

export function formatAuditReport(report: AuditReport): string {
  const { bill, byAgent, level, sessions, from, to } = report;
  if (bill.requests === 0) return ['These transcripts record no billed request.', ...formatNotes(report)].join('\n');
  const dates = from && to ? `, ${formatLocalDate(from)} to ${formatLocalDate(to)}` : '';
  const agents = byAgent.map(
    (agent) =>
      `  ${agent.name.padEnd(12)}${formatCost(agent.without)} without, ${formatCost(agent.with)} with: ${formatBillChange(agent)}`,
  );
  const sections = [
    [
      `With Headroom (${level}) the bill would have been ${formatBillChange(bill)}: an estimate, at API prices.`,
      `${formatTerminalCount(bill.requests, 'request')} in ${formatTerminalCount(sessions, 'session')}${dates}`,
      formatNamedCost({ name: 'Without Headroom', ...bill.without }),
      formatNamedCost({ name: 'With Headroom', ...bill.with }),
    ],
    byAgent.length > 1 ? ['By agent', ...agents] : [],
    formatCostTable('Where the tokens go', report.spending),
    formatCostTable(
      'Saved by kind of result',
      report.savedByKind.map((cost) => ({ ...cost, name: formatContentKind(cost.name) })),
    ),
    formatWaste(report),
    formatEditCheck(report),
    formatNotes(report),
  ];
  return sections.flatMap((lines) => lines.join('\n') || []).join('\n\n');
}

function formatWaste({ expiry, unusedTools }: AuditReport): string[] {
  const expiryLine =
    expiry.misses === 0
      ? 'No cache expired during an idle period.'
      : `Idle caches expired ${formatTerminalCount(expiry.misses, 'time')}, which cost ${formatCost(expiry)}.`;
  if (!unusedTools) return [expiryLine, 'These transcripts do not record which tools were declared.'];
  const { tools } = unusedTools;
  if (tools.length === 0) return [expiryLine, 'Every declared tool was used.'];
  const labeledTools = tools.map((tool) => ({ ...tool, name: `${tool.name} (${tool.agent})` }));
  return [
    expiryLine,
    ...formatCostTable(
      `${formatTerminalCount(tools.length, 'tool')} declared and never used cost ${formatCost(unusedTools)}.`,
      labeledTools,
    ),
  ];
}

function formatEditCheck({ edits: { checked, lacking, examples } }: AuditReport): string[] {
  if (checked === 0) return ['There was no edit to check.'];
  return [
    `${formatGroupedInteger(lacking)} of ${formatTerminalCount(checked, 'edit')} would have lacked a line${lacking ? ', and needed a retrieval first:' : '.'}`,
    ...examples.map(
      ({ edit, hiddenBy, lines }) => `  ${edit}: ${formatTerminalCount(lines, 'line')} omitted from ${hiddenBy}`,
    ),
  ];
}

function formatNotes({ alreadyThrough, unpricedModels, files, bytes, skipped }: AuditReport): string[] {
  const skippedCounts = [
    formatTerminalCount(skipped.brokenRows, 'malformed line'),
    `${formatTerminalCount(skipped.otherRows, 'row')} of other types`,
    formatTerminalCount(skipped.duplicateUsage, 'duplicate usage record'),
    formatTerminalCount(skipped.unreadableFiles, 'unreadable file'),
  ];
  return [
    'The estimate assumes that the agent would have taken the same steps, with no retrieval.',
    alreadyThrough > 0 && `Already proxied by Headroom: ${formatTerminalCount(alreadyThrough, 'request')}.`,
    unpricedModels.length > 0 &&
      `Unpriced models, excluded from USD amounts: ${unpricedModels.join(', ')}. Set "prices" in the settings.`,
    `Read ${formatTerminalCount(files, 'file')} (${(bytes / 1e6).toFixed(1)} MB). Skipped ${skippedCounts.join(', ')}.`,
  ].flatMap((note) => note || []);
}
