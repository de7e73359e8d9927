import { isSeparatorLine } from './bordered.ts';
import { parseTableRows, type TextTable, type TextTableParser } from './text-table.ts';

/** Words with single spaces between them: "NOMINATED NODE" is one heading. */
const MULTI_WORD_HEADING = /\S+(?: \S+)*/g;
/** If headings are separated by single spaces, only a final lowercase word continues one: "Mounted on". */
const SINGLE_WORD_HEADING = /\S+(?: [a-z]+$)?/g;
/** The maximum distance by which an overlong cell may shift the following cells to the right. */
const MAX_OVERFLOW_CHARS = 8;
const CAPITALIZED_HEADING = /^[A-Z%#\d][\w%/+().:#-]*(?: [\w%/+().-]+){0,3}$/;
const MAX_HEADER_CHARS = 2000;

/** Parses space-aligned columns under a capitalized header or a separator line: kubectl, docker, ps, df, pip. */
export const parseAlignedTable: TextTableParser = (lines, from) => {
  const header = lines.all[from]?.trimEnd() ?? '';
  const hasSeparatorLine = isSeparatorLine(lines.all[from + 1]);
  if (header.length > MAX_HEADER_CHARS || !(hasSeparatorLine || /\S {2}/.test(header))) return undefined;
  const bodyStart = from + (hasSeparatorLine ? 2 : 1);
  const isHeader = (names: string[]) =>
    hasSeparatorLine
      ? names.length >= 2
      : names.length >= 3 && names.every((name) => CAPITALIZED_HEADING.test(name)) && /^\s*[A-Z%]/.test(header);
  const parseCandidate = (names: string[], splitLine: (line: string) => string[] | undefined): TextTable[] =>
    isHeader(names)
      ? [{ columnNames: names, from, ...parseTableRows(lines, bodyStart, splitLine), isPadded: true }]
      : [];

  const headings = [...header.matchAll(MULTI_WORD_HEADING)];
  const columnOffsets = headings.map(({ index }) => index);
  const words = [...header.matchAll(SINGLE_WORD_HEADING)];
  const [longestTable] = [
    ...parseCandidate(
      headings.map(([name]) => name),
      (line) => splitAtOffsets(line, columnOffsets),
    ),
    ...parseCandidate(
      words.map(([name]) => name),
      (line) => splitAtSpaces(line, words),
    ),
  ].sort((a, b) => b.to - a.to);
  return longestTable;
};

/** Splits left-aligned cells, which may be empty or contain spaces. Returns `undefined` if `line` is misaligned. */
function splitAtOffsets(line: string, columnOffsets: readonly number[]): string[] | undefined {
  const cells: string[] = [];
  for (let index = 0; index < columnOffsets.length; index++) {
    const start = index === 0 ? 0 : (columnOffsets[index] ?? 0);
    const cell = line.slice(start, columnOffsets[index + 1]).trim();
    const isAligned =
      index === 0 || start > line.length || (line[start - 1] === ' ' && (cell === '' || line[start] !== ' '));
    if (!isAligned) return undefined;
    cells.push(cell);
  }
  return line.length > (columnOffsets[1] ?? 0) ? cells : undefined;
}

/** Splits single-word cells with any alignment. The last cell is the rest of the line. */
function splitAtSpaces(line: string, headings: readonly RegExpExecArray[]): string[] | undefined {
  const cells: string[] = [];
  let offset = 0;
  for (const heading of headings) {
    while (line[offset] === ' ') offset++;
    const spaceOffset = line.indexOf(' ', offset);
    const end = spaceOffset === -1 ? line.length : spaceOffset;
    // A word that is not under its heading means that some cell is empty or contains a space.
    if (end <= Math.max(offset, heading.index) || offset >= heading.index + heading[0].length + MAX_OVERFLOW_CHARS)
      return undefined;
    cells.push(line.slice(offset, heading === headings.at(-1) ? undefined : end));
    offset = end;
  }
  return cells;
}
