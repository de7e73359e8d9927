import type { JsonObject } from '../util/json.ts';
import type { MessageEntry, TokenUsage, ToolCallEntry, ToolDeclaration, ToolResultEntry } from '../wire/types.ts';

export interface TranscriptResultEntry extends ToolResultEntry {
  /** The agent flagged the result as an error. Many failures are visible only in the text. */
  failed?: boolean;
}

export type TranscriptEntry = MessageEntry | ToolCallEntry | TranscriptResultEntry;

/** The metadata that a transcript records for one model request. */
export interface TranscriptRequest {
  /** The response id. A resumed or forked session repeats it in another file. */
  id: string;
  at: number;
  model: string;
  usage?: TokenUsage;
  /** The transcript itself shows that the request was copied from another transcript. */
  isCopy?: boolean;
}

/** What a transcript records about the agent that sent a request. */
export interface ClientTraits {
  version?: string;
  isSubagent?: boolean;
  /** Whether it sent an API key to Anthropic's API, and not a subscription's token or a cloud's credentials. */
  usesApiKey?: boolean;
}

/** One request: the entries appended to the history before it, and the model's response. */
export interface TranscriptTurn {
  /** Number of earlier entries that the request keeps. Fewer than all after a compaction or a rewind. */
  retainedEntryCount: number;
  inputEntries: TranscriptEntry[];
  /** Absent for entries after the session's last response. */
  request?: TranscriptRequest;
  responseEntries: TranscriptEntry[];
  /** Empty if the transcript does not record declarations. */
  tools: ToolDeclaration[];
  directory: string;
  client: ClientTraits;
  /** The request was already read from another transcript. */
  isDuplicate?: boolean;
}

/** Counts of ignored input. Part of the public JSON reports. */
export interface SkippedInputCounts {
  /** Lines that are not JSON, such as a truncated last line. */
  brokenRows: number;
  /** Rows of an unknown type, or of a type that is irrelevant to the conversation. */
  otherRows: number;
  /** Usage that an earlier row or file already reported. */
  duplicateUsage: number;
  unreadableFiles: number;
}

/** Receives a reader's progress and skip counts. */
export interface ScanProgress {
  skipped: SkippedInputCounts;
  advance(bytes: number): void;
}

/** One conversation. Its turns are read from disk lazily. */
export interface TranscriptSession {
  agent: string;
  turns: AsyncIterable<TranscriptTurn>;
}

export type EnvironmentVariables = Record<string, string | undefined>;

export interface TranscriptReader {
  agent: string;
  /** Returns the directories in which the agent stores transcripts. */
  getDirectories(home: string, environment: EnvironmentVariables): string[];
  /** The agent sets the timestamps of rows copied into a fork to the time of the copy. */
  rewritesTimestamps?: boolean;
  /** Whether a file with this `name` and these `firstRows` belongs to the agent. */
  matchesFile(name: string, firstRows: readonly JsonObject[]): boolean;
  read(path: string, progress: ScanProgress): AsyncIterable<TranscriptSession['turns']> | TranscriptSession['turns'][];
}
