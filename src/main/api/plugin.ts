/** One conversation of a Claude Code session, as the plugin reads it. */
export interface PluginConversation {
  /** In the Messages API's format, with the results as Claude Code has stored them. */
  messages: unknown[];
  sessionId: string;
  /** Absent for the main conversation. */
  agentId?: string;
  project: string;
  model: string;
  /** Whether this conversation's model can call the retrieve tool. */
  canRetrieve: boolean;
  usesLongCacheTtl: boolean;
}

/** Replaces the text of a result in the last message. `partIndex` is absent if its `content` is a string. */
export interface PluginResultEdit {
  blockIndex: number;
  partIndex?: number;
  text: string;
}

/** What Claude Code reports once a model request has ended. */
export interface PluginResponse {
  requestId: string;
  usage: { model: string; ephemeral_1h_input_tokens?: number };
  rateLimits: { kind: string; percentUsed: number; resetsAt?: string }[];
}
