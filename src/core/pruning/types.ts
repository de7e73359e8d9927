// These types are stored as JSON: do not rename their properties. They contain no text of the conversation.

/**
 * One pruning of a conversation. It is stored under the record id of the last result that the model had answered, so it
 * applies to every request that contains that result, also in a fork.
 */
export interface PruningBoundary {
  /** The record ids of the results that it clears, other than those of earlier boundaries. */
  clearedIds: string[];
  /** Set if the proxy replaces the results: their text, with `{hash}` for the hash of the original. */
  placeholder?: string;
  /** Set if the provider clears the results. It supersedes the edit of earlier boundaries. */
  edit?: ProviderEdit;
  notes: PruningNote[];
}

/** The parameters of the provider's clearing, and what is known of its effect. */
export interface ProviderEdit {
  /** The last call that may be cleared. */
  lastCallId: string;
  excludedTools: string[];
  /** The rules that explain every report so far. */
  rules: readonly CountingRule[];
  /** The number of tool uses that the provider first reported, and that it must report from then on. */
  clearedCount?: number;
  /** The assumed rule has been wrong once in this conversation. */
  isCorrected?: boolean;
  /** Set once the edit is no longer sent: the provider rejected it, cleared other uses, or kept missing its cache. */
  stopReason?: 'rejected' | 'count' | 'cache';
}

export interface CountingRule {
  /** A shorter result is skipped, like that of an excluded tool. */
  minChars: number;
  /** Whether skipped uses count toward `keep`. */
  countsSkipped: boolean;
}

/** The provider's placeholder has no hash. This marker, added to text that was new, leads to an index of the hashes. */
export interface PruningNote {
  text: string;
  indexHash: string;
  /** The record id of the result that the note is appended to, or else the user message. */
  location: { resultId: string } | { messageIndex: number; messageHash: string };
}
