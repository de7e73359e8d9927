import { formatGroupedInteger, formatTerminalCount, formatTerminalUsd } from '../reports/terminal-format.ts';
import type { IntervalEstimate } from './confidence-intervals.ts';
import type { EvalReport, SuiteComparison, VariantResult } from './report.ts';

const formatPoints = (ratio: number): string => (Math.round(ratio * 100) || 0).toString();
const formatInterval = ({ low, high }: IntervalEstimate): string => `(${formatPoints(low)} to ${formatPoints(high)})`;
const formatTokenCount = (count: number | null): string =>
  count === null ? 'unreported' : formatGroupedInteger(count);

const formatRow = (label: string, accuracy: string, ...cells: string[]): string =>
  `  ${label.padEnd(14)}${accuracy.padEnd(26)}${cells.map((cell) => cell.padStart(12)).join('')}`.trimEnd();

const formatVariantRow = (label: string, { accuracy, inputTokens, outputTokens, usd }: VariantResult): string =>
  formatRow(
    label,
    `${formatPoints(accuracy.value)}% ${formatInterval(accuracy)}`,
    formatTokenCount(inputTokens),
    formatTokenCount(outputTokens),
    formatTerminalUsd(usd),
  );

function formatSuite({
  name,
  cases,
  shortened,
  baseline,
  compressed,
  difference,
  disagreements,
}: SuiteComparison): string {
  const lostCount = disagreements.filter((pair) => pair.lost).length;
  const change = `${difference.value > 0 ? '+' : ''}${formatPoints(difference.value)} points ${formatInterval(difference)}`;
  return [
    `${name}: ${formatTerminalCount(cases, 'case')}, ${shortened} compressed, ${formatTerminalCount(compressed.retrievals, 'retrieval')}`,
    formatRow('', 'Accuracy (95% interval)', 'Tokens in', 'Tokens out', 'Cost'),
    formatVariantRow('Uncompressed', baseline),
    formatVariantRow('Compressed', compressed),
    formatRow('Difference', `${change}: ${lostCount} lost, ${disagreements.length - lostCount} gained`),
  ].join('\n');
}

export function formatEvalReport({ model, level, retrieval, suites, failures }: EvalReport): string {
  return [
    `${model}, level ${level}, ${retrieval ? 'with' : 'without'} the retrieve tool`,
    ...suites.map(formatSuite),
    ...(failures.length > 0 ? [['Excluded from both variants:', ...new Set(failures)].join('\n  ')] : []),
  ].join('\n\n');
}
