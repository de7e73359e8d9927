import type { Lines } from '../../text/lines.ts';
import { countByFrequency } from '../../util/collections.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite } from '../shared/line-ranges.ts';
import type { CompressorContext } from '../types.ts';

const APT_ROW = /^(?<name>[a-z\d][^\s/]*)\/(?<suite>\S+) (?<version>\d\S*) (?<architecture>\w+)(?: (?<state>\[.+\]))?$/;
const SHARED_COLUMNS = ['suite', 'architecture', 'state'];
const MIN_PACKAGE_COUNT = 12;

/** Rewrites `apt list`: every name and version, and other columns only where they differ from the most frequent value. */
export function rewriteAptPackages(lines: Lines, { isVerbatim }: CompressorContext): LineRewrite[] {
  if (isVerbatim) return [];
  return findLineRuns(lines, MIN_PACKAGE_COUNT, (line) => APT_ROW.exec(line)?.groups).map(({ from, to, rows }) => {
    const cellsByRow = rows.map((row) => SHARED_COLUMNS.map((column) => row[column] ?? '[no state]'));
    const defaults = SHARED_COLUMNS.map(
      (_, column) => countByFrequency(cellsByRow.map((cells) => cells[column]))[0]?.[0],
    );
    const text = rows
      .map(({ name, version }, row) =>
        [name, version, ...(cellsByRow[row] ?? []).filter((cell, column) => cell !== defaults[column])].join(' '),
      )
      .join('\n');
    const legend = createNoteSegment(`name and version; unless a line says otherwise, ${defaults.join(' ')}`);
    return { from, to, segments: [legend, { type: 'shown', text, span: lines.getRange(from, to), reason: 'name' }] };
  });
}
