import { parseTableRows, type TextTableParser } from './text-table.ts';

const SEPARATOR_LINE = /^[ |+:=─━═┌┬┐├┼┤└┴┘┏┳┓┡╇┩╞╪╡-]+$/;
const COLUMN_BORDER = /(?<!\\)[|│┃]/;

export const isSeparatorLine = (line = ''): boolean => /[-=─━═]{2}/.test(line) && SEPARATOR_LINE.test(line.trimEnd());

/** Parses cells between vertical bars, with a separator line under the header: Markdown, psql, MySQL, Unicode boxes. */
export const parseBorderedTable: TextTableParser = (lines, from) => {
  const headerIndex = isSeparatorLine(lines.all[from]) ? from + 1 : from;
  const header = lines.all[headerIndex]?.trim() ?? '';
  if (!isSeparatorLine(lines.all[headerIndex + 1]) || !COLUMN_BORDER.test(header)) return undefined;
  const hasOuterBorder = COLUMN_BORDER.test(header.charAt(0));
  const splitLine = (line: string) => {
    const cells = line.split(COLUMN_BORDER).map((cell) => cell.trim());
    if (!hasOuterBorder) return cells;
    return cells.shift() === '' && cells.pop() === '' ? cells : [];
  };
  const names = splitLine(header);
  if (names.length < 2) return undefined;
  const body = parseTableRows(lines, headerIndex + 2, (line) => {
    const cells = splitLine(line);
    return cells.length === names.length && !isSeparatorLine(line) ? cells : undefined;
  });
  return { columnNames: names, from, ...body, isPadded: true };
};
