import type { TotalsRange } from '../periods.ts';
import type { UsageCategory } from '../usage-entry.ts';
import type { UsageTotal } from '../usage-totals.ts';
import type { RequestRole } from './index.ts';
import type { PromptSection } from './prompt-sections.ts';

export interface StoredSession {
  id: string;
  agentSessionId: string;
  title: string;
  agent: string;
  project: string;
  /** The role of the requests from which the title and the context come. */
  role: RequestRole;
  startedAt: number;
  lastAt: number;
  /** The id of the current prompt history, or `''` until a request is billed. */
  conversation: string;
  contextTokens: number;
  sections: PromptSection[];
}

/** Selects sessions, and the part of their totals that counts. All conditions must hold. */
export interface SessionFilter {
  /** Only these days count. */
  range: TotalsRange;
  ids?: string[];
  /** Each word must occur in the title, the project or the agent's session id, in any case. */
  query?: string;
  agent?: string;
  project?: string;
  /** Only this model's requests count. */
  model?: string;
  /** Only the savings and retrievals of this content kind count. */
  kind?: string;
  /** The session must have an entry of each category, with the `topic` if one is given. */
  events?: { account: UsageCategory; topic?: string }[];
  /** The session's cache must expire after this timestamp. */
  cachedAt?: number;
}

export interface SessionOrder {
  /** A property, or the sum of a session's totals after multiplying each amount by that of the matching weight. */
  by: 'lastAt' | 'startedAt' | 'contextTokens' | 'title' | { weights: UsageTotal[] };
  isAscending: boolean;
  limit: number;
  offset: number;
}

export interface SessionRepository {
  /** Returns one page of sessions, and the `count` of all that match. */
  list(filter: SessionFilter, order: SessionOrder): Promise<{ sessions: StoredSession[]; count: number }>;
  /** Sums over all matching sessions, by category and price key. */
  sumTotals(filter: SessionFilter): Promise<UsageTotal[]>;
  /** Sums each matching session's totals, whose `name` is its id. */
  listTotals(filter: SessionFilter): Promise<UsageTotal[]>;
  /** Erases the title of the session `id`, or without `id` all titles. */
  eraseTitles(id?: string): Promise<void>;
}
