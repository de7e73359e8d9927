import type {
  Analysis,
  AppliedLever,
  Lever,
  RealizedSaving,
  Recommendation,
  Saving,
} from '../../../../core/optimize/types.ts';
import { formatLocalDate } from '../../../../core/util/format.ts';
import { rewriteCliCommands } from '../../../platform/cli-command.ts';
import { formatTerminalCount, formatTerminalPercent, formatTerminalUsd } from '../../../reports/terminal-format.ts';

const METHOD_LABELS = { defer: 'Deferred', disable: 'Switched off' };

const formatSaving = ({ usd, share }: Saving, suffix: string): string =>
  usd === null
    ? `${formatTerminalPercent(share)} of the tokens`
    : `${formatTerminalUsd(usd)}${suffix} (${formatTerminalPercent(share)})`;

const formatForecast = ({ forecast, isEstimate }: Recommendation): string =>
  formatSaving(forecast, ' a month') + (isEstimate ? ', an estimate' : '');

function formatItems({ change }: Lever): string[] {
  if (change.type !== 'hide-items') return [];
  return [...Map.groupBy(change.items, ({ method }) => method)].map(
    ([method, items]) =>
      `  ${METHOD_LABELS[method]}: ${items.map(({ name, tokens }) => (tokens === null ? `${name} (size unknown)` : name)).join(', ')}`,
  );
}

const formatRecommendation = (lever: Recommendation): string[] => [
  `${lever.title}: ${formatForecast(lever)}`,
  `  ${lever.summary}`,
  ...formatItems(lever),
  `  Drawback: ${lever.drawback}`,
  rewriteCliCommands(`  To apply: \`headroom optimize apply ${lever.id}\``),
];

const formatApplied = (lever: AppliedLever, realized?: RealizedSaving): string[] => [
  `Applied on ${formatLocalDate(lever.appliedAt)}: ${lever.title}`,
  `  Forecast: ${formatForecast(lever)}`,
  realized
    ? `  Saved: ${formatSaving(realized, ` in ${formatTerminalCount(realized.requests, 'request')} since ${formatLocalDate(realized.since)}`)}`
    : '  Saved: no new traffic yet',
  ...formatItems(lever),
  rewriteCliCommands(`  To undo: \`headroom optimize undo ${lever.id}\``),
];

function formatHeadline({
  notEnoughData,
  conversations,
  requests,
  monthlyUsd,
  recommendations,
  combined,
}: Analysis): string[] {
  if (notEnoughData) return [`Not enough data. ${notEnoughData}`];
  const bill =
    monthlyUsd === null ? '' : `, about ${formatTerminalUsd(monthlyUsd)} a month at API prices without Headroom`;
  return [
    `From ${formatTerminalCount(requests, 'request')} in ${formatTerminalCount(conversations, 'conversation')}${bill}.`,
    ...(recommendations.length === 0 ? ['Nothing else would lower your bill.'] : []),
    ...(combined ? [`Together, the measured recommendations would save ${formatSaving(combined, ' a month')}.`] : []),
  ];
}

export function formatRecommendations(report: Analysis & { applied: AppliedLever[] }): string {
  const { recommendations, applied, realized, declined, notes } = report;
  const sections = [
    formatHeadline(report),
    ...recommendations.map(formatRecommendation),
    ...applied.map((lever) => formatApplied(lever, realized[lever.id])),
    declined.length > 0 ? ['Not recommended', ...declined.map(({ title, reason }) => `  ${title}. ${reason}`)] : [],
    notes,
  ];
  return sections.flatMap((lines) => lines.join('\n') || []).join('\n\n');
}
