import type { Lines } from '../../text/lines.ts';
import { createNoteSegment, createTextSegment } from '../segments.ts';
import { applyRewrites, type LineRange, type LineRewrite, splitRangeByKey } from '../shared/line-ranges.ts';
import type { CharRange, Segment } from '../types.ts';
import { type Hunk, isChangedLine } from './parse.ts';
import type { RenameEncoder } from './renames.ts';

/** Shorter text costs less than a reference to it. */
const MIN_REFERENCED_CHARS = 160;
const HUNK_RANGES = /^@@ \S+ \S+ @@/g;

/** Formats the hunks of one diff, in order. It refers back to identical text, and can trim context. */
export class HunkFormatter {
  /** The context lines that `format` omitted. */
  readonly omittedSpans: CharRange[] = [];
  readonly #lines: Lines;
  readonly #renames: RenameEncoder;
  readonly #shouldTrimContext: boolean;
  readonly #sourcesByText = new Map<string, { description: string; source: CharRange }>();

  constructor(lines: Lines, shouldTrimContext: boolean, renames: RenameEncoder) {
    this.#renames = renames;
    this.#lines = lines;
    this.#shouldTrimContext = shouldTrimContext;
  }

  format(hunk: Hunk, path: string): Segment[] {
    const body = (this.#shouldTrimContext && findEssentialLines(hunk)) || { from: hunk.from + 1, to: hunk.to };
    const { header, newStart } = this.#formatHeader(hunk, body);
    const location = `the hunk at +${newStart} of ${path} above`;
    const bodyReference = this.#findReference(body);
    if (bodyReference) return [header, bodyReference];

    const blocks = splitRangeByKey(body, (index) => isChangedLine(this.#lines.all[index] ?? ''));
    const changes = blocks.filter(({ key: isChange }) => isChange);
    const rewrites = changes.flatMap((change, index): LineRewrite | [] => {
      const replacement = this.#renames.encode(change) ?? this.#findReference(change);
      if (replacement) return { ...change, segments: [replacement] };
      const name = changes.length > 1 ? `block ${index + 1} of the changed lines` : 'the changed lines';
      this.#addSource(change, `same lines as ${name} in ${location}`);
      return [];
    });
    if (rewrites.length === 0) this.#addSource(body, `same lines as ${location}`);
    return [header, ...applyRewrites(this.#lines, rewrites, body, 'change')];
  }

  /** Recomputes the header for `body`, so that its line numbers are true of the lines shown. */
  #formatHeader(hunk: Hunk, body: LineRange): { header: Segment; newStart: number } {
    const header = createTextSegment(this.#lines, hunk.from, hunk.from + 1, 'change');
    if (body.to - body.from === hunk.body.length) return { header, newStart: hunk.newStart };
    const skippedCount = body.from - hunk.from - 1;
    if (skippedCount > 0) this.omittedSpans.push(this.#lines.getRange(hunk.from + 1, body.from));
    if (body.to < hunk.to) this.omittedSpans.push(this.#lines.getRange(body.to, hunk.to));
    const keptLines = this.#lines.all.slice(body.from, body.to);
    const countLinesExcept = (sign: string): number => keptLines.filter((line) => line[0] !== sign).length;
    const [oldStart, newStart] = [hunk.oldStart + skippedCount, hunk.newStart + skippedCount];
    const text = `@@ -${oldStart},${countLinesExcept('+')} +${newStart},${countLinesExcept('-')} @@${hunk.section}`;
    return { header: { ...header, text, syntax: HUNK_RANGES }, newStart };
  }

  #findReference({ from, to }: LineRange): Segment | undefined {
    const match = this.#sourcesByText.get(this.#lines.slice(from, to));
    if (!match) return undefined;
    const note = createNoteSegment(match.description, this.#lines.getRange(from, to));
    return { ...note, repeat: { source: match.source, count: 1 } };
  }

  #addSource({ from, to }: LineRange, description: string): void {
    const text = this.#lines.slice(from, to);
    if (text.length >= MIN_REFERENCED_CHARS)
      this.#sourcesByText.set(text, { description, source: this.#lines.getRange(from, to) });
  }
}

/**
 * Returns the changes of `hunk` with one context line at each end, and back to the line that encloses the first change,
 * which says what is being changed. Returns `undefined` if the hunk is incomplete or has no changed line.
 */
function findEssentialLines({ from, body, isComplete }: Hunk): LineRange | undefined {
  const firstChange = body.findIndex(isChangedLine);
  if (!isComplete || firstChange === -1 || body.some((line) => line[0] === '\\')) return undefined;
  const getIndent = (line = ''): number => line.slice(1).search(/\S/);
  const changeIndent = getIndent(body[firstChange]);
  const enclosingLine = body
    .slice(0, firstChange)
    .findLastIndex((line) => getIndent(line) !== -1 && getIndent(line) < changeIndent);
  const start = enclosingLine === -1 ? Math.max(0, firstChange - 1) : enclosingLine;
  const end = Math.min(body.length, body.findLastIndex(isChangedLine) + 2);
  return { from: from + 1 + start, to: from + 1 + end };
}
