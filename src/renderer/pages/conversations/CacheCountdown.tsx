import { formatCountdown, UNKNOWN_VALUE } from '../../../core/util/format.ts';
import { MINUTE_MS } from '../../../core/util/time.ts';
import type { CacheExpiry } from '../../../main/api/index.ts';
import { Meter } from '../../components/Meter.tsx';
import { useNow } from '../../components/use-now.ts';

/** Returns `undefined` if the provider documents no TTL. */
export const getRemainingMs = (cache: CacheExpiry | null, now: number): number | undefined =>
  cache?.expiresAt && cache.lifetimeMs ? Math.min(cache.expiresAt - now, cache.lifetimeMs) : undefined;

export function CacheCountdown({ cache }: { cache: CacheExpiry | null }) {
  const remainingMs = getRemainingMs(cache, useNow());
  if (remainingMs === undefined) return <span className="muted">{UNKNOWN_VALUE}</span>;
  if (remainingMs <= 0) return <span className="muted">expired</span>;
  return (
    <span className="metered">
      {formatCountdown(remainingMs)}
      <Meter ratio={remainingMs / Number(cache?.lifetimeMs)} tone={remainingMs < MINUTE_MS ? 'warn' : 'good'} />
    </span>
  );
}
