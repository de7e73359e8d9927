import type { Lines } from '../../text/lines.ts';
import { countByFrequency, exceedsDistinctCount, sumBy } from '../../util/collections.ts';
import type { ColumnSummary } from '../omission.ts';
import { isSerialNumbering, summarizeColumns } from '../summary/claims.ts';
import { describeColumn } from '../summary/profile.ts';
import { extractRecordSearchTerms } from '../summary/select.ts';
import type { NoteSegment } from '../types.ts';
import { isIncidentalColumn, isSubjectColumn } from './column-roles.ts';
import { isMultiLine, type LogTemplate, type TemplateColumn } from './mine.ts';
import { getRecordRange, type LogRecord } from './records.ts';

/** A template, and which of its rows are omitted, ascending. */
export interface OmittedGroup {
  template: LogTemplate;
  omittedRows: number[];
}

/** Subject columns share `total`. A column whose distinct values exceed its part gets the most frequent ones. */
const SUBJECT_CHARS = { total: 2400, minPerColumn: 500 };
/** The tokens for listing the values of any other column. Templates share `total`. */
const LISTING_TOKENS = { total: 300, minPerColumn: 40, incidental: 25 };

/** Returns the note that describes each of `groups`. */
export function summarizeGroups(lines: Lines, groups: readonly OmittedGroup[], query: string): NoteSegment[] {
  const terms = extractRecordSearchTerms(query);
  const subjectCount = sumBy(groups, ({ template }) =>
    sumBy(template.columns, (column) => Number(isSubjectColumn(column, template))),
  );
  const subjectChars = Math.max(SUBJECT_CHARS.total / subjectCount, SUBJECT_CHARS.minPerColumn);
  const listingTokens = Math.max(LISTING_TOKENS.total / groups.length, LISTING_TOKENS.minPerColumn);

  function summarizeColumn(column: TemplateColumn, { template, omittedRows }: OmittedGroup): ColumnSummary[] {
    const tokenBudget = isIncidentalColumn(column) ? LISTING_TOKENS.incidental : listingTokens;
    const summaries = summarizeColumns([column], template.records.length, omittedRows, terms, tokenBudget);
    if (!isSubjectColumn(column, template)) return summaries;
    const { isQueried } = describeColumn(column.name, terms);
    // A word may be the message itself, so none is ever left out.
    const maxChars = column.kind === 'word' ? Infinity : isQueried ? SUBJECT_CHARS.total : subjectChars;
    const cells = omittedRows.map((row) => column.cells[row] ?? '');
    if (exceedsDistinctCount(cells, maxChars)) return summaries;
    const counts = countByFrequency(cells);
    if ((!isQueried && isSerialNumbering(counts)) || sumBy(counts, ([value]) => value.length) > maxChars)
      return summaries;
    return summaries.map((summary) => ({ ...summary, claim: { type: 'values', counts } }));
  }

  return groups.map((group): NoteSegment => {
    const { template, omittedRows } = group;
    const records = omittedRows.map((row) => getRecordRange(lines, template.records[row] as LogRecord));
    const columns = template.columns.flatMap((column) => summarizeColumn(column, group));
    if (!isMultiLine(template))
      return { type: 'note', text: '', group: { unit: 'line', records, template: template.literals, columns } };
    const text = `same text as the record above${columns.length > 0 ? ', except for these fields' : ''}`;
    return { type: 'note', text, group: { unit: 'record', records, columns } };
  });
}
