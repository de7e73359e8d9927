import type { FileMatches } from './group-by-file.ts';
import type { SearchMatchLine } from './parse-rows.ts';

/** Required savings, because a reference's punctuation and path cost more tokens per character than plain text. */
const MIN_SAVED_CHARS = 25;

const formatLineNumbers = ({ rows }: FileMatches): string => rows.map((row) => row.number).join();

/**
 * Returns a function to call with each file and its shown rows, in order. That returns the text of a reference to an
 * earlier file with identical rows (common in dependency versions and translations), or `undefined`.
 */
export function createDuplicateFileFinder(
  isTruncated: (row: SearchMatchLine) => boolean,
  applyAlias: (path: string) => string,
): (file: FileMatches, shownRows: SearchMatchLine[]) => string | undefined {
  const firstFileByText = new Map<string, FileMatches>();
  let previous: { text: string; file: FileMatches } | undefined;
  return (file, shownRows) => {
    if (!file.path || shownRows.length < file.rows.length || shownRows.some(isTruncated)) {
      previous = undefined;
      return undefined;
    }
    const text = shownRows.map((row) => Number(row.isMatch) + row.text).join('\n');
    const adjacentFile = previous?.text === text ? previous.file : undefined;
    const duplicate = adjacentFile ?? firstFileByText.get(text);
    previous = { text, file };
    if (!duplicate) {
      firstFileByText.set(text, file);
      return undefined;
    }
    const noteText = `same as in ${adjacentFile ? 'the file above' : applyAlias(duplicate.path)}`;
    if (text.length < noteText.length + MIN_SAVED_CHARS) return undefined;
    return formatLineNumbers(file) === formatLineNumbers(duplicate)
      ? noteText
      : `${noteText}, here at ${formatLineNumbers(file)}`;
  };
}
