import type { Lines } from '../../text/lines.ts';
import { createNoteSegment } from '../segments.ts';
import { findLineRuns, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import { formatDirectoryLine, getBaseName, getDirectoryPrefix } from '../shared/paths.ts';
import type { CompressorContext } from '../types.ts';

/** A name alone. The current branch, and a line with a hash or a target, stay as they are. */
const REF_LINE = /^(?: {2})?([\w@][^\s:"]*)$/;
const REF_PROGRAM = /^git (branch|tag|for-each-ref)$/;
const MIN_REF_COUNT = 8;

/** Joins adjacent branches or tags with the same prefix, which keeps the order of `--sort`. */
export function rewriteRefs(lines: Lines, { callInfo: { actions, programs } }: CompressorContext): LineRewrite[] {
  if (actions.length > 1 || !programs.some((program) => REF_PROGRAM.test(program))) return [];
  return findLineRuns(lines, MIN_REF_COUNT, (line) => REF_LINE.exec(line)?.[1]).map(({ from, to, rows }, index) => {
    const text = splitRangeByKey({ from: 0, to: rows.length }, (row) => getDirectoryPrefix(rows[row] ?? ''))
      .map((group) => formatDirectoryLine(group.key, rows.slice(group.from, group.to).map(getBaseName)))
      .join('\n');
    const legend = index === 0 ? [createNoteSegment('adjacent names with the same prefix share a line')] : [];
    return { from, to, segments: [...legend, { type: 'shown', text, span: lines.getRange(from, to), reason: 'name' }] };
  });
}
