import type { Level } from '../compress/types.ts';

/** The user's settings that forecasts depend on. */
export interface OptimizerSettings {
  level: Level | 'observe';
  neverTouch: string[];
  historyPruning: 'off' | 'preserve-reasoning' | 'always';
  keepWarm: boolean;
  keepWarmPings: number;
  keepWarmDailyUsd: number;
  outputShaper: boolean;
  verbosityLevel: number;
}

/** Something that an agent describes to the model in every request: a built-in tool, an MCP server or a skill. */
export interface PromptItem {
  kind: 'tool' | 'server' | 'skill';
  name: string;
  /** The o200k tokens that hiding it removes from each request. `null` if nothing records its size. */
  tokens: number | null;
}

/** An item that an agent's version or configuration implies. */
export interface ConfiguredItem extends PromptItem {
  /** Earlier conversations, and those of an earlier version of the agent, did not have it. */
  addedAt?: number;
  minVersion?: string;
}

/** A deferred item is listed by name and loads on demand. A disabled one is unavailable. */
export type HidingMethod = 'defer' | 'disable';

/** Stored in journals, so its property names are fixed. */
export interface HiddenItem extends PromptItem {
  method: HidingMethod;
}

export type LeverChange =
  | { type: 'setting'; key: 'keepWarm' | 'historyPruning' | 'level' | 'outputShaper'; value: string | boolean }
  | { type: 'long-cache-ttl'; agent: string }
  | { type: 'hide-items'; agent: string; items: HiddenItem[] };

/** One change that can lower the bill. */
export interface Lever {
  id: string;
  title: string;
  summary: string;
  drawback: string;
  change: LeverChange;
}

export interface Saving {
  /** `null` if no model that it concerns has a price. */
  usd: number | null;
  /** Of the whole bill without Headroom. */
  share: number;
}

export interface Recommendation extends Lever {
  /** Per month, if only this lever is applied. */
  forecast: Saving;
  /** The forecast rests on an assumption, because transcripts cannot show the lever's effect. */
  isEstimate: boolean;
}

/** Stored as JSON, so its property names are fixed. */
export interface AppliedLever extends Recommendation {
  appliedAt: number;
  /** The value that a setting had before. */
  previousValue?: string | boolean;
}

/** A lever that is not offered. */
export interface DeclinedLever extends Pick<Lever, 'id' | 'title'> {
  reason: string;
  forecast?: Saving;
}

/** The total since a lever was applied, or over the past 30 days. */
export interface RealizedSaving extends Saving {
  since: number;
  requests: number;
}

export interface Analysis {
  /** Why nothing can be forecast. */
  notEnoughData: string | null;
  conversations: number;
  requests: number;
  /** The length of the history, as it counts for the monthly amounts. */
  days: number;
  /** The bill per month without Headroom, at API prices. */
  monthlyUsd: number | null;
  /** Best first. */
  recommendations: Recommendation[];
  /** All recommendations together, except estimates. They overlap, so this is less than their sum. */
  combined: Saving | null;
  declined: DeclinedLever[];
  /** By lever id. A lever without any request since it was applied is absent. */
  realized: Record<string, RealizedSaving>;
  notes: string[];
}

/** What an agent's latest transcripts show about it. */
export interface AgentFeatures {
  hasToolSearch: boolean;
  version?: string;
}

/** What one agent's installation allows. */
export interface AgentSetup {
  /** Why its configuration cannot be read. */
  problem?: string;
  /** It reaches its provider directly, so the levers that work in the proxy do not apply to it. */
  bypassesProxy: boolean;
  canSetLongCacheTtl: boolean;
  /** They count for conversations whose transcripts record no declarations. */
  configuredItems: ConfiguredItem[];
  /** Returns `undefined` if `item` is essential, or if the agent's settings cannot hide it. */
  selectHidingMethod(item: PromptItem, features: AgentFeatures): HidingMethod | undefined;
}
