import type { CharRange } from '../types.ts';

/** A sparse column: `cells[i]` belongs to row `rows[i]`, and `rows` is ascending. */
export interface RecordColumn {
  /** A header, or a dotted path into a nested record. */
  name: string;
  rows: number[];
  cells: string[];
}

/** A column whose cells have payload offsets: `cells[i]` lies from `cellOffsets[2 * i]` to `cellOffsets[2 * i + 1]`. */
export interface LocatedColumn extends RecordColumn {
  cellOffsets: ArrayLike<number>;
}

/** Records of one shape: table rows, JSON list items, or lines of one template. */
export interface RecordSet {
  /** A singular noun: "line", "row". */
  unit: string;
  /** The payload range of each row. */
  spans: readonly CharRange[];
  template?: string[];
  columns: readonly LocatedColumn[];
}

/** Records stored by column, independent of their source format. */
export interface ColumnarTable {
  rowCount: number;
  columns: readonly RecordColumn[];
}

/** A weighted candidate row for the selection. */
export interface RowPick {
  row: number;
  reason: string;
  /** About 2 for a sample row, 5 for a further anomaly, and 20 for a query match. */
  weight: number;
  /** The column that caused the pick. */
  column?: RecordColumn;
  /** The columns that report the row's failure and its message. */
  failureColumns?: RecordColumn[];
  isQueryMatch?: boolean;
}

/** The weight of a row that is kept regardless of the budget. */
export const REQUIRED_WEIGHT = 10_000;

/** The minimum weight of an extreme, a change point or a rare value. These may exceed the budget. */
export const ESSENTIAL_WEIGHT = 100;

/** The weight of the best match for the query. */
export const QUERY_MATCH_WEIGHT = 20;

/** Reduces `weight` for each further row picked for the same reason. It is halved at `rank` = `halfWeightRank`. */
export const decayWeight = (weight: number, rank: number, halfWeightRank: number): number =>
  weight / (1 + rank / halfWeightRank);

/** With fewer rows, no value can be considered anomalous. */
export const MIN_ROWS_FOR_ANOMALIES = 4;
