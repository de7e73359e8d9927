// The types of the service's HTTP API. The dashboard imports types from this file only.

export type { AuditReport, AuditState, EditWithOmittedLines } from '../../core/audit/types.ts';
export type { CharRange } from '../../core/compress/types.ts';
export type {
  ConversationListReport,
  ConversationQuery,
  ConversationReport,
  ConversationSort,
  ConversationState,
  ConversationSummary,
  UsageReport,
} from '../../core/ledger/conversation-types.ts';
export type {
  CacheExpiry,
  CacheMiss,
  CacheReport,
  CacheTokens,
  CostItem,
  ExtrasReport,
  NamedSavingsTotals,
  OutputSavings,
  Period,
  QuotaWindow,
  RequestReport,
  ResultSummary,
  SavingsAmounts,
  SavingsReport,
  SavingsTotals,
  StatusReport,
} from '../../core/ledger/report-types.ts';
export type { Memory, MemoryMatch, MemoryProject } from '../../core/memory/types.ts';
export type {
  Analysis,
  AppliedLever,
  HiddenItem,
  RealizedSaving,
  Recommendation,
  Saving,
} from '../../core/optimize/types.ts';
export type { Retrieval } from '../../core/retrieve/index.ts';
export type { ParsedRecords } from '../../core/retrieve/records/table.ts';
export type { CatalogEntry } from '../../core/store/catalog/types.ts';
export type { Original, RangeAnnotation } from '../../core/store/types.ts';
export type { EncodedImage } from '../../core/tool-call/types.ts';
export type { Settings } from '../settings/schema.ts';
export type { TelemetryCategory } from '../settings/telemetry-categories.ts';
export type {
  AgentDiagnosis,
  AgentStatus,
  AgentsReport,
  ConfigFileChange,
  DiagnosedAgent,
  WrapMode,
  WrapModeChoice,
} from './agents.ts';
export type { RecommendationsReport } from './optimize.ts';
export type { ApiInput, ApiInputArguments, ApiOutput, ApiRoute } from './routes.ts';
export type { SignInReport } from './service.ts';
export type { TelemetryChange, TelemetryLogEntry, TelemetryReport } from './telemetry.ts';
