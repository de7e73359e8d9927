import type { Lines } from '../../text/lines.ts';
import type { LineRange } from '../shared/line-ranges.ts';

/** One hunk, from its `@@` line to the end of its body. */
export interface Hunk extends LineRange {
  oldStart: number;
  newStart: number;
  /** The text after the second `@@`: the enclosing function. */
  section: string;
  body: string[];
  /** `false` if the body has fewer lines than the header declares. */
  isComplete: boolean;
}

export interface FileDiff extends LineRange {
  path: string;
  header: string[];
  hunks: Hunk[];
}

const GIT_HEADER =
  /^(index |(old|new|new file|deleted file) mode |(dis)?similarity |(rename|copy) (from|to) |--- |\+\+\+ |Binary files )/;
/** An agent can truncate inside a line, and the text after its notice may belong to another file. */
const TRUNCATION_NOTICE = /\d (tokens|chars|characters|lines) (truncated|omitted)/;
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)/s;

/** Parses the unified diffs in `lines`, skipping commit messages and other commands' output between them. */
export function parseFileDiffs({ all: lines }: Lines): FileDiff[] {
  const files: FileDiff[] = [];
  for (let from = 0; from < lines.length;) {
    let to = findHeaderEnd(lines, from);
    if (to === from) {
      from++;
      continue;
    }
    const header = lines.slice(from, to);
    const hunks: Hunk[] = [];
    for (let hunk = parseHunk(lines, to); hunk; hunk = parseHunk(lines, to)) {
      hunks.push(hunk);
      to = hunk.to;
    }
    files.push({ from, to, path: parseHeaderPath(header), header, hunks });
    from = to;
  }
  return files;
}

function findHeaderEnd(lines: readonly string[], from: number): number {
  if (lines[from]?.startsWith('diff --git ')) {
    let to = from + 1;
    while (GIT_HEADER.test(lines[to] ?? '') && !lines[to - 1]?.startsWith('+++ ')) to++;
    return to;
  }
  const isPlain =
    lines[from]?.startsWith('--- ') && lines[from + 1]?.startsWith('+++ ') && lines[from + 2]?.startsWith('@@ ');
  return isPlain ? from + 2 : from;
}

function parseHeaderPath(header: string[]): string {
  const pathLine = header.findLast((line) => /^(---|\+\+\+) (?!\/dev\/null)/.test(line));
  const path = pathLine ? pathLine.slice(4).split('\t')[0] : header[0]?.split(' b/').at(-1);
  return (path ?? '').trimEnd().replace(/^[ab]\//, '');
}

/** The header's line counts determine the end of the body, so a removed `-- x` is not parsed as a file header. */
function parseHunk(lines: readonly string[], from: number): Hunk | undefined {
  const [headerMatch, oldStart, oldCount = '1', newStart, newCount = '1', section = ''] =
    HUNK_HEADER.exec(lines[from] ?? '') ?? [];
  if (!headerMatch) return undefined;
  let [oldRemaining, newRemaining] = [Number(oldCount), Number(newCount)];
  let to = from + 1;
  for (; to < lines.length; to++) {
    // Some agents trim lines, which removes the leading space of an empty context line.
    const sign = lines[to]?.[0] ?? ' ';
    if (sign === '\\') continue;
    const [oldIncrement, newIncrement] = [Number(sign === ' ' || sign === '-'), Number(sign === ' ' || sign === '+')];
    if (
      oldIncrement + newIncrement === 0 ||
      oldIncrement > oldRemaining ||
      newIncrement > newRemaining ||
      TRUNCATION_NOTICE.test(lines[to] ?? '')
    )
      break;
    oldRemaining -= oldIncrement;
    newRemaining -= newIncrement;
  }
  const isComplete = oldRemaining + newRemaining === 0;
  return {
    from,
    to,
    oldStart: Number(oldStart),
    newStart: Number(newStart),
    section,
    body: lines.slice(from + 1, to),
    isComplete,
  };
}

export const isChangedLine = (line: string): boolean => line[0] === '+' || line[0] === '-';
