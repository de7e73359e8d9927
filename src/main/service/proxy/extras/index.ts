import type { ExtrasConfig } from '../../../../core/extras/types.ts';
import { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import type { Exchange, TenantContext } from '../../context.ts';
import type { DispatcherPool } from '../dispatchers.ts';
import type { UpstreamRequest } from '../forward.ts';
import type { AnchoredBoundary } from '../pruning/boundary-store.ts';
import type { RequestPruner } from '../pruning/request-pruner.ts';
import type { PruningInput } from '../pruning/types.ts';
import type { ExtrasApplier } from './applier.ts';
import type { KeepWarmClient } from './keep-warm-client.ts';
import type { ExtrasRequest, ExtrasResult } from './types.ts';

/** The proxy's entry point to the opt-in features. Their modules are loaded only once one is enabled. */
export class ProxyExtras {
  readonly #tenantContext: TenantContext;
  readonly #dispatchers: DispatcherPool;
  readonly #configs: FeatureStateStore<ExtrasConfig>;
  readonly #boundaries: FeatureStateStore<AnchoredBoundary>;
  #applier?: Promise<ExtrasApplier>;
  #keepWarmClient?: Promise<KeepWarmClient>;
  #prunerFactory?: Promise<(input: PruningInput) => RequestPruner>;

  constructor(tenantContext: TenantContext, dispatchers: DispatcherPool) {
    this.#tenantContext = tenantContext;
    this.#dispatchers = dispatchers;
    this.#configs = new FeatureStateStore(tenantContext.store, 'plan');
    this.#boundaries = new FeatureStateStore(tenantContext.store, 'pruned');
  }

  /** Returns `undefined` if history pruning is off and has never been used. */
  async createPruner(input: PruningInput): Promise<RequestPruner | undefined> {
    const isEnabled = this.#tenantContext.settings.current.historyPruning !== 'off';
    if (!isEnabled && !this.#prunerFactory && !(await this.#boundaries.isInUse())) return undefined;
    this.#prunerFactory ??= import('../pruning/index.ts').then(({ createPrunerFactory }) =>
      createPrunerFactory(this.#tenantContext, this.#boundaries),
    );
    return (await this.#prunerFactory)(input);
  }

  /** Returns `undefined` if the conversation has no extras, or on failure. Its results stay compressed either way. */
  async apply(request: ExtrasRequest): Promise<ExtrasResult | undefined> {
    const { outputShaper, effortRouting, toolDeferral } = this.#tenantContext.settings.current;
    if (!outputShaper && !effortRouting && !toolDeferral && !(await this.#configs.isInUse())) return undefined;
    this.#applier ??= import('./applier.ts').then(
      ({ ExtrasApplier }) => new ExtrasApplier(this.#tenantContext, this.#configs),
    );
    return (await this.#applier)
      .apply(request)
      .catch((error) => void this.#tenantContext.healthIssues.report('extras-failed', error));
  }

  /** Call when `upstreamRequest` is sent. `waitForEnd` resolves after the ledger has recorded its response. */
  keepWarm(exchange: Exchange, upstreamRequest: UpstreamRequest, waitForEnd: () => Promise<void>): void {
    // Disabled on a gateway, where every replica that had seen a conversation would pay to keep it warm.
    if (!this.#tenantContext.settings.current.keepWarm || this.#tenantContext.paths.tenant) return;
    this.#keepWarmClient ??= import('./keep-warm-client.ts').then(
      ({ KeepWarmClient }) => new KeepWarmClient(this.#tenantContext, this.#dispatchers),
    );
    const ended = waitForEnd();
    void this.#keepWarmClient
      .then((client) => client.trackRequest(exchange, upstreamRequest, ended))
      .catch((error) => this.#tenantContext.healthIssues.report('keep-warm-failed', error));
  }

  async close(): Promise<void> {
    await (await this.#keepWarmClient)?.close();
  }
}
