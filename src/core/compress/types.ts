import type { ToolCallInfo } from '../tool-call/types.ts';
import type { GroupSummary, OmissionRule, OmissionRuleName } from './omission.ts';

export const LEVELS = ['lossless', 'balanced', 'aggressive'] as const;
export type Level = (typeof LEVELS)[number];

export type ContentKind =
  | 'read'
  | 'search'
  | 'listing'
  | 'diff'
  | 'git'
  | 'build'
  | 'log'
  | 'json'
  | 'table'
  | 'html'
  | 'prose'
  | 'code'
  | 'text'
  | 'image';

/** Character offsets into a compressor's input: start inclusive, end exclusive. */
export type CharRange = readonly [start: number, end: number];

interface BaseSegment {
  /** Continues the line of the previous segment. By default a segment starts a new line. */
  inline?: boolean;
  /** The range of the input that this segment represents. The dashboard highlights it in the original. */
  span?: CharRange;
  /** Replaces `span` if one segment represents several separate ranges. */
  scatteredSpans?: CharRange[];
  /** Format syntax in the span that the encoding implies, such as `diff --git`. It needs the `g` flag. */
  syntax?: RegExp;
  /** Set by `embedSegments`: the decoded texts that contain this segment, outermost first. Spans refer to the last. */
  embeddings?: Embedding[];
}

/** A range of the input that was decoded before it was compressed. */
export interface Embedding {
  encoding: 'json-string' | 'terminal-codes' | 'line-numbers';
  span: CharRange;
  /** The decoded text. */
  text: string;
}

/** Text that the model reads: part of the payload, or a more compact encoding of the same data. */
export interface TextSegment extends BaseSegment {
  type: 'shown';
  text: string;
  /** Why it was kept while surrounding text was omitted, in a word or two: "error", "outlier". */
  reason?: string;
}

/** Text that is replaced by a marker and is available only through retrieval. */
export interface OmittedSegment extends BaseSegment {
  type: 'gap';
  rule: OmissionRule;
  count: number;
  /** A singular noun: "line", "row", "match". The marker of a "line" segment with a span includes the line range. */
  unit: string;
  /** Set by the router: the kind of the compressor that omitted it, which differs from the result's if it is nested. */
  kind?: ContentKind;
}

/** A lossless annotation added by Headroom: how to read an encoding, or how often a line repeats. */
export interface NoteSegment extends BaseSegment {
  type: 'note';
  text: string;
  /** A summary of omitted records, which the pipeline words after `text`. */
  group?: GroupSummary;
  /** The note's spans hold exactly `count` copies of the shown text in `source`. Required if `text` counts repeats. */
  repeat?: { source: CharRange; count: number };
}

export type Segment = TextSegment | OmittedSegment | NoteSegment;

/** A compressed payload before markers are rendered. It contains at least one omitted or note segment. */
export interface CompressedContent {
  kind: ContentKind;
  segments: Segment[];
}

export interface CompressorContext {
  callInfo: ToolCallInfo;
  /** The user's last message, followed by the end of the assistant's last message. May be empty. */
  query: string;
  level: Level;
  /** The rules by which this pass may omit text. Empty for a lossless pass. */
  allowedRules: readonly OmissionRuleName[];
  /** Target size of a lossy result. Required content, such as errors, is kept even if it exceeds the budget. */
  tokenBudget: number;
  /** The payload is file content, so any text that is kept must be exact. */
  isVerbatim: boolean;
  /** Directory of installed models. If absent, no model is used. */
  modelsDir?: string;
  /** Compresses text embedded in the payload, such as a log in a JSON string. */
  compressNested(text: string): Promise<CompressedContent | undefined>;
}

/**
 * Compresses `payload`, or returns `undefined` if it does not recognize the format or cannot reduce it. It must be
 * deterministic and must not access the store, but may load a grammar or an installed model.
 */
export type Compressor = (
  payload: string,
  context: CompressorContext,
) => CompressedContent | undefined | Promise<CompressedContent | undefined>;
