import { isBlankCell } from '../../summary/cells.ts';
import { type ColumnProfile, estimateMeanCellLength, getPathDepth, isConstantColumn } from '../../summary/profile.ts';
import type { RecordColumn } from '../../summary/types.ts';

const MIN_LINK_COLUMNS = 3;
/** The label of a link to a web page, as opposed to an API endpoint. */
const PAGE_LINK_LABEL = /^(html url|web url|permalink|link|homepage)$/;
const OPAQUE_VALUE = /^(?!\d{4}-\d\d-)(?=.*\d)[\w+/=:-]{20,}$/;
/** Longer strings are truncated, so they cost at most this many characters. */
const MAX_COSTED_CHARS = 160;
/** The effect of each column property on its rank, in levels of nesting. */
const RANK_ADJUSTMENTS = { empty: 5, opaque: 1.5, descriptive: 1.5, queried: 3 };

/**
 * Finds the API link columns of records that have several. They are derivable from the record's id, so only those named
 * in `terms` are kept.
 */
export function findApiLinkColumns(profiles: readonly ColumnProfile[], terms: readonly string[]): RecordColumn[] {
  const links = profiles.filter(({ column }) =>
    /^(https?|git|ssh):\\?\/|^git@/.test(column.cells.find((cell) => !isBlankCell(cell)) ?? ''),
  );
  if (links.length < MIN_LINK_COLUMNS) return [];
  const isPageLink = (profile: ColumnProfile) =>
    PAGE_LINK_LABEL.test(profile.label) && getPathDepth(profile.column.name) === 1;
  const hasPageLink = links.some(isPageLink);
  const isNamedInQuery = ({ label }: ColumnProfile) => terms.includes(label.replaceAll(' ', '_'));
  // Without a page link, the first link is kept to identify the record.
  const candidates = hasPageLink ? links : links.slice(1);
  return candidates.filter((profile) => !isPageLink(profile) && !isNamedInQuery(profile)).map(({ column }) => column);
}

/**
 * Finds the least useful columns to omit so that a record fits in `maxRecordChars`. Constant columns are serialized
 * once for all records, so they have a separate limit.
 */
export function findExcessColumns(
  profiles: readonly ColumnProfile[],
  rowCount: number,
  maxRecordChars: number,
): RecordColumn[] {
  const remainingChars = { varying: maxRecordChars, constant: maxRecordChars };
  return profiles
    .map((profile) => ({ profile, rank: computeColumnRank(profile) }))
    .sort((a, b) => a.rank - b.rank)
    .filter(({ profile }) => {
      const { column, label } = profile;
      const category = isConstantColumn(profile, rowCount) ? 'constant' : 'varying';
      const overhead = category === 'constant' ? label.length : 2;
      const cost =
        (Math.min(estimateMeanCellLength(column), MAX_COSTED_CHARS) + overhead) * (column.rows.length / rowCount);
      if (cost > remainingChars[category]) return true;
      remainingChars[category] -= cost;
      return false;
    })
    .map(({ profile }) => profile.column);
}

/** A lower rank is more useful. Shallow fields describe the record, and deeply nested ones describe other entities. */
export function computeColumnRank(profile: Pick<ColumnProfile, 'column' | 'isQueried' | 'label'>): number {
  const { column, isQueried, label } = profile;
  const isEmpty = column.cells.every(isBlankCell);
  const isOpaque = OPAQUE_VALUE.test(column.cells[0] ?? '') && !/name/.test(label);
  const isDescriptive = /\b(name|title|message|msg|reason|status|state)$|^(id|number)$/.test(label);
  const penalty = (isEmpty ? RANK_ADJUSTMENTS.empty : 0) + (isOpaque ? RANK_ADJUSTMENTS.opaque : 0);
  const bonus = (isDescriptive ? RANK_ADJUSTMENTS.descriptive : 0) + (isQueried ? RANK_ADJUSTMENTS.queried : 0);
  return getPathDepth(column.name) + penalty - bonus;
}
