import {
  type CacheState,
  computeCacheState,
  findPrefixChange,
  MIN_CACHE_MISS_TOKENS,
} from '../../prompt-cache/cache-state.ts';
import { sumPromptTokens } from '../../wire/token-usage.ts';
import type { TokenUsage, WaitReason } from '../../wire/types.ts';
import { computeSessionId } from '../session/index.ts';
import { addScaleSample, type ScaleSample } from './calibration.ts';
import type { ExchangeSummary } from './exchange-summary.ts';
import type { ResultTokenCounts } from './token-counts.ts';

/** What a conversation's next request needs of its last billed one. Stored as JSON: do not rename properties. */
export interface ConversationSnapshot extends CacheState, Pick<ExchangeSummary, 'branch' | 'droppedReasoningCount'> {
  scaleSamples?: readonly ScaleSample[];
  prunedTokens?: number;
  /** Absent if the provider cannot be pinged, or the conversation cannot resume. */
  waitingFor?: WaitReason;
  /** Absent if the agent sends no session id. */
  sessionId?: string;
}

export function computeConversationSnapshot(
  summary: ExchangeSummary,
  usage: TokenUsage,
  tokenCounts: ResultTokenCounts,
  previous?: ConversationSnapshot,
): ConversationSnapshot {
  const { waitingFor, session } = summary;
  const isFinishedSubagent = session?.role === 'subagent' && waitingFor === 'user';
  return {
    ...computeCacheState(summary, usage, previous),
    branch: summary.branch,
    droppedReasoningCount: summary.droppedReasoningCount,
    prunedTokens: summary.extras?.prunedTokens,
    waitingFor: isFinishedSubagent ? undefined : waitingFor,
    sessionId: session?.agentSessionId ? computeSessionId(session.agentSessionId) : undefined,
    scaleSamples: previous?.model === summary.model ? updateScaleSamples(summary, usage, tokenCounts, previous) : [],
  };
}

/** The growth of the prompt measures the last turn only if the request adds exactly that turn to the previous one. */
function updateScaleSamples(
  summary: ExchangeSummary,
  usage: TokenUsage,
  { lastTurn }: ResultTokenCounts,
  previous: ConversationSnapshot,
): readonly ScaleSample[] {
  const { scaleSamples = [] } = previous;
  const addsOneTurn = summary.lastTurn?.startIndex === previous.entries && !findPrefixChange(previous, summary);
  if (!lastTurn || !addsOneTurn || hasPruningChanged(summary, previous)) return scaleSamples;
  return addScaleSample(scaleSamples, {
    ...lastTurn,
    promptGrowth: sumPromptTokens(usage) - sumPromptTokens(previous.usage),
    billedOutput: previous.usage.output,
  });
}

const hasPruningChanged = ({ extras }: ExchangeSummary, { prunedTokens = 0 }: ConversationSnapshot): boolean =>
  Math.abs((extras?.prunedTokens ?? 0) - prunedTokens) >= MIN_CACHE_MISS_TOKENS;

/** Whether the client only appended to the previous request, but Headroom forwarded a different prefix. */
export function hasHeadroomChangedPrefix(summary: ExchangeSummary, previous: ConversationSnapshot): boolean {
  const change = findPrefixChange(previous, summary);
  return change === undefined ? hasPruningChanged(summary, previous) : change === 'headroom';
}
