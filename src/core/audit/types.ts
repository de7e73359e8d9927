import type { SkippedInputCounts } from '../transcripts/types.ts';

/** `usd` excludes unpriced models, and is `null` if all models are unpriced. */
export interface TokenCost {
  tokens: number;
  usd: number | null;
}

export interface BillComparison {
  requests: number;
  without: TokenCost;
  with: TokenCost;
  /** Savings divided by the bill without Headroom: in USD, or in tokens if no model has a price. */
  share: number | null;
}

export interface NamedCost extends TokenCost {
  name: string;
}

export interface EditWithOmittedLines {
  at: number;
  edit: string;
  /** Label of the call from whose result the lines were omitted. */
  hiddenBy: string;
  lines: number;
}

export interface AuditReport {
  level: string;
  files: number;
  bytes: number;
  sessions: number;
  /** Timestamps of the first and last requests. */
  from: number | null;
  to: number | null;
  bill: BillComparison;
  /** Number of requests that were proxied by Headroom. For these, the bill without it is the estimate. */
  alreadyThrough: number;
  unpricedModels: string[];
  byAgent: (BillComparison & { name: string })[];
  /** The recorded bill by spending label, most expensive first. */
  spending: NamedCost[];
  /** Savings by content kind, before the cost of Headroom's tool declarations. */
  savedByKind: NamedCost[];
  /** Prompts rewritten to the cache after it expired, and their extra cost over a cache read. */
  expiry: TokenCost & { misses: number };
  /** Tools that were declared and never called. `null` if no transcript records declarations. */
  unusedTools: (TokenCost & { tools: (NamedCost & { agent: string })[] }) | null;
  /** `checked` counts the edits that quote existing lines, and `lacking` those that quote an omitted line. */
  edits: { checked: number; lacking: number; examples: EditWithOmittedLines[] };
  skipped: SkippedInputCounts;
}

/** GET /control/audit. A POST starts an audit, unless one is running. */
export type AuditState =
  | { state: 'idle' }
  | { state: 'running'; share: number }
  | { state: 'done'; at: number; report: AuditReport }
  | { state: 'failed'; message: string };
