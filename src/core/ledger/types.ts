import type { ConversationOutputTotals } from '../extras/holdout.ts';
import type { TotalsRange } from './periods.ts';
import type { QuotaSnapshot } from './quota.ts';
import type { ConversationSnapshot } from './record/conversation-snapshot.ts';
import type { LedgerUpdate, RequestRecord } from './record/ledger-update.ts';
import type { ResultSummary } from './report-types.ts';
import type { SessionRepository } from './session/types.ts';
import type { TotalsDimension, UsageTotal } from './usage-totals.ts';

export interface StoredRequest extends RequestRecord {
  id: number;
  /** The id of its session, or `''`. */
  session: string;
}

export interface StoredConversation extends Pick<RequestRecord, 'conversation' | 'agent' | 'project' | 'tariff'> {
  cache: ConversationSnapshot;
  requests: number;
  promptTokens: number;
  readTokens: number;
}

export interface RequestFilter {
  limit: number;
  /** Exclusive upper bound of the request id. */
  before?: number;
  only?: 'rejected' | 'missed';
  session?: string;
}

/** Storage for request records and usage totals. */
export interface Ledger {
  sessions: SessionRepository;
  /** Writes `updates` atomically. */
  recordUpdates(updates: readonly LedgerUpdate[]): Promise<void>;
  /** Whether an update with the `exchangeId` `id` has been written. */
  hasExchange(id: string): Promise<boolean>;
  /** Each snapshot replaces an older one of the same window. */
  recordQuota(snapshots: readonly QuotaSnapshot[]): Promise<void>;
  /** Returns totals summed over `range`, with a `start` of 0. */
  getTotals(dimension: TotalsDimension, range: TotalsRange): Promise<UsageTotal[]>;
  /** Returns the totals of the `total` dimension for each interval in `range`. */
  getTotalsSeries(range: TotalsRange): Promise<UsageTotal[]>;
  /** Newest first. */
  listRequests(filter: RequestFilter): Promise<StoredRequest[]>;
  /** Returns the new results of `request`, then the compressed results that it replayed. */
  listResults(request: StoredRequest): Promise<ResultSummary[]>;
  /** Returns the results that each of the requests `ids` was the first to carry. */
  listNewResults(ids: readonly number[]): Promise<Map<number, ResultSummary[]>>;
  getConversation(id: string): Promise<StoredConversation | undefined>;
  getConversations(ids: readonly string[]): Promise<StoredConversation[]>;
  /** Returns the most recently active conversations whose ID starts with `sharedId`. */
  listBranches(sharedId: string): Promise<StoredConversation[]>;
  /** Returns the results that delivered requests have carried, by the ID of their compression record. */
  getResultsByRecord(recordIds: readonly string[]): Promise<Map<string, ResultSummary>>;
  /** Most recently active first. */
  listConversations(since: number, limit: number): Promise<StoredConversation[]>;
  /** Returns the output totals of the most recent conversations in the output shaping trial. */
  listTrialSamples(limit: number): Promise<ConversationOutputTotals[]>;
  listQuotaSnapshots(): Promise<QuotaSnapshot[]>;
  /** Keyed by agent. */
  getLastRequestTimes(): Promise<Record<string, number>>;
  /** Deletes requests, conversations and hourly totals older than `before`. Daily totals are kept. */
  deleteBefore(before: number): Promise<void>;
  /** Erases the labels of the results whose original is `hash`, or without `hash` all labels and titles. Counts stay. */
  eraseLabels(hash?: string): Promise<void>;
  close(): Promise<void>;
}
