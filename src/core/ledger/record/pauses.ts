// Counts the user's pauses, whether or not they are pinged. Keep-warm estimates from them when a pause will end.
import { countPingsToBridge } from '../../extras/keep-warm-policy.ts';
import { MINUTE_MS } from '../../util/time.ts';
import type { UsageEntry } from '../usage-entry.ts';
import type { ConversationSnapshot } from './conversation-snapshot.ts';

/** A longer pause counts as one that never ended. It is the highest value of `keepWarmPings`. */
const MAX_COUNTED_PINGS = 100;

/** Returns the topic of the pause that follows `snapshot`, such as `tool 5` with a TTL of 5 minutes, if one does. */
export const getPauseTopic = ({ waitingFor, lifetimeMs }: ConversationSnapshot): string | undefined =>
  waitingFor && lifetimeMs ? `${waitingFor} ${lifetimeMs / MINUTE_MS}` : undefined;

/** Counts the pause that starts after `current`, and the one that it ends, whose topic adds the pings that it needed. */
export function computePauseEntries(current: ConversationSnapshot, previous?: ConversationSnapshot): UsageEntry[] {
  const topics = [getPauseTopic(current)];
  if (previous?.waitingFor && previous.lifetimeMs) {
    const { at, warmed, lifetimeMs } = previous;
    const startTime = warmed ? warmed.lapsedAt - lifetimeMs : at;
    const pingCount = countPingsToBridge(current.at - startTime, lifetimeMs);
    if (pingCount <= MAX_COUNTED_PINGS) topics.push(`${getPauseTopic(previous)} ${pingCount}`);
  }
  return topics.flatMap((topic) => (topic ? { account: 'pauses', topic, count: 1 } : []));
}
