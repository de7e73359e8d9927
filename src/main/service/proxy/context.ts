import type { FeatureStateStore } from '../../../core/store/feature-state.ts';
import type { RequestBodyCache } from '../../../core/wire/body/cache.ts';
import type { ResponseChainCache } from '../../../core/wire/chains.ts';
import type { TenantContext } from '../context.ts';
import type { DispatcherPool } from './dispatchers.ts';
import type { ProxyExtras } from './extras/index.ts';
import type { InjectedTurn } from './extras/retrieve-injection.ts';

/** The state shared by all proxied requests of one tenant. */
export interface ProxyContext {
  tenantContext: TenantContext;
  dispatchers: DispatcherPool;
  bodyCache: RequestBodyCache;
  chainCache: ResponseChainCache;
  injectedTurns: FeatureStateStore<InjectedTurn>;
  extras: ProxyExtras;
}
