import type { ImageCompressionJob, ImageCompressionOutput } from '../compress/image/types.ts';
import type { ContentKind, Level } from '../compress/types.ts';
import type { ReferenceSource } from '../dedupe/types.ts';
import type { CompressionRecord, Original, RangeAnnotation, SkipReason } from '../store/types.ts';
import type { ToolCall } from '../tool-call/types.ts';
import type { VerifierCheck } from '../verify/rejection.ts';
import type { ToolDeclaration, ToolResultEntry } from '../wire/types.ts';
import type { RelativePrices } from './cost-model.ts';

export interface CompressionPolicy {
  /** `observe` forwards everything unchanged, and computes what `balanced` would have saved. */
  level: Level | 'observe';
  /** Whether the model can call the retrieve tool. */
  retrievable: boolean;
  /** Whether earlier results remain in the model's context, so that a new result may reference them. */
  allowBackReferences: boolean;
  /** The provider may clear the source of a back-reference later, so the result must also state its hash. */
  canStartClearing?: boolean;
  /** Disables compression of new results. Stored records are still replayed. */
  paused?: boolean;
  /** The request itself asks for no compression. `paused` is then set too. */
  isBypassed?: boolean;
  /** Reads the file in which the agent saved a truncated output, if `path` is safe to read. */
  readSavedOutput?(path: string): Promise<string | undefined>;
  /** Names of tools whose results are never compressed. `*` is a wildcard. */
  neverTouch?: readonly string[];
  prices?: RelativePrices;
  modelsDir?: string;
  /** If absent, new images are not compressed. */
  images?: ImagePolicy;
}

export type CompressFunction = (job: CompressionJob) => Promise<CompressionOutput>;

/** A tool result with the storage key and variant number for its new record. */
export interface RecordSlot {
  result: ToolResultEntry;
  key: string;
  variant: number;
}

export interface CompressionDecision {
  record: CompressionRecord;
  /** Must be stored before the compressed result is sent. */
  original?: Original;
  /** At level `observe`, the text that would have been sent. */
  observedText?: string;
}

/** The input of `compressToolResult`. It is plain data, so that it can be sent to a worker thread. */
export interface CompressionJob {
  text: string;
  call?: ToolCall;
  query: string;
  level: Level;
  /** Whether the reader can retrieve omitted text. */
  retrievable: boolean;
  contextTokens: number;
  prices?: RelativePrices;
  /** The reader asked for this text to be compressed, so at `aggressive` an outline need not be expected to pay. */
  isRequested?: boolean;
  /** Content kinds that this conversation has refetched too often for lossy compression. */
  backedOffKinds?: ContentKind[];
  sources?: ReferenceSource[];
  /** Replaces the budget that the cost model computes. */
  tokenBudget?: number;
  canStartClearing?: boolean;
  modelsDir?: string;
}

export type CompressionOutput = {
  /** The check that a compressor's output failed. The output is then a less compressed form. */
  rejection?: { check: VerifierCheck; message: string };
} & (
  | {
      text: string;
      kind: ContentKind;
      hash: string;
      tokensSaved: number;
      isLossy: boolean;
      reliesOn: string[];
      marks: RangeAnnotation[];
    }
  | { skipped: SkipReason }
);

/** The request properties and the function that image compression needs. */
export interface ImagePolicy {
  model: string;
  tools: readonly ToolDeclaration[];
  compressImage(job: ImageCompressionJob): Promise<ImageCompressionOutput>;
}

/** The record that was applied to one tool result in one request. */
export interface CompressionOutcome extends Pick<CompressionDecision, 'record' | 'observedText'> {
  result: ToolResultEntry;
  /** Whether the record was created for this request instead of replayed. */
  isNew: boolean;
  /** The records through which a fork or a compaction finds this one. */
  aliases?: CompressionRecord[];
  /** The hash of the call id and the content, if `record.key` covers more than those. */
  sharedKey?: string;
}
