import type { ConversationListReport } from '../../core/ledger/conversation-types.ts';
import type { SavingsAmounts, StatusReport } from '../../core/ledger/report-types.ts';
import { formatCompactNumber, formatCount, formatDuration } from '../../core/util/format.ts';
import type { TextStyler } from './color.ts';
import { formatSaving } from './status-line.ts';
import { formatTerminalUsd } from './terminal-format.ts';

export interface WrapSummary {
  /** The conversations of the launch's project at its start and at its end. A resumed one counts only by the difference. */
  before: ConversationListReport;
  after: ConversationListReport;
  status: Pick<StatusReport, 'level' | 'apiEquivalent'>;
  serviceUrl: string;
}

function subtractAmounts(after: SavingsAmounts, before: SavingsAmounts | null): SavingsAmounts {
  const difference = { ...after };
  for (const name of Object.keys(after) as (keyof SavingsAmounts)[]) difference[name] -= before?.[name] ?? 0;
  return difference;
}

/** Returns three lines: the saving, the work behind it, and the cache with a link. `undefined` if nothing was sent. */
export function formatWrapSummary(
  { before: { totals: before }, after: { totals: after, conversations }, status, serviceUrl }: WrapSummary,
  style: TextStyler,
  now = Date.now(),
): string | undefined {
  const requestCount = after.requests - before.requests;
  const [conversation] = conversations;
  if (requestCount <= 0 || !conversation) return undefined;
  const tokens = subtractAmounts(after.tokens, before.tokens);
  const usdChange = after.usd && subtractAmounts(after.usd, before.usd);
  // Billed tokens without a cost are those of an unpriced model.
  const usd = usdChange?.spent || !tokens.spent ? usdChange : null;
  const spent = usd ? formatTerminalUsd(usd.spent) : `${formatCompactNumber(tokens.spent)} tokens`;
  const counts = [
    `${formatCount(after.shortened - before.shortened, 'tool result')} compressed`,
    formatCount(after.retrievals - before.retrievals, 'retrieval'),
    formatCount(after.misses.count - before.misses.count, 'cache miss', 'cache misses'),
  ];
  const cacheRemainingMs = (conversation.cache?.expiresAt ?? 0) - now;
  const cache = cacheRemainingMs > 0 ? ` The cache expires in ${formatDuration(cacheRemainingMs)}.` : '';
  return [
    `${style('bold', 'Headroom')} ${formatSaving({ usd, tokens }, status, style)}. ` +
      `${formatCount(requestCount, 'request')} used ${spent}.`,
    `${counts.join(', ')}.${cache}`,
    style('dim', `Details: ${serviceUrl}/dashboard#/conversations/${conversation.id}`),
  ].join('\n');
}
