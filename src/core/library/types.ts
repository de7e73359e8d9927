import type { ContentKind, Level } from '../compress/types.ts';
import type { OriginalStore } from '../store/original-store.ts';
import type { SkipReason } from '../store/types.ts';

export interface StoreOption {
  /** The store for originals. Defaults to one process-wide memory store. */
  store?: OriginalStore;
}

export interface MessageOptions {
  level?: Level;
  /** Set to `true` if the request declares the retrieve tool. Otherwise no text is omitted. */
  retrievable?: boolean;
  /** Names of tools whose results are not compressed. `*` is a wildcard. */
  neverTouch?: readonly string[];
  /** Set to `false` if the provider may clear earlier results, to disable back-references to them. */
  referBack?: boolean;
  /** Evicts the oldest calls and their results until the messages fit. Requires `retrievable`. */
  tokenBudget?: number;
  /** Number of latest user turns whose calls are never evicted. Defaults to 2. */
  keepTurns?: number;
}

export interface CompressOptions<Message = unknown> extends MessageOptions, StoreOption {
  hooks?: CompressionHooks<Message>;
  /** Passed to the hooks. Compression is the same for every model. */
  model?: string;
}

export interface CompressionStats {
  /** Tokens of the messages' text, counted with o200k_base. */
  tokensBefore: number;
  tokensAfter: number;
  tokensSaved: number;
  /** `tokensAfter / tokensBefore`. */
  compressionRatio: number;
  /** The content kind of each compressed result, and "window" for each batch of evicted calls. */
  transformsApplied: string[];
  compressed: boolean;
}

export interface ResultReport {
  /** Label of the tool call. */
  label: string;
  kind?: ContentKind;
  /** The reason if the result is unchanged. */
  skipped?: SkipReason;
  tokensBefore: number;
  tokensAfter: number;
}

export interface Simulation extends CompressionStats {
  /** One report for each remaining tool result, in order. */
  results: ResultReport[];
  /** Present only with a `tokenBudget`. */
  budget?: { met: boolean; callsDropped: number };
  /** Descriptions of non-fatal failures. */
  warnings: string[];
}

export interface CompressResult<Message> extends Simulation {
  /** In the input format. The caller's objects are never modified. */
  messages: Message[];
  /** Hashes of the originals from which text was omitted. */
  ccrHashes: string[];
}

export interface HookContext {
  model?: string;
  /** The user's latest message. */
  userQuery: string;
  /** Number of user messages. */
  turnNumber: number;
  /** The name of the tool in each call. */
  toolCalls: string[];
}

export interface CompressionHooks<Message = unknown> {
  /** Returns the messages to compress. */
  preCompress?(messages: Message[], context: HookContext): Message[] | Promise<Message[]>;
  postCompress?(event: CompressResult<Message> & HookContext): unknown;
}

/** The parts of a request that a provider caches. Other fields are ignored. */
export interface Prompt {
  /** A string or text blocks. System messages at the start of `messages` count too. */
  system?: unknown;
  tools?: readonly unknown[];
  messages: readonly unknown[];
}
