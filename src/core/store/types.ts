import type { CharRange, ContentKind } from '../compress/types.ts';
import type { LineNumbering } from '../text/numbered-lines.ts';
import type { EncodedImage } from '../tool-call/types.ts';

/** The reason that a result was forwarded unchanged. */
export type SkipReason =
  | 'small'
  | 'no-gain'
  | 'marked'
  | 'retrieved'
  | 'repeated'
  | 'backed-off'
  | 'never-touch'
  | 'needed-whole'
  | 'unreadable'
  | 'sent-before'
  | 'paused'
  | 'observing'
  | 'store-failed'
  | 'failed';

/** How a result was first forwarded. Later requests replay it. Stored as JSON: property names are the storage format. */
export interface CompressionRecord {
  /** The hash of the result's call ID and text. */
  key: string;
  /** Zero-based. A new variant is added when the `reliesOn` of the earlier ones is no longer in the request. */
  variant: number;
  /** The hash of `key` and the forwarded text. Later records list it in `reliesOn`. */
  id: string;
  /** The description of the tool call that markers use. Empty if a purge has erased it. */
  label: string;
  numbering?: LineNumbering;
  /** The replacement text. Absent if the result is forwarded unchanged. */
  text?: string;
  /** The replacement image, which may follow `text`. Its bytes are stored, because encoder output changes. */
  picture?: EncodedImage;
  /** The image's token count before and after compression, by the provider's formula. */
  imageTokens?: { before: number; after: number };
  skipped?: SkipReason;
  /** The verifier check that a compressor's output failed. A less compressed form was forwarded instead. */
  rejectedCheck?: string;
  kind?: ContentKind;
  /** The hash of the original. */
  hash?: string;
  /** Estimated. In observe mode, the tokens that compression would have saved. */
  tokensSaved: number;
  needsRetrieve: boolean;
  /** The IDs of the earlier results and calls that `text` references. */
  reliesOn: string[];
  /** Set on a later variant that was made because the text that the earlier ones reference had left the request. */
  isReplacement?: boolean;
  /** Set on a variant that was sent while the store was unreadable. It takes precedence over the earlier ones. */
  isOverride?: boolean;
}

/** Records whether a character range of an original was omitted, and the reason. Stored as JSON. */
export interface RangeAnnotation {
  span: CharRange;
  dropped: boolean;
  why?: string;
}

export interface Original {
  hash: string;
  text: string;
  /** The description of the tool call that produced it. */
  label: string;
  kind?: ContentKind;
  /**
   * The compressed text that the model received. `marks` annotates the ranges of `text` that it changed. These and
   * `sentPicture` are saved per compression, and `OriginalsCatalog` reads them.
   */
  sent?: string;
  marks?: RangeAnnotation[];
  /** Set if the original is an image. `text` is then a placeholder. */
  picture?: EncodedImage;
  sentPicture?: EncodedImage;
}

export interface MissingRows {
  keys: string[];
  hashes: string[];
  /** The keys with several records, of which a cache may lack some. */
  keysWithVariants: string[];
}

export interface RetentionPolicy {
  originalDays: number;
  formDays: number;
  maxMegabytes: number;
}

export const DEFAULT_RETENTION: RetentionPolicy = { originalDays: 30, formDays: 30, maxMegabytes: 2048 };

export interface Store {
  /** Returns all records with these `keys`, ordered by variant. */
  getRecords(keys: readonly string[]): Promise<CompressionRecord[]>;
  /** Saves atomically and returns the stored records. If a key and variant exist, the first writer's record wins. */
  save(records: readonly CompressionRecord[], originals: readonly Original[]): Promise<CompressionRecord[]>;
  /** Refreshes the retention of these records and originals. Returns the `hashes` whose originals are missing. */
  renew(keys: readonly string[], hashes: readonly string[]): Promise<string[]>;
  /** Returns the `keys` without a record and the `hashes` without an original. Does not write. */
  findMissing(keys: readonly string[], hashes: readonly string[]): Promise<MissingRows>;
  original(hash: string): Promise<Original | undefined>;
  /** Deletes expired rows, then the least recently used until the store fits `retention.maxMegabytes`. */
  evictExpired(retention: RetentionPolicy): Promise<void>;
  close(): Promise<void>;
}
