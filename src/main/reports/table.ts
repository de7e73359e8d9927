import { eastAsianWidth } from 'get-east-asian-width';
import { sumBy } from '../../core/util/collections.ts';
import type { TextStyler } from './color.ts';
import { formatGroupedInteger, formatTerminalUsd } from './terminal-format.ts';

const COLUMN_GAP = '  ';
const COST_LABEL_WIDTH = 34;
const MAX_TEXT_WIDTH = 48;
/** Text columns shrink to this width before any column is omitted. */
const MIN_TEXT_WIDTH = 24;
const GRAPHEME_SEGMENTER = new Intl.Segmenter();

export interface TableColumn {
  title: string;
  /** One for each row, and the last for the totals. */
  cells: string[];
  /** Text is aligned left and may be truncated. */
  isText?: boolean;
  /** If the table is too wide, columns are omitted in ascending order of priority. Without one, it stays. */
  priority?: number;
  getColor?(cell: string): Parameters<TextStyler>[0] | undefined;
}

export interface TableOptions {
  style: TextStyler;
  maxWidth?: number;
}

/** Replaces control and bidirectional characters, with which a name could rewrite the terminal's output. */
export const sanitizeTerminalText = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ');

const splitGraphemes = (text: string): string[] =>
  Array.from(GRAPHEME_SEGMENTER.segment(text), ({ segment }) => segment);
const measureWidth = (text: string): number =>
  sumBy(splitGraphemes(text), (grapheme) => eastAsianWidth(grapheme.codePointAt(0) ?? 0));

function truncateText(text: string, maxWidth: number): string {
  if (measureWidth(text) <= maxWidth) return text;
  let remainingWidth = maxWidth - 1;
  const graphemes = splitGraphemes(text).filter((grapheme) => {
    remainingWidth -= measureWidth(grapheme);
    return remainingWidth >= 0;
  });
  return `${graphemes.join('')}…`;
}

/** Formats one line of a list of amounts. */
export function formatCostRow(
  label: string,
  usd: number | null | undefined,
  tokens: number,
  decimalCount?: number,
): string {
  const text = truncateText(sanitizeTerminalText(label), COST_LABEL_WIDTH);
  const amounts = formatTerminalUsd(usd, decimalCount).padStart(11) + formatGroupedInteger(tokens).padStart(16);
  return `  ${text}${' '.repeat(COST_LABEL_WIDTH - measureWidth(text))}${amounts} tokens`;
}

type SizedColumn = TableColumn & { width: number };

/** Formats `columns` as lines of at most `maxWidth` cells where possible. Also returns the titles of omitted columns. */
export function formatTable(columns: TableColumn[], { style, maxWidth }: TableOptions) {
  const shownColumns = fitColumns(columns.map(sizeColumn), maxWidth || Number.POSITIVE_INFINITY);
  const formatLine = (getCell: (column: SizedColumn) => string, isBold = false): string =>
    shownColumns
      .map((column) => {
        const text = truncateText(getCell(column), column.width);
        const padding = ' '.repeat(column.width - measureWidth(text));
        const formats = [isBold ? 'bold' : [], column.getColor?.(text) ?? []].flat() as Parameters<TextStyler>[0];
        const styledText = formats.length > 0 && text ? style(formats, text) : text;
        return column.isText ? styledText + padding : padding + styledText;
      })
      .join(COLUMN_GAP)
      .trimEnd();
  const rule = style('dim', shownColumns.map(({ width }) => '─'.repeat(width)).join(COLUMN_GAP));
  const rowCount = (columns[0]?.cells.length ?? 1) - 1;
  const lines = [
    formatLine(({ title }) => title, true),
    rule,
    ...Array.from({ length: rowCount }, (_, index) => formatLine(({ cells }) => cells[index] ?? '')),
    rule,
    formatLine(({ cells }) => cells.at(-1) ?? '', true),
  ];
  const omittedTitles = columns.flatMap(({ title }) =>
    shownColumns.some((shown) => shown.title === title) ? [] : title,
  );
  return { lines, omittedTitles };
}

function sizeColumn(column: TableColumn): SizedColumn {
  const cells = column.cells.map(sanitizeTerminalText);
  const width = cells.reduce((max, cell) => Math.max(max, measureWidth(cell)), column.title.length);
  return { ...column, cells, width: Math.min(width, MAX_TEXT_WIDTH) };
}

function fitColumns(columns: SizedColumn[], maxWidth: number): SizedColumn[] {
  let excessWidth = sumBy(columns, ({ width }) => width + COLUMN_GAP.length) - COLUMN_GAP.length - maxWidth;
  const getSlack = ({ isText, width }: SizedColumn): number => (isText ? Math.max(0, width - MIN_TEXT_WIDTH) : 0);
  const [expendable] = columns
    .filter(({ priority }) => priority)
    .sort((a, b) => Number(a.priority) - Number(b.priority));
  if (expendable && excessWidth > sumBy(columns, getSlack))
    return fitColumns(
      columns.filter((column) => column !== expendable),
      maxWidth,
    );
  // The first column identifies a row, so it shrinks last.
  return columns
    .toReversed()
    .map((column) => {
      const reduction = Math.min(getSlack(column), Math.max(0, excessWidth));
      excessWidth -= reduction;
      return { ...column, width: column.width - reduction };
    })
    .reverse();
}
