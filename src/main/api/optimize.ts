import type { Analysis, AppliedLever } from '../../core/optimize/types.ts';

/** GET /control/optimize. A POST starts an analysis, and so does every change to a lever. */
export interface RecommendationsReport {
  /** The progress of the running analysis, from 0 to 1. */
  progress: number | null;
  /** The latest finished analysis, which is kept only in memory. */
  analysis: (Analysis & { at: number }) | null;
  /** Why the latest analysis failed. */
  failure: string | null;
  applied: AppliedLever[];
}

export interface LeverToggle {
  id: string;
  applied: boolean;
  /** The names of the tools, MCP servers and skills to leave as they are. */
  keep?: string[];
}
