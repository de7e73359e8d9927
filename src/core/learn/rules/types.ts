import type { SessionActivity, ToolCallStep } from '../steps.ts';

export type LessonTopic = 'command' | 'path' | 'timeout' | 'error' | 'loop';

/** The evidence, over all sessions of a project, that justifies adding advice to every later request. */
export interface EvidenceThreshold {
  /** Minimum number of responses with the mistake. Parallel calls fail together, and count once. */
  minOccurrences: number;
  /** Set above 1 if a single session may have hit a transient failure. */
  minSessions?: number;
  /** For a mistake that all agents make occasionally: selects the calls of which `MIN_FAILURE_RATIO` must fail. */
  isInPopulation?(step: ToolCallStep): boolean;
}

/** One occurrence of a mistake. Matches with the same `advice` are aggregated. */
export interface RuleMatch {
  topic: LessonTopic;
  /** `undefined` if the advice would have to quote an unsafe value. */
  advice: string | undefined;
  /** The calls that the advice would have avoided. */
  wastedSteps: ToolCallStep[];
  threshold: EvidenceThreshold;
  /** Whether a later `step` of any session shows that the advice no longer applies. */
  isRefutedBy?(step: ToolCallStep, directory: string): boolean;
}

export type LessonRule = (activity: SessionActivity) => RuleMatch[];
