import type { OmissionRule } from '../../omission.ts';
import { type ColumnProfile, estimateMeanCellLength, profileColumn } from '../../summary/profile.ts';
import {
  extractRecordSearchTerms,
  mergePicksByRow,
  pickBoundaryRows,
  pickNotableRows,
  selectPicksByPriority,
} from '../../summary/select.ts';
import { ESSENTIAL_WEIGHT, REQUIRED_WEIGHT, type RecordColumn, type RowPick } from '../../summary/types.ts';
import type { CompressorContext, Segment } from '../../types.ts';
import type { JsonNode } from '../tree.ts';
import { findApiLinkColumns, findExcessColumns } from './columns.ts';
import { findMainRecordGroup } from './main-list.ts';
import { type PrunedTree, type PrunePlan, pruneJsonTree } from './prune.ts';
import { analyzeStructure, type JsonStructure, type RecordGroup } from './structure.ts';
import { summarizeOmittedItems } from './summary.ts';

/** A pruned tree, and the segments after it that describe what was omitted. */
export interface JsonSelection {
  root: JsonNode;
  trailingSegments: Segment[];
  itemRule?: OmissionRule;
}

type GroupPick = RowPick & { group: RecordGroup };

export const CHARS_PER_TOKEN = 3;
/** Wide records lose columns so that about this many fit in the token budget. */
const RECORDS_PER_BUDGET = 8;
/** Nested lists up to this size, such as tags or labels, are not pruned. */
const MAX_SMALL_LIST_CHARS = 300;
/** With fewer records, their strings (review comments, file contents) are the requested data and are not truncated. */
const MIN_RECORDS_TO_TRUNCATE = 8;
const MIN_TRUNCATED_STRING_CHARS = 120;
const MAX_LISTED_FIELDS = 12;
/** Keys that the Python and XML parsers add, which do not occur in the omitted text. */
const SYNTHETIC_KEY = /^(?:class|tuple|#text)$/;
/** Only the first and last rows of an outermost list get `REQUIRED_WEIGHT`. */
const NESTED_BOUNDARY_WEIGHT = 4;
/** Scales the picks of a secondary list, such as a record's tags, which matter less than the main records. */
const MINOR_LIST_WEIGHT_FACTOR = 0.6;
/** Replaces the weight of an essential pick in a secondary list or in a column that wide records omit. */
const MINOR_ANOMALY_WEIGHT = 5;
/** A list that is alone in its group is not pruned if this many lists of its size fit in the token budget. */
const SINGLETON_LISTS_PER_BUDGET = 5;

/** Computes the lossy forms of one document. */
export class JsonRecordSelector {
  readonly #text: string;
  /** Without the ranked rule, fields and strings stay complete. */
  readonly #allowsRanked: boolean;
  readonly #structure: JsonStructure;
  readonly #terms: string[];
  readonly #budget: number;
  readonly #profiles: Map<RecordGroup, ColumnProfile[]>;
  readonly #linkColumns: Set<RecordColumn>;

  constructor(text: string, root: JsonNode, { query, tokenBudget, allowedRules }: CompressorContext) {
    this.#text = text;
    this.#allowsRanked = allowedRules.includes('ranked');
    this.#structure = analyzeStructure(root);
    this.#terms = extractRecordSearchTerms(query);
    this.#budget = tokenBudget;
    this.#profiles = new Map(
      this.#structure.groups.map((group) => [group, group.columns.map((column) => profileColumn(column, this.#terms))]),
    );
    this.#linkColumns = new Set(
      [...this.#profiles.values()].flatMap((profiles) => findApiLinkColumns(profiles, this.#terms)),
    );
  }

  /** Keeps every record, and omits API links and base64 data. */
  omitBoilerplate(): JsonSelection {
    const getUnlimited = () => Number.POSITIVE_INFINITY;
    const { root, omittedFields } = pruneJsonTree(this.#text, this.#structure, {
      omittedColumns: this.#linkColumns,
      getMaxUnprunedLength: getUnlimited,
      getMaxStringChars: getUnlimited,
    });
    return { root, trailingSegments: createOmittedFieldsSegment(omittedFields) };
  }

  /** Keeps the highest-weighted records that fit in the token budget, as measured by `countTokens`. */
  selectRecords(countTokens: (root: JsonNode) => number): Required<JsonSelection> {
    const [rootGroup, ...groups] = this.#structure.groups;
    const mainGroup = findMainRecordGroup(rootGroup);
    const maxRecordChars = (this.#budget * CHARS_PER_TOKEN) / RECORDS_PER_BUDGET;
    const excessColumns = new Set(
      groups.flatMap((group) => findExcessColumns(this.#getNonLinkProfiles(group), group.rowCount, maxRecordChars)),
    );
    const picks = groups.flatMap((group) => this.#pickGroupRows(group, group === mainGroup, excessColumns));
    const smallListLengths = new Map(
      groups.map((group) => [group, Math.max(this.#computeSmallListLength(group), Number(group === mainGroup))]),
    );
    const pruneToPicks = (selectedPicks: GroupPick[], isEstimate: boolean) =>
      pruneJsonTree(this.#text, this.#structure, {
        ...this.#createPrunePlan(selectedPicks, excessColumns),
        getMaxUnprunedLength: (group) => smallListLengths.get(group) ?? 0,
        isEstimate,
      });
    const keptPicks = selectPicksByPriority(picks, this.#budget, (selectedPicks) =>
      countTokens(pruneToPicks(selectedPicks, true).root),
    );
    const { root, omittedRows, omittedFields } = pruneToPicks(keptPicks, false);
    const { rule, notes } = summarizeOmittedItems(this.#text, this.#structure, omittedRows, {
      terms: this.#terms,
      tokenBudget: this.#budget,
      excludedColumns: this.#linkColumns,
    });
    return { root, trailingSegments: [...notes, ...createOmittedFieldsSegment(omittedFields)], itemRule: rule };
  }

  #getNonLinkProfiles(group: RecordGroup): ColumnProfile[] {
    return this.#profiles.get(group)?.filter(({ column }) => !this.#linkColumns.has(column)) ?? [];
  }

  #computeSmallListLength(group: RecordGroup): number {
    const links = group.columns.filter((column) => this.#linkColumns.has(column));
    const linkChars = links.reduce((total, column) => total + estimateMeanCellLength(column) * column.cells.length, 0);
    const maxChars =
      group.parent?.rowCount === 1
        ? (this.#budget * CHARS_PER_TOKEN) / SINGLETON_LISTS_PER_BUDGET
        : MAX_SMALL_LIST_CHARS;
    return (maxChars * group.rowCount) / Math.max(group.rowCount, group.size - linkChars);
  }

  #pickGroupRows(group: RecordGroup, isMain: boolean, excessColumns: ReadonlySet<RecordColumn>): GroupPick[] {
    const [rootGroup] = this.#structure.groups;
    const isOutermost = group.parent === rootGroup;
    const isMinor = !isOutermost && !isMain;
    const boundaryPicks = isMinor
      ? []
      : pickBoundaryRows(group.rowCount, isOutermost ? REQUIRED_WEIGHT : NESTED_BOUNDARY_WEIGHT);
    const notablePicks = pickNotableRows(this.#getNonLinkProfiles(group), group.rowCount, this.#terms, {
      listName: group.name,
    }).flatMap((pick) => {
      const isEssential = pick.weight >= ESSENTIAL_WEIGHT && pick.weight < REQUIRED_WEIGHT;
      const isInExcessColumn = pick.column && excessColumns.has(pick.column);
      if (isEssential && (isMinor || isInExcessColumn)) return { ...pick, weight: MINOR_ANOMALY_WEIGHT };
      // Showing a pick's column widens every row, which only a strong signal justifies.
      return isInExcessColumn && pick.reason !== 'warning' ? [] : pick;
    });
    const picks = mergePicksByRow([...notablePicks, ...boundaryPicks]);
    const scale = isMinor ? MINOR_LIST_WEIGHT_FACTOR : 1;
    return picks.map((pick) => ({
      ...pick,
      group,
      weight: pick.weight < REQUIRED_WEIGHT ? pick.weight * scale : pick.weight,
    }));
  }

  #createPrunePlan(
    picks: readonly GroupPick[],
    excessColumns: ReadonlySet<RecordColumn>,
  ): Omit<PrunePlan, 'getMaxUnprunedLength'> {
    const pickedRows = new Map<RecordGroup, Map<number, string>>();
    const omittedColumns = new Set([...this.#linkColumns, ...excessColumns]);
    for (const pick of picks) {
      for (const column of pick.failureColumns ?? (pick.column ? [pick.column] : [])) omittedColumns.delete(column);
      // Keeping a record requires keeping all of its ancestors.
      for (let { group, row } = pick; group.parent; row = group.parentRows[row] ?? 0, group = group.parent) {
        const rows = pickedRows.get(group) ?? new Map<number, string>();
        if (!rows.has(row)) pickedRows.set(group, rows.set(row, pick.reason));
      }
    }
    if (!this.#allowsRanked) return { pickedRows, omittedColumns: new Set() };
    const budgetChars = this.#budget * CHARS_PER_TOKEN;
    return {
      pickedRows,
      omittedColumns,
      getMaxStringChars: ({ rowCount }) =>
        rowCount < MIN_RECORDS_TO_TRUNCATE
          ? Number.POSITIVE_INFINITY
          : Math.max(MIN_TRUNCATED_STRING_CHARS, budgetChars / rowCount),
    };
  }
}

function createOmittedFieldsSegment(omittedFields: PrunedTree['omittedFields']): Segment[] {
  if (omittedFields.length === 0) return [];
  const keys = new Set(omittedFields.toSorted((a, b) => a.depth - b.depth).map(({ key }) => key));
  const titles = [...keys].filter((key) => !SYNTHETIC_KEY.test(key)).slice(0, MAX_LISTED_FIELDS);
  const rule = { name: 'ranked', titles } as const;
  const scatteredSpans = omittedFields.map(({ range }) => range);
  return [{ type: 'gap', rule, count: omittedFields.length, unit: 'field', scatteredSpans }];
}
