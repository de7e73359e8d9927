import { useEffect, useMemo, useState } from 'react';
import { formatCount, formatInteger, UNKNOWN_VALUE } from '../../../core/util/format.ts';
import type { Original, ParsedRecords } from '../../../main/api/index.ts';
import { AnnotationIndex, type RangeSummary } from './text/annotations.ts';
import { findMatchRanges } from './text/find.ts';
import { HighlightedText } from './text/HighlightedText.tsx';
import { listReasons, ReasonLabel, ReasonList } from './text/ReasonLabel.tsx';
import { LabeledSwitch, Toolbar, useMatchNavigation, type ViewOptions } from './text/Toolbar.tsx';
import { useVirtualRows } from './text/use-virtual-rows.ts';

interface RecordRow extends Partial<RangeSummary> {
  number: number;
  /** A missing value arrives as `null`. */
  values: readonly (string | null | undefined)[];
}

const ESTIMATED_ROW_HEIGHT_PX = 26;
const WIDTH_SAMPLE_SIZE = 200;
const MAX_COLUMN_CHARS = 48;
/** More than a cell's tooltip can display. */
const MAX_VALUE_CHARS = 500;
/** The text before a match that would otherwise be beyond the cell's edge. */
const MATCH_LEAD_CHARS = 8;
const STATUS_LABELS = { sent: 'yes', replaced: 'as a reference', partial: 'partly', omitted: 'no' };

interface RecordTableProps {
  original: Original;
  records: ParsedRecords;
  viewOptions: ViewOptions;
}

export function RecordTable({ original, records: { fields, records }, viewOptions }: RecordTableProps) {
  const { pattern } = viewOptions;
  const [isOmittedOnly, setOmittedOnly] = useState(false);
  const allRows = useMemo(() => createRecordRows(records, original), [records, original]);
  const rows = useMemo(
    () => allRows.filter(({ status }) => !isOmittedOnly || status === 'omitted' || status === 'partial'),
    [allRows, isOmittedOnly],
  );
  const matches = useMemo(() => findMatchingRecords(rows, pattern), [rows, pattern]);
  const columns = useMemo(
    () => fields.map((name, field) => ({ name, field, charCount: computeColumnChars(name, field, allRows) })),
    [fields, allRows],
  );
  const summary = useMemo(() => formatRowSummary(allRows), [allRows]);
  const reasons = useMemo(() => listReasons(allRows), [allRows]);
  const navigation = useMatchNavigation(matches);
  const currentIndex = navigation.current?.index ?? -1;
  const { scroller, items, padding, measureRow } = useVirtualRows({
    count: rows.length,
    estimatedHeight: ESTIMATED_ROW_HEIGHT_PX,
    currentIndex,
    currentMatch: navigation.current,
  });
  // The header is always rendered, unlike the row of the match.
  useEffect(() => {
    const header = scroller.current?.querySelector<HTMLElement>(`[data-field="${navigation.current?.field}"]`);
    if (header)
      scroller.current?.scrollTo({ left: header.offsetLeft - (scroller.current.clientWidth - header.offsetWidth) / 2 });
  }, [scroller, navigation.current]);

  return (
    <>
      <Toolbar viewOptions={viewOptions} navigation={navigation}>
        <LabeledSwitch label="Omitted only" checked={isOmittedOnly} onChange={setOmittedOnly} />
      </Toolbar>
      <div className="diff-legend">
        <span>{summary}</span>
        <ReasonList reasons={reasons} />
      </div>
      <div className="card viewer-pane">
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <section ref={scroller} className="scroller" aria-label="Records" tabIndex={0}>
          <table className="records" aria-rowcount={rows.length + 1}>
            <thead>
              <tr>
                <th style={{ width: `${String(allRows.length).length + 4}ch` }}>#</th>
                <th style={{ width: '23ch' }}>Sent to the model</th>
                {columns.map(({ name, field, charCount }) => (
                  <th key={field} style={{ width: `${charCount + 4}ch` }} title={name} data-field={field}>
                    {name || UNKNOWN_VALUE}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              <tr style={{ height: padding.paddingTop }} />
              {items.map(({ index }) => {
                const { number, values, status, reason } = rows[index] as RecordRow;
                return (
                  <tr
                    key={index}
                    ref={measureRow}
                    data-index={index}
                    data-status={status}
                    aria-rowindex={index + 2}
                    aria-current={index === currentIndex}
                  >
                    <td className="muted">{number}</td>
                    <td>
                      {status ? STATUS_LABELS[status] : UNKNOWN_VALUE} {reason && <ReasonLabel reason={reason} />}
                    </td>
                    {columns.map(({ field, charCount }) => (
                      <ValueCell key={field} value={values[field]} charCount={charCount} pattern={pattern} />
                    ))}
                  </tr>
                );
              })}
              <tr style={{ height: padding.paddingBottom }} />
            </tbody>
          </table>
          {rows.length === 0 && (
            <p className="item muted">No row was omitted. Switch the filter off to see them all.</p>
          )}
        </section>
      </div>
    </>
  );
}

function ValueCell({ value, charCount, pattern }: { value?: string | null; charCount: number; pattern?: RegExp }) {
  if (typeof value !== 'string') return <td>{UNKNOWN_VALUE}</td>;
  const [[matchStart, matchEnd] = [0, 0]] = findMatchRanges(value, pattern);
  const start = matchEnd > charCount ? Math.max(0, matchStart - MATCH_LEAD_CHARS) : 0;
  return (
    <td title={value.slice(0, MAX_VALUE_CHARS)}>
      {start > 0 && '…'}
      <HighlightedText text={value.slice(start, start + MAX_VALUE_CHARS)} pattern={pattern} />
    </td>
  );
}

function createRecordRows(records: ParsedRecords['records'], { text, marks, sent = '' }: Original): RecordRow[] {
  const annotations = marks && new AnnotationIndex(text, marks, sent);
  return records.map(({ values, span }, index) => ({
    number: index + 1,
    values,
    ...(span && annotations?.summarizeRange(...span)),
  }));
}

function formatRowSummary(rows: RecordRow[]): string {
  const omittedCount = rows.filter(({ status }) => status === 'omitted').length;
  const omissionText = rows[0]?.status ? `${formatInteger(omittedCount)} omitted` : 'no record of which were omitted';
  return `${formatCount(rows.length, 'row')}, ${omissionText}`;
}

/** Returns the index of each row that matches `pattern`, with its first matching field. */
function findMatchingRecords(rows: RecordRow[], pattern: RegExp | undefined): { index: number; field: number }[] {
  if (!pattern) return [];
  return rows.flatMap(({ values }, index) => {
    const field = values.findIndex((value) => (value ?? '').search(pattern) !== -1);
    return field === -1 ? [] : { index, field };
  });
}

function computeColumnChars(name: string, field: number, rows: RecordRow[]): number {
  const lengths = rows.slice(0, WIDTH_SAMPLE_SIZE).map(({ values }) => values[field]?.length ?? 0);
  return Math.min(MAX_COLUMN_CHARS, Math.max(name.length, ...lengths));
}
