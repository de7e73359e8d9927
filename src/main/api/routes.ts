import type { AuditState } from '../../core/audit/types.ts';
import type {
  ConversationListReport,
  ConversationQuery,
  ConversationReport,
  ConversationSummary,
  UsageGroup,
  UsageReport,
} from '../../core/ledger/conversation-types.ts';
import type { DateRange } from '../../core/ledger/periods.ts';
import type {
  CacheReport,
  Period,
  QuotaReport,
  RequestListReport,
  RequestReport,
  SavingsReport,
  StatusReport,
} from '../../core/ledger/report-types.ts';
import type { MemoryDetail, MemoryPage, MemorySaveResult } from '../../core/memory/types.ts';
import type { Retrieval, RetrievalPage } from '../../core/retrieve/index.ts';
import type { ParsedRecords } from '../../core/retrieve/records/table.ts';
import type { CatalogFilters, CatalogPage } from '../../core/store/catalog/types.ts';
import type { Original } from '../../core/store/types.ts';
import type { AgentStatus, AgentsReport, AgentTogglePreview, ConfigFileChange, WrapOptions } from './agents.ts';
import type { LeverToggle, RecommendationsReport } from './optimize.ts';
import type { PluginConversation, PluginResponse, PluginResultEdit } from './plugin.ts';
import type {
  AboutReport,
  MemoryReport,
  ServiceHealth,
  SettingsReport,
  ShutdownStatus,
  SignInReport,
} from './service.ts';
import type { TelemetryChange, TelemetryLogEntry, TelemetryReport } from './telemetry.ts';

type AgentToggle = { id: string; wrapped: boolean } & WrapOptions;
type MemoryKey = { project: string; id: number };
type MemoryFields = { content: string; topic: string };
/** `since` or `until` overrides `period`. */
type PeriodInput = { period?: Period } & DateRange;
type DeletionCount = { deleted: number };

/**
 * Each route of the service as a function from its input to its JSON response. The input holds the path parameters,
 * and the query of a GET or the body of any other method. `unknown` is a download, a stream or an unused response.
 */
interface ApiRoutes {
  'GET /health'(): ServiceHealth;
  'POST /v1/retrieve'(input: Retrieval & { hash: string }): RetrievalPage;

  'GET /dashboard/sign-in'(): SignInReport;
  /** Exchanges the data directory's token for a browser's signing key. */
  'POST /dashboard/sign-in'(): { key: string };

  'GET /control/about'(): AboutReport;
  'GET /control/events'(): unknown;
  'GET /control/settings'(): SettingsReport;
  'PATCH /control/settings'(input: { key: string; value?: unknown; text?: string }): SettingsReport;
  'POST /control/retirement'(input: { after: 'requests' | 'agents' }): ShutdownStatus;
  'DELETE /control/retirement'(): ShutdownStatus;

  'GET /control/status'(): StatusReport;
  'GET /control/savings'(input: PeriodInput): SavingsReport;
  'GET /control/savings/export'(input: PeriodInput & { format: 'csv' | 'json' }): unknown;
  'GET /control/cache'(input: PeriodInput): CacheReport;
  'GET /control/quota'(): QuotaReport;
  'GET /control/requests'(input: {
    limit?: number;
    before?: number;
    session?: string;
    rejected?: boolean;
  }): RequestListReport;
  'GET /control/requests/:id'(input: { id: string }): RequestReport;
  'GET /control/usage'(input: PeriodInput & { by: UsageGroup }): UsageReport;
  'GET /control/conversations'(input: PeriodInput & Omit<ConversationQuery, 'period'>): ConversationListReport;
  'GET /control/conversations/:id'(input: { id: string }): ConversationReport;
  'DELETE /control/conversations/:id/title'(input: { id: string }): unknown;
  /** Looks a conversation up by the agent's own session id. */
  'GET /control/sessions/:id'(input: { id: string }): ConversationSummary;

  'GET /control/agents'(): AgentsReport;
  /** Suspends every persistent wrap before a quit. `restore` resumes them at the next start. */
  'POST /control/agents/lift'(): AgentsReport;
  'POST /control/agents/restore'(): AgentsReport;
  'GET /control/agents/:id/preview'(input: AgentToggle): AgentTogglePreview;
  'PUT /control/agents/:id'(input: AgentToggle): AgentStatus;

  'POST /control/plugin/results'(input: PluginConversation): { edits: PluginResultEdit[] };
  'POST /control/plugin/requests'(input: PluginConversation): { requestId: string; notes: string[] };
  'POST /control/plugin/responses'(input: PluginResponse): unknown;

  'GET /control/originals'(input: CatalogFilters): CatalogPage;
  'DELETE /control/originals'(): DeletionCount;
  'GET /control/originals/:hash'(input: { hash: string; compression?: string }): Original;
  'DELETE /control/originals/:hash'(input: { hash: string }): DeletionCount;
  'GET /control/originals/:hash/records'(input: { hash: string }): ParsedRecords;
  'GET /control/originals/:hash/download'(input: { hash: string }): unknown;

  'GET /control/memory'(): MemoryReport;
  'POST /control/memory'(input: { directory: string } & MemoryFields): MemorySaveResult & { project: string };
  'GET /control/memory/:project'(input: { project: string; query?: string; before?: number }): MemoryPage;
  'POST /control/memory/:project'(input: { project: string } & MemoryFields): MemorySaveResult;
  'GET /control/memory/:project/export'(input: { project: string }): unknown;
  'GET /control/memory/:project/:id'(input: MemoryKey): MemoryDetail;
  'PATCH /control/memory/:project/:id'(input: MemoryKey & MemoryFields): unknown;
  'DELETE /control/memory/:project/:id'(input: MemoryKey): DeletionCount;

  'GET /control/audit'(): AuditState;
  'POST /control/audit'(input: { period?: Period }): AuditState;

  'GET /control/optimize'(): RecommendationsReport;
  'POST /control/optimize'(): RecommendationsReport;
  'POST /control/optimize/:id/preview'(input: LeverToggle): { changes: ConfigFileChange[] };
  'PUT /control/optimize/:id'(input: LeverToggle): RecommendationsReport;

  'GET /control/telemetry'(): TelemetryReport;
  'PATCH /control/telemetry'(input: TelemetryChange): TelemetryReport;
  /** Sends the pending counts now. `sent` is absent if there were none. */
  'POST /control/telemetry/send'(): TelemetryReport & { sent?: TelemetryLogEntry };
  'DELETE /control/telemetry/log'(): TelemetryReport;
}

export type ApiRoute = keyof ApiRoutes;
/** `[input]`, or `[]` for a route without input. */
export type ApiInputArguments<Route extends ApiRoute> = Parameters<ApiRoutes[Route]>;
export type ApiInput<Route extends ApiRoute> = ApiInputArguments<Route>[0];
export type ApiOutput<Route extends ApiRoute> = ReturnType<ApiRoutes[Route]>;
