import {
  describeQuotaPace,
  formatQuotaAccount,
  formatQuotaPercent,
  formatWindowName,
} from '../../core/ledger/quota-labels.ts';
import type { QuotaReport, QuotaWindow } from '../../core/ledger/report-types.ts';
import { formatDuration, formatTimeAgo, UNKNOWN_VALUE } from '../../core/util/format.ts';
import { rewriteCliCommands } from '../platform/cli-command.ts';
import type { TextStyler } from './color.ts';
import { sanitizeTerminalText } from './table.ts';

const METER_WIDTH = 20;
const COLOR_BY_TONE = { good: 'green', warn: 'yellow', bad: 'red' } as const;

/** Formats `report` for `headroom quota`: one paragraph for each account. */
export function formatQuotaReport({ windows }: QuotaReport, now: number, style: TextStyler): string {
  if (windows.length === 0)
    return rewriteCliCommands(
      'No subscription seen yet. An API key has no usage windows.\nThose of a plan appear after a response through Headroom, such as with `headroom wrap claude`.',
    );
  const getLabel = ({ name }: QuotaWindow): string => sanitizeTerminalText(formatWindowName(name));
  const labelWidth = Math.max(...windows.map((window) => getLabel(window).length));
  const paragraphs = [...Map.groupBy(windows, formatQuotaAccount)].map(([account, accountWindows]) => [
    style('bold', account),
    ...accountWindows.flatMap((window) =>
      formatWindow(window, now, style).map(
        (line, index) => `  ${(index === 0 ? getLabel(window) : '').padEnd(labelWidth)}  ${line}`,
      ),
    ),
  ]);
  return paragraphs.map((lines) => lines.join('\n')).join('\n\n');
}

function formatWindow(window: QuotaWindow, now: number, style: TextStyler): string[] {
  const { used, resetsAt, seenAt, spared } = window;
  if (used === null) return [style('dim', `Reset since the last response, ${formatTimeAgo(seenAt, now)}`)];
  const [pace, tone] = describeQuotaPace(window, now);
  const filledWidth = Math.min(METER_WIDTH, Math.floor(used * METER_WIDTH));
  const meter =
    style(COLOR_BY_TONE[tone], '█'.repeat(filledWidth)) + style('dim', '░'.repeat(METER_WIDTH - filledWidth));
  const reset = resetsAt === null ? '' : `, resets in ${formatDuration(resetsAt - now)}`;
  const usedWithout = formatQuotaPercent(used + (spared ?? 0));
  const details = [
    pace !== UNKNOWN_VALUE && style(tone === 'good' ? 'dim' : COLOR_BY_TONE[tone], pace),
    usedWithout !== formatQuotaPercent(used) && style('dim', `About ${usedWithout} without Headroom`),
    style('dim', `Reported ${formatTimeAgo(seenAt, now)}`),
  ];
  return [`${meter}  ${style('bold', formatQuotaPercent(used))} used${reset}`, details.filter(Boolean).join(' · ')];
}
