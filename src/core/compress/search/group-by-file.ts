import type { Lines } from '../../text/lines.ts';
import type { LineRange } from '../shared/line-ranges.ts';
import { looksLikePath, parsePathlessRow, parseRowsWithPaths, type SearchMatchLine } from './parse-rows.ts';

/** Adjacent rows of one file. The line range includes their heading and separators. */
export interface FileMatches extends LineRange {
  /** Empty if the search printed no file name. */
  path: string;
  rows: SearchMatchLine[];
}

const CONTEXT_SEPARATOR = /^--\r?$/;
const HEADING_SEPARATOR = /^(---)?\r?$/;
/** A bare path, Gemini CLI's `File: path`, or OpenCode's `path:`. */
const HEADING = /^(?:File: )?(.{1,500}?):?\r?$/;
const ABSOLUTE_PATH = /^([/\\]|[A-Za-z]:)/;

/**
 * Groups search output by file, in order. Numbered lines without a path count as rows only if `allowPathless` is set.
 */
export function groupMatchesByFile(lines: Lines, allowPathless: boolean): FileMatches[] {
  const files: FileMatches[] = [];
  const rowsWithPaths = parseRowsWithPaths(lines.all);
  let currentFile: FileMatches | undefined;
  for (const [lineIndex, line] of lines.all.entries()) {
    const row =
      rowsWithPaths[lineIndex] && !isUnderHeading(currentFile, line)
        ? rowsWithPaths[lineIndex]
        : allowPathless && parsePathlessRow(line, lineIndex);
    if (!row) {
      if (!isSeparatorLine(line, currentFile)) currentFile = undefined;
    } else if (currentFile && belongsToFile(currentFile, row)) {
      currentFile.rows.push(row);
      currentFile.to = lineIndex + 1;
      if (row.path.length > currentFile.path.length) currentFile.path = row.path;
    } else {
      const heading = row.path || currentFile ? undefined : parseHeadingPath(lines.all[lineIndex - 1]);
      currentFile = {
        path: heading ?? row.path,
        rows: [row],
        from: heading ? lineIndex - 1 : lineIndex,
        to: lineIndex + 1,
      };
      const previous = files.at(-1);
      if (previous && currentFile.path && hasOnlySeparatorsBefore(lines, previous.to, currentFile))
        previous.to = currentFile.from;
      files.push(currentFile);
    }
  }
  return files;
}

export const isConsecutiveRow = (row: SearchMatchLine, previous: SearchMatchLine | undefined): boolean =>
  previous !== undefined &&
  (row.number ? Number(row.number) === Number(previous.number) + 1 : row.lineIndex === previous.lineIndex + 1);

/** Under a heading, `12-see a.ts:3:` is line 12, not a match in a file named `12-see a.ts`. */
const isUnderHeading = (currentFile: FileMatches | undefined, line: string): boolean =>
  currentFile?.rows[0]?.path === '' && parsePathlessRow(line, 0) !== undefined;

/** An empty line or `---` is a separator only in output with headings. Elsewhere it is an `echo` between commands. */
const isSeparatorLine = (line: string, file: FileMatches | undefined): boolean =>
  CONTEXT_SEPARATOR.test(line) || (Boolean(file?.path) && file?.rows[0]?.path === '' && HEADING_SEPARATOR.test(line));

const hasOnlySeparatorsBefore = (lines: Lines, from: number, nextFile: FileMatches): boolean =>
  nextFile.from - from <= 2 && lines.all.slice(from, nextFile.from).every((line) => isSeparatorLine(line, nextFile));

function parseHeadingPath(line = ''): string | undefined {
  const path = HEADING.exec(line)?.[1];
  return path && looksLikePath(path) ? path : undefined;
}

function belongsToFile({ path, rows }: FileMatches, row: SearchMatchLine): boolean {
  const lastRow = rows.at(-1);
  if (!row.path) return lastRow?.path === '' && Number(row.number) > Number(lastRow.number);
  if (row.path === path || row.path === lastRow?.path) return true;
  // Claude Code's Grep prints relative paths for matches and absolute paths for context lines.
  const [shorterPath = '', longerPath = ''] = row.path.length < path.length ? [row.path, path] : [path, row.path];
  return (
    shorterPath !== '' &&
    ABSOLUTE_PATH.test(longerPath) &&
    longerPath.endsWith(`/${shorterPath}`) &&
    isConsecutiveRow(row, lastRow)
  );
}
