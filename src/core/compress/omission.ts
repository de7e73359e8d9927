import type { CharRange } from './types.ts';

/** Why omitting a range is safe. Rules are data, so that the verifier can check them against the original. */
export type OmissionRule = PatternRule | GroupRule | RankedRule;
export type OmissionRuleName = OmissionRule['name'];

/** The size of a result's lossless form, in tokens, from which each rule may omit text. */
export const MIN_LOSSLESS_TOKENS: Record<OmissionRuleName, number> = { pattern: 0, group: 1500, ranked: 3000 };

/** Success or progress output of an identified tool, or syntax without content. */
export interface PatternRule {
  name: 'pattern';
  /** Each omitted line, or each range within a line, fully matches one of these. */
  patterns: readonly RegExp[];
  /** Only what the patterns prove, such as "passing tests". */
  description?: string;
}

/** Each omitted range lies in a record of one of the result's group summaries. */
export interface GroupRule {
  name: 'group';
}

/** The shown text is a selection, which the marker states. */
export interface RankedRule {
  name: 'ranked';
  /** Section titles or names that tell the model what it can retrieve. Each of their words occurs in the omitted text. */
  titles?: string[];
  /** The file's number for the first omitted line, if the marker must state the range. */
  firstLine?: number;
}

/** What is true of a group of omitted records, or of omitted lines of one template. */
export interface GroupSummary {
  /** A singular noun: "line", "row". */
  unit: string;
  /** The records that the summary describes. They may be scattered over several gaps. */
  records: CharRange[];
  /** For lines of one template: the literal text around and between the columns, which every record has. */
  template?: string[];
  columns: ColumnSummary[];
  /** The records have further fields, so the summary informs about a `ranked` omission and justifies no other. */
  isPartial?: boolean;
}

export interface ColumnSummary {
  name: string;
  /** The location of each cell in the payload, as flat start and end offsets. A record may lack the cell. */
  cellOffsets: ArrayLike<number>;
  claim: ColumnClaim;
}

export type ValueCount = readonly [value: string, count: number];

export type ColumnClaim =
  /** Every distinct value with its count. One entry is a constant. */
  | { type: 'values'; counts: ValueCount[] }
  /** Too many values to list: their number, and the most frequent. */
  | { type: 'frequent'; distinctCount: number; counts: ValueCount[] }
  /** `min` and `max` are cells as written. They cover every cell except the `unreadableCount` that do not parse. */
  | { type: 'range'; scale: 'number' | 'date'; min: string; max: string; unreadableCount: number };
