import type { Lines } from '../../text/lines.ts';

/** A line of build output without its runner prefix and trailing whitespace. */
export interface BuildOutputLine {
  text: string;
  hasPrefix: boolean;
  /** `Infinity` for an empty line, so that it never ends the enclosing block. */
  indent: number;
  /** `text` is only the start of the line, so no pattern may claim it. */
  isTruncated: boolean;
}

/** The prefix that CI systems, Docker, task runners and test workers add to each output line. */
export const RUNNER_PREFIX =
  /(?:[^\t]{1,80}\t[^\t]{1,80}\t)?\ufeff?\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]? ?|#\d+ \d+\.\d+ |\[[a-z][\w-]*(?::[\w:-]+)?\] (?:\[ *\d+%\] )?|(?:@?[\w./-]+[ :](?:build|test|lint|check|typecheck|install)[\w:-]*: ){1,3}/;
const LEADING_RUNNER_PREFIX = new RegExp(`^(?:${RUNNER_PREFIX.source})`);
/** Bounds the cost of every pattern that is matched against a line. */
const MAX_LINE_CHARS = 500;

export function normalizeBuildLines(lines: Lines): BuildOutputLine[] {
  return lines.all.map((line) => {
    const lineStart = line.slice(0, MAX_LINE_CHARS);
    const prefixLength = LEADING_RUNNER_PREFIX.exec(lineStart)?.[0].length ?? 0;
    const text = lineStart.slice(prefixLength).trimEnd();
    const indent = text === '' ? Infinity : text.search(/\S/);
    return { text, hasPrefix: prefixLength > 0, indent, isTruncated: line.length > MAX_LINE_CHARS };
  });
}

/** Returns the index of the first line from `from` that is not empty, or the line count. */
export function skipEmptyLines(rows: readonly BuildOutputLine[], from: number): number {
  let index = from;
  while (rows[index]?.text === '') index++;
  return index;
}

/** Returns the exclusive end of the lines that are indented under line `from`, without trailing empty lines. */
export function findIndentedBlockEnd(rows: readonly BuildOutputLine[], from: number): number {
  const indent = rows[from]?.indent ?? 0;
  let end = from + 1;
  for (let index = end; (rows[index]?.indent ?? -1) > indent; index++) if (rows[index]?.text) end = index + 1;
  return end;
}
