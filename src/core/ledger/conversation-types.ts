/** Response types of the routes for conversations. The conventions of `report-types.ts` apply. */

import type { TokenUsage } from '../wire/types.ts';
import type { ReportPeriod } from './periods.ts';
import type { CacheExpiry, CacheMiss, ResultSummary, SavingsTotals } from './report-types.ts';
import type { RequestRole } from './session/index.ts';
import type { PromptSection } from './session/prompt-sections.ts';

export interface UsageTotals extends SavingsTotals {
  /** The tokens that the provider billed for the agent's requests. */
  usage: TokenUsage;
  /** Sorted by name. */
  models: string[];
}

export const USAGE_GROUPS = ['day', 'month', 'project', 'model', 'agent'] as const;
export type UsageGroup = (typeof USAGE_GROUPS)[number];

/** GET /control/usage?by=&period=. Dates are named as "2027-01-09" or "2027-01", oldest first, and others sorted by cost. */
export interface UsageReport {
  /** The first day of the period. */
  since: string;
  rows: (UsageTotals & { name: string })[];
  totals: UsageTotals;
}

export const CONVERSATION_SORTS = [
  'recent',
  'started',
  'title',
  'requests',
  'context',
  'misses',
  'cost',
  'saved',
] as const;
export type ConversationSort = (typeof CONVERSATION_SORTS)[number];

/** `cached` requires an unexpired cache, and the others a request with that outcome. */
export const CONVERSATION_STATES = ['cached', 'missed', 'retrievals', 'failed', 'rejected', 'unmetered'] as const;
export type ConversationState = (typeof CONVERSATION_STATES)[number];

/** `period`, `model` and `kind` also restrict the amounts, so that they add up to those of the savings report. */
export interface ConversationQuery {
  period?: ReportPeriod;
  /** Words of the title, the project or the agent's session id. */
  query?: string;
  agent?: string;
  /** `NO_PROJECT` selects the conversations without one. */
  project?: string;
  model?: string;
  kind?: string;
  /** A skip reason. */
  skipped?: string;
  miss?: string;
  only?: ConversationState;
  sort?: ConversationSort;
  /** By default `title` ascends and the others descend. */
  order?: 'asc' | 'desc';
  limit?: number;
  offset?: number;
}

/** One session of an agent, including its subagents, background requests and compactions. */
export interface ConversationSummary extends UsageTotals {
  id: string;
  /** The agent's own id, or `''` if it sends none. */
  sessionId: string;
  /** The start of the user's first message, `'(deleted)'`, or `''` if unknown. */
  title: string;
  agent: string;
  project: string;
  startedAt: number;
  lastAt: number;
  /** The size of the latest prompt, without those of subagents and background requests. */
  contextTokens: number | null;
  cache: CacheExpiry | null;
  misses: { count: number; tokens: number; usd: number | null };
  failedCount: number;
}

/** GET /control/conversations */
export interface ConversationListReport {
  conversations: ConversationSummary[];
  /** `count` and `totals` cover all matches, not only this page. */
  count: number;
  totals: UsageTotals & Pick<ConversationSummary, 'misses'>;
}

/** GET /control/conversations/:id */
export interface ConversationReport extends ConversationSummary {
  /** The role of the requests in `series` and `context`. */
  role: RequestRole;
  /** The billed requests among the latest 500, oldest first. `savedTokens` is what compression kept out of the prompt. */
  series: { id: number; at: number; usage: TokenUsage; savedTokens: number; missedTokens: number }[];
  /** The parts of the latest prompt, largest first. The tokens are estimates that sum to `contextTokens`. */
  context: { type: PromptSection['type'] | 'unseen'; tool?: string; tokens: number }[];
  /** The largest results of the latest 500 requests, as sent. */
  largestResults: ResultSummary[];
  /** The 100 most recent. */
  recentMisses: CacheMiss[];
}
