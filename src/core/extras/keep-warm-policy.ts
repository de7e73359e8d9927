// Decides how long a pause is worth pinging. Pure, so that the service and the forecast from transcripts share it.
import type { WaitReason } from '../wire/types.ts';

/** Time before expiry at which to ping. It allows for a slow upload and a few queued pings. */
export const PING_LEAD_MS = 30_000;
/** The prior probability that a pause which has outlasted the TTL ends within the time that the first ping adds. */
const PRIOR_RESUME_PROBABILITY: Record<WaitReason, number> = { tool: 0.5, user: 0.3 };
/** The prior counts as this many of the user's own pauses. */
const PRIOR_PAUSE_COUNT = 10;
/** Pings may make a conversation cost at most this much more than it would without Headroom. */
const MAX_LOSS_RATIO = 0.02;
/** A tool nearly always returns, so this many pings need no savings to cover them. */
const UNBUDGETED_TOOL_PING_COUNT = 2;

/** The user's pauses with one `WaitReason` and one TTL. A pause starts with every response. */
export interface PauseStatistics {
  /** Includes the pauses that never ended. */
  count: number;
  /** The number of pauses that ended, indexed by `countPingsToBridge`. */
  resumedByPing: readonly (number | undefined)[];
}

/** Returns the number of pings that keep a cache alive for `pauseMs`, which is 0 within `ttlMs`. */
export const countPingsToBridge = (pauseMs: number, ttlMs: number): number =>
  Math.max(0, Math.ceil((pauseMs - ttlMs) / (ttlMs - PING_LEAD_MS)));

/** Returns what pings may spend on a conversation, given its cost and Headroom's net savings in it so far. */
export const computePingBudget = (spent: number, netSaved: number): number =>
  netSaved + MAX_LOSS_RATIO * (spent + netSaved);

interface PauseOutlook {
  waitingFor: WaitReason;
  pingCost: number;
  /** What the next request costs more if the cache has expired. */
  missCost: number;
  pauses: PauseStatistics;
  maxPings: number;
  /** From `computePingBudget`, with the pings already sent. */
  budget: number;
  /** The pings already sent in this pause. */
  sentCount?: number;
}

/** Returns the number of further pings with the highest expected savings. Each is sent only if the pause lasts. */
export function planPingCount(outlook: PauseOutlook): number {
  const { waitingFor, pingCost, missCost, pauses, maxPings, budget, sentCount = 0 } = outlook;
  const affordableCount = sentCount + Math.floor(Math.max(0, budget) / pingCost);
  const lastPing = Math.min(
    maxPings,
    Math.max(affordableCount, waitingFor === 'tool' ? UNBUDGETED_TOOL_PING_COUNT : 0),
  );
  let best = { pingCount: 0, expectedSavings: 0 };
  let [expectedSavings, stillPausedProbability] = [0, 1];
  let remainingPauseCount = pauses.count - (pauses.resumedByPing[0] ?? 0);
  for (let ping = 1; ping <= lastPing; ping++) {
    const resumedCount = pauses.resumedByPing[ping] ?? 0;
    // The longer a pause has lasted, the less likely it is to end soon.
    const priorCount = (PRIOR_PAUSE_COUNT * PRIOR_RESUME_PROBABILITY[waitingFor]) / ping;
    // A pause that started before the counted period can end within it.
    const resumeProbability =
      (resumedCount + priorCount) / (Math.max(remainingPauseCount, resumedCount) + PRIOR_PAUSE_COUNT);
    remainingPauseCount -= resumedCount;
    if (ping <= sentCount) continue;
    expectedSavings += stillPausedProbability * (resumeProbability * missCost - pingCost);
    stillPausedProbability *= 1 - resumeProbability;
    if (expectedSavings > best.expectedSavings) best = { pingCount: ping - sentCount, expectedSavings };
  }
  return best.pingCount;
}
