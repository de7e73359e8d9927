import type { Lines } from '../../text/lines.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import type { Segment } from '../types.ts';

interface BlameLine {
  /** The hash, then the original path, author and date where the format has them. */
  commit: string;
  lineNumber: string;
  sourceOffset: number;
}

/** The line number follows the hash alone (`-s`), or the date, so a number in an author's name is not taken for it. */
const BLAME_PREFIX = /^([?*^]{0,3}[\da-f]{6,64}(?: .{0,300}?(?:\d\d|Z|ago))??) {1,40}(\d+)\)(?: |$)/;
const MIN_LINE_COUNT = 4;

/** States each commit once per run of its lines. Each line keeps its number and its exact source text. */
export function rewriteBlame(lines: Lines): LineRewrite[] {
  return findLineRuns(lines, MIN_LINE_COUNT, parseBlameLine).map(({ from, to, rows }) => {
    const runs = splitRangeByKey({ from: 0, to: rows.length }, (index) => rows[index]?.commit ?? '');
    const segments = runs.map((run): Segment => {
      const sourceLines = rows
        .slice(run.from, run.to)
        .map((row, index) => `${row.lineNumber}\t${lines.all[from + run.from + index]?.slice(row.sourceOffset)}`);
      const heading = run.key.replace(/ {2,}/g, ' ') + (run.key.includes('(') ? ')' : '');
      const span = lines.getRange(from + run.from, from + run.to);
      return { type: 'shown', text: [heading, ...sourceLines].join('\n'), span, reason: 'commit' };
    });
    return { from, to, segments: [createNoteSegment('blame: each commit, then its numbered lines'), ...segments] };
  });
}

function parseBlameLine(line: string): BlameLine | undefined {
  const [prefix, commit = '', lineNumber = ''] = BLAME_PREFIX.exec(line) ?? [];
  return prefix ? { commit, lineNumber, sourceOffset: prefix.length } : undefined;
}
