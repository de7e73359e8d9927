import type { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import type { TenantContext } from '../../context.ts';
import { type AnchoredBoundary, BoundaryStore } from './boundary-store.ts';
import { ClearedOriginals } from './cleared-originals.ts';
import { ProviderEditMonitor } from './edit-monitor.ts';
import { CacheExpiryTracker } from './expiry-tracker.ts';
import { RequestPruner } from './request-pruner.ts';
import type { PruningInput } from './types.ts';

/** Returns a function that creates the pruner of each of one tenant's requests. */
export function createPrunerFactory(
  tenantContext: TenantContext,
  states: FeatureStateStore<AnchoredBoundary>,
): (input: PruningInput) => RequestPruner {
  const onError = (error: unknown): void => tenantContext.healthIssues.report('pruning-failed', error);
  const boundaries = new BoundaryStore(states, onError);
  const context = {
    tenantContext,
    boundaries,
    originals: new ClearedOriginals(tenantContext.store),
    expiry: new CacheExpiryTracker(tenantContext.ledger),
    monitor: new ProviderEditMonitor(boundaries, tenantContext.healthIssues),
    onError,
  };
  return (input) => new RequestPruner(input, context);
}
