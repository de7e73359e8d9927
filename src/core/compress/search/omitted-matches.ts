import type { Lines } from '../../text/lines.ts';
import { incrementCount, sumBy } from '../../util/collections.ts';
import { getDirectoryPrefix } from '../shared/paths.ts';
import type { CharRange, OmittedSegment } from '../types.ts';
import { countMatches } from './format-rows.ts';
import type { FileMatches } from './group-by-file.ts';
import type { SearchMatchLine } from './parse-rows.ts';

/** The rows of `file` that a selection omits. */
export interface OmittedRows {
  file: FileMatches;
  rows: SearchMatchLine[];
}

/** Above this many omitted files, counts are per directory. Above this many directories, only a total is printed. */
const MAX_COUNT_ENTRIES = 400;

/** Formats the line numbers of the matches in `rows`, as `3,7-9`. */
export function formatLineNumbers(rows: readonly SearchMatchLine[]): string {
  const numbers = rows.filter((row) => row.isMatch).map((row) => Number(row.number));
  return numbers
    .map((number, index) => {
      if (numbers[index - 1] !== number - 1) return `${index > 0 ? ',' : ''}${number}`;
      return numbers[index + 1] === number + 1 ? '' : `-${number}`;
    })
    .join('');
}

/** Returns `path:count` for each file, in the format of `grep -c`. Unless `listsEveryFile`, their number is limited. */
export function formatMatchCounts(omissions: readonly OmittedRows[], listsEveryFile: boolean): string[] {
  for (const getKey of [(path: string) => path, (path: string) => `${getDirectoryPrefix(path)}*`]) {
    const counts = new Map<string, number>();
    for (const { file, rows } of omissions) incrementCount(counts, getKey(file.path), countMatches(rows));
    if (listsEveryFile || counts.size <= MAX_COUNT_ENTRIES)
      return [...counts].map(([path, count]) => `${path}:${count}`);
  }
  return [];
}

/** Creates one omission with the range of each row. `identifiers` occur only in omitted rows. */
export function createOmittedMatchesSegment(
  omissions: readonly OmittedRows[],
  identifiers: readonly string[],
  lines: Lines,
): OmittedSegment {
  const lineRanges = omissions.flatMap(({ file, rows }) =>
    // The first range of a file without shown rows includes the file's heading.
    rows.map(
      (row, index): CharRange => [
        index === 0 && rows.length === file.rows.length ? file.from : row.lineIndex,
        row.lineIndex + 1,
      ],
    ),
  );
  const hasContext = omissions.some(({ rows }) => countMatches(rows) < rows.length);
  return {
    type: 'gap',
    rule: { name: 'ranked', titles: identifiers.length > 0 ? [identifiers.join(' ')] : undefined },
    count: hasContext ? sumBy(lineRanges, ([from, to]) => to - from) : lineRanges.length,
    unit: hasContext ? 'line' : 'match',
    scatteredSpans: lineRanges.map(([from, to]) => lines.getRange(from, to)),
  };
}
