import type { CostItem, ExtrasReport, OutputSavings } from '../../core/ledger/report-types.ts';
import { rewriteCliCommands } from '../platform/cli-command.ts';
import { formatCostRow } from './table.ts';
import {
  formatGroupedInteger,
  formatTerminalCount,
  formatTerminalPercent,
  formatTerminalUsd,
} from './terminal-format.ts';

/** Formats the opt-in features that were used, as paragraphs of lines. */
export function formatExtrasReport(extras: ExtrasReport, decimalCount: number): string[][] {
  const { instructions, deferred, searches, pruned, pings, keptWarm, deferrable, output } = extras;
  const items: [string, CostItem][] = [
    ['Schemas deferred', deferred],
    [`Tool searches (${formatGroupedInteger(searches.count)})`, searches],
    ['History pruned', pruned],
    [`Caches kept warm (${formatGroupedInteger(keptWarm.count)})`, keptWarm],
    [`Pings (${formatGroupedInteger(pings.count)})`, pings],
    ["The shaper's instruction", instructions],
  ];
  const rows = items.flatMap(([label, { count, usd, tokens }]) =>
    count > 0 ? formatCostRow(label, usd, tokens, decimalCount) : [],
  );
  const potentialSavings =
    deferrable.usd === null ? `${formatGroupedInteger(deferrable.tokens)} tokens` : formatTerminalUsd(deferrable.usd);
  return [
    rows.length > 0 ? ['Extras, in the net above', ...rows] : [],
    output ? formatOutputSavings(output, extras) : [],
    deferred.count === 0 && (deferrable.usd ?? deferrable.tokens) > 0
      ? [
          rewriteCliCommands(
            `Tool deferral would have saved about ${potentialSavings}. Switch it on with \`headroom config set toolDeferral true\`.`,
          ),
        ]
      : [],
  ];
}

function formatOutputSavings(
  { best, low, high }: OutputSavings,
  { trial, shapedRequests, loweredRequests }: ExtrasReport,
): string[] {
  const range = `${formatTerminalPercent(low.share)} to ${formatTerminalPercent(high.share)}`;
  const groups = `${formatGroupedInteger(trial.shaped.conversations)} shaped and ${formatGroupedInteger(trial.holdout.conversations)} held-out conversations`;
  const bounds = Object.entries({ 'At least': low, 'Most likely': best, 'At most': high });
  return [
    `Output saved, not in the net above: ${best ? `${formatTerminalPercent(best.share)}, measured (95% interval ${range})` : `${range}, estimated`}`,
    ...bounds.flatMap(([label, bound]) => (bound ? formatCostRow(label, bound.usd, bound.tokens) : [])),
    `  Over ${formatTerminalCount(shapedRequests, 'shaped request')}, ${formatGroupedInteger(loweredRequests)} of them at a lower effort.`,
    best
      ? `  From ${groups}, of ${trial.shaped.requestsEach?.toFixed(1)} and ${trial.holdout.requestsEach?.toFixed(1)} requests each.`
      : `  The range is assumed. Measuring takes outputHoldout, and ${trial.needed} conversations in each group: there are ${groups}.`,
  ];
}
