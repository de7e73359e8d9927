import type { LineNumbering } from '../text/numbered-lines.ts';

export interface ToolCall {
  name: string;
  /** Arguments as an object, as JSON text, or the free text of a custom tool. */
  input: unknown /** For a read of saved output, the call that produced that output. */;
  producer?: ToolCall;
}

export type ToolAction =
  | 'read'
  | 'edit'
  | 'search'
  | 'list'
  | 'diff'
  /** Version control history, or a list of branches, tags or stashes. */
  | 'history'
  | 'build'
  | 'log'
  | 'fetch'
  /** An unrecognized shell command. */
  | 'run'
  /** Instructions for the agent: a skill, a plan, a subagent's report. */
  | 'instruct'
  | 'retrieve'
  /** An unrecognized tool, or a result without a call. */
  | 'unknown';

export type FileClass = 'source' | 'document' | 'data' | 'log' | 'generated';

/** What can be inferred about a result from its tool call alone. */
export interface ToolCallInfo {
  tool: string;
  /** The action of each step. A compound shell command has several. */
  actions: ToolAction[];
  command?: string;
  /** The program and subcommand of each step, without wrappers such as `npx`: "vitest run", "git diff". */
  programs: string[];
  /** The files that the `read` steps print. */
  files: string[];
  /** The source of text that has no file name: the local disk, or the web or a search. */
  provenance?: 'disk' | 'lookup';
  /** The line number format that the output may have. */
  numbering?: LineNumbering;
  /** The search pattern. */
  pattern?: string;
  /** The call limits its own output: `| tail -20`, a line range, a `limit` argument. */
  hasExplicitLimit: boolean;
}

/** An image as it is encoded in a request. */
export interface EncodedImage {
  mediaType: string;
  /** Base64. */
  data: string;
}
