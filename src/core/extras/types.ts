import type { ToolDeferral } from '../wire/types.ts';

// These types are stored as JSON: do not rename their properties.

/** A conversation's group in the experiment that measures output savings. */
export interface HoldoutAssignment {
  group: 'shaped' | 'holdout';
  /** The probability of assignment to `group`. */
  chance: number;
}

/** A conversation's extras, fixed at its first request. It contains the prompt text, so an upgrade cannot change it. */
export interface ExtrasConfig {
  level?: number;
  instruction?: string;
  /** Set if effort routing is enabled: the seed of the hashes that identify the conversation's steps. */
  effortFrom?: string;
  deferral?: ToolDeferral;
  trial?: HoldoutAssignment;
}

/** What the extras did to one request. Token counts are estimates. */
export interface AppliedExtras {
  level?: number;
  trial?: HoldoutAssignment;
  /** The request ran at a lower effort than the client requested. */
  lowered?: boolean;
  instructionTokens?: number;
  /** The tokens of the unloaded tool schemas, minus those of the search tool and the notice. */
  deferredTokens?: number;
  /** The number of tool searches in the response. */
  searches?: number;
  /** The prompt tokens that history pruning removed after compression, as the provider counts them, minus those it added. */
  prunedTokens?: number;
  /** The request is a keep-warm ping. */
  isPing?: boolean;
}
