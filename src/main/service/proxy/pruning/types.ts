import type { CompressionPolicy } from '../../../../core/pipeline/types.ts';
import type { ExpandedRequest } from '../../../../core/wire/chains.ts';
import type { Conversation, WireFormat } from '../../../../core/wire/types.ts';
import type { Exchange, TenantContext } from '../../context.ts';
import type { BoundaryStore } from './boundary-store.ts';
import type { ClearedOriginals } from './cleared-originals.ts';
import type { ProviderEditMonitor } from './edit-monitor.ts';
import type { CacheExpiryTracker } from './expiry-tracker.ts';

/** The state that all pruned requests of one tenant share. */
export interface PruningContext {
  tenantContext: TenantContext;
  boundaries: BoundaryStore;
  originals: ClearedOriginals;
  expiry: CacheExpiryTracker;
  monitor: ProviderEditMonitor;
  onError(error: unknown): void;
}

export interface PruningInput extends ExpandedRequest {
  wire: WireFormat;
  exchange: Readonly<Exchange>;
  conversation: Conversation;
  policy: CompressionPolicy;
  isTokenCount: boolean;
}

/** A request to which Headroom has added the provider's edit. */
export interface EditedRequest {
  /** Headers that the edit needs. */
  headers: Record<string, string>;
  /** The request without the edit, which is sent if the provider rejects the first. */
  fallbackJson: Buffer;
  onFallback(): void;
}
