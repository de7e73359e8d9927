import { HeadroomError } from '../errors.ts';
import { DAY_MS, HOUR_MS } from '../util/time.ts';
import type { Memory, MemoryCaller, MemoryScope } from './types.ts';

/** Agents do not signal the end of a session or turn, so these memories expire this long after their last update. */
const SCOPE_TTL_MS: Partial<Record<MemoryScope, number>> = { session: 7 * DAY_MS, turn: HOUR_MS };

type ScopeAndOwner = Pick<Memory, 'scope' | 'owner'>;

/** Returns the key of a memory's audience: the callers that can access it. */
export const getAudienceKey = ({ scope, owner }: ScopeAndOwner): string => `${scope}:${owner}`;

/** Returns the keys of the audiences that `caller` belongs to. */
export const getCallerAudienceKeys = (caller: MemoryCaller): string[] =>
  Object.entries({ user: '', ...caller }).map(([scope, owner]) =>
    getAudienceKey({ scope: scope as MemoryScope, owner }),
  );

export function resolveMemoryOwner(scope: MemoryScope, ownerName: string | undefined): string {
  if (scope === 'user') return '';
  if (ownerName) return ownerName;
  throw new HeadroomError('invalid_request', `A memory in the ${scope} scope needs an owner: the ${scope}'s name.`);
}

export function computeMemoryExpiry({ scope, updatedAt }: Pick<Memory, 'scope' | 'updatedAt'>): number | null {
  const ttlMs = SCOPE_TTL_MS[scope];
  return ttlMs ? updatedAt + ttlMs : null;
}
