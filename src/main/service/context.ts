import type { EventEmitter } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import type { AppliedExtras } from '../../core/extras/types.ts';
import type { LiveEvent } from '../../core/ledger/report-types.ts';
import type { CompressionPipeline } from '../../core/pipeline/index.ts';
import type { CompressFunction, CompressionOutcome } from '../../core/pipeline/types.ts';
import type { Store } from '../../core/store/types.ts';
import type { AuxiliaryUsage, Conversation, TokenUsage, WaitReason, WireFormat } from '../../core/wire/types.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import type { SettingsFile } from '../settings/index.ts';
import type { HealthIssueTracker } from './health-issues.ts';
import type { LedgerClient } from './ledger-client.ts';

/** One request and its completed response. On a WebSocket, one turn. */
export interface Exchange {
  /** The arrival time of the request, in epoch milliseconds. */
  at: number;
  path: string;
  /** The name of the upstream. */
  upstream: string;
  /** From a `/p/NAME` prefix, or `x-headroom-project`. */
  project?: string;
  /** These contain the user's API key: read only the required headers, and store no others. */
  requestHeaders: IncomingHttpHeaders;
  responseHeaders: IncomingHttpHeaders;
  /** For a stream that failed after it had started, the status of the same failure before a response. */
  status: number;
  /** Absent for a pass-through route. */
  wire?: WireFormat;
  /** As the client sent it, preceded by the provider-stored part of its chain. Absent if the body could not be parsed. */
  conversation?: Conversation;
  outcomes: CompressionOutcome[];
  usage?: TokenUsage;
  auxiliaryUsage?: AuxiliaryUsage[];
  serviceTier?: string;
  /** Set for a wire format that supports keep-warm. */
  waitingFor?: WaitReason;
  /** The number of reasoning items that the provider dropped because their prefix had changed. */
  droppedReasoningCount?: number;
  /** Absent if no opt-in feature applied to the request. */
  extras?: AppliedExtras;
  /**
   * Quota data from the response body, in the provider's format: Codex's `{type: 'codex.rate_limits', …}`,
   * Gemini's `{buckets}`, Copilot's `{copilot_quota_snapshots}`.
   */
  quotaReports: unknown[];
  /** The time from the request's last byte until it was ready to forward. */
  addedMs: number;
}

export interface ServiceEvents {
  /** The request is complete and on its way to the provider. An `exchange` event for the same object follows. */
  forwarded: [Exchange];
  exchange: [Exchange];
  /** Data that the tray or the dashboard displays has changed. */
  changed: [LiveEvent];
  /** The store has evicted expired rows. */
  evicted: [];
  /** A shutdown was requested, and no client needs the service any longer. */
  shutdown: [];
  /** The tenant has reached its budget. */
  budgetExceeded: [];
}

/** The dependencies of the service's routes. A team gateway has one per tenant. */
export interface TenantContext {
  paths: DataPaths;
  settings: SettingsFile;
  store: Store;
  compress: CompressFunction;
  pipeline: CompressionPipeline;
  healthIssues: HealthIssueTracker;
  ledger: LedgerClient;
  events: EventEmitter<ServiceEvents>;
  /** The number of proxied requests whose responses have not ended. */
  inFlightCount: number;
  /** Set on a team gateway. Rejects if the tenant has reached its budget. */
  checkBudget?(): Promise<void>;
  /** Set by the demo, so that the dashboard labels its traffic. */
  isDemo?: boolean;
}
