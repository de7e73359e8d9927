import type { Lines } from '../../text/lines.ts';
import type { OmittedSegment, Segment } from '../types.ts';
import { isConsecutiveRow } from './group-by-file.ts';
import { computeExcerptRange, type MatchFinder } from './match-range.ts';
import type { SearchMatchLine } from './parse-rows.ts';
import type { SearchSelection } from './select.ts';

export interface SearchFormatState extends SearchSelection {
  lines: Lines;
  findMatch: MatchFinder | undefined;
}

/** The words with which agents' grep tools introduce a path or a line number. */
export const ROW_SYNTAX = /^(?:File: |L(?=\d)| {2}Line )/gm;

export const countMatches = (rows: readonly SearchMatchLine[]): number => rows.filter((row) => row.isMatch).length;

export function isRowTruncated({ text }: SearchMatchLine, { maxLineChars, findMatch }: SearchFormatState): boolean {
  const [start, end] = computeExcerptRange(text, maxLineChars, findMatch);
  return end - start < text.length;
}

/** Formats rows as `N:text` and `N-text`. Without context lines, identical matches share one row: `N,M:text`. */
export function formatSearchRows(
  rows: readonly SearchMatchLine[],
  hasContext: boolean,
  state: SearchFormatState,
): Segment[] {
  if (!hasContext && rows.every((row) => row.number)) {
    const rowsByText = Map.groupBy(rows, (row) => (isRowTruncated(row, state) ? row : row.text));
    return [...rowsByText.values()].flatMap((identicalRows) => formatIdenticalRows(identicalRows, state));
  }
  return rows.flatMap((row, index): Segment[] => {
    const segments = formatSearchRow(row, row.number + (row.isMatch ? ':' : '-'), state);
    const startsNewBlock = hasContext && index > 0 && !isConsecutiveRow(row, rows[index - 1]);
    return startsNewBlock ? [{ type: 'shown', text: '--', reason: 'match' }, ...segments] : segments;
  });
}

function formatIdenticalRows(rows: SearchMatchLine[], state: SearchFormatState): Segment[] {
  const segments = formatSearchRow(rows[0] as SearchMatchLine, `${rows.map((row) => row.number).join()}:`, state);
  if (rows.length === 1) return segments;
  const scatteredSpans = rows.map((row) => state.lines.getRange(row.lineIndex));
  return segments.map((segment) => ({ ...segment, scatteredSpans }));
}

export function formatSearchRow(
  row: SearchMatchLine,
  prefix: string,
  { lines, maxLineChars, findMatch, keptRows }: SearchFormatState,
): Segment[] {
  const reason = keptRows?.get(row) ?? 'match';
  const span = lines.getRange(row.lineIndex);
  const [start, end] = computeExcerptRange(row.text, maxLineChars, findMatch);
  if (end - start === row.text.length)
    return [{ type: 'shown', text: prefix + row.text, span, syntax: ROW_SYNTAX, reason }];

  const offset = span[1] - row.text.length;
  const omitCharacters = (from: number, to: number): OmittedSegment[] =>
    to > from
      ? [
          {
            type: 'gap',
            rule: { name: 'ranked' },
            count: to - from,
            unit: 'character',
            span: [offset + from, offset + to],
            inline: true,
          },
        ]
      : [];
  return [
    { type: 'shown', text: prefix, span: [span[0], offset], syntax: ROW_SYNTAX, reason },
    ...omitCharacters(0, start),
    { type: 'shown', text: row.text.slice(start, end), span: [offset + start, offset + end], reason, inline: true },
    ...omitCharacters(end, row.text.length),
  ];
}
