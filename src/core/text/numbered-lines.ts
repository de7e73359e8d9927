export const SPARSE_LINE_NUMBERS_NOTE = 'most line numbers are left out';

/** The source of line numbers: an agent's read tool, `nl` or `cat -n`, or `grep -n`. */
export type LineNumbering = 'tool' | 'nl' | 'grep';

const READ_TOOL_PREFIXES = [/^ *(\d{1,7})(?:\t|$)/, /^ *(\d{1,7})→/, /^(\d{1,7}):(?: |$)/, /^(\d{1,7})\|(?: |$)/];
const PREFIXES_BY_NUMBERING: Record<LineNumbering, RegExp[]> = {
  tool: READ_TOOL_PREFIXES,
  nl: [/^ *(\d{1,7})\t/],
  grep: [/^(\d{1,7})[:-]/],
};

/** Returns the line number pattern. A tool's must match `firstLine`, since later lines may be the file's own text. */
export function getNumberPrefix(numbering: LineNumbering | undefined, firstLine: string): RegExp | undefined {
  if (!numbering) return undefined;
  return PREFIXES_BY_NUMBERING[numbering].find((prefix) => numbering !== 'tool' || prefix.test(firstLine));
}

/** Whether a reader could take the start of this line for a line number. */
export const looksNumbered = (line: string, prefix: RegExp): boolean =>
  prefix.test(line) || READ_TOOL_PREFIXES.some((other) => other.test(line));

export interface NumberedLine {
  number?: number;
  /** The line without its number. */
  content: string;
}

export function splitLineNumber(line: string, prefix: RegExp | undefined): NumberedLine {
  const match = prefix?.exec(line);
  return match ? { number: Number(match[1]), content: line.slice(match[0].length) } : { content: line };
}

/** Returns the line number pattern only if the call added it. Some read tools add none, and a file may begin with "1: ". */
export function detectNumberPrefix(lines: readonly string[], numbering: LineNumbering | undefined): RegExp | undefined {
  const prefix = getNumberPrefix(numbering, lines[0] ?? '');
  return numbering !== 'tool' || isFullyNumbered(lines, prefix) ? prefix : undefined;
}

/** An agent may add a closing line or two of its own. */
const MAX_TRAILING_LINES = 3;

export function isFullyNumbered(lines: readonly string[], prefix: RegExp | undefined): boolean {
  const firstNumber = splitLineNumber(lines[0] ?? '', prefix).number;
  if (firstNumber === undefined) return false;
  const end = lines.findIndex((line, index) => splitLineNumber(line, prefix).number !== firstNumber + index);
  return end === -1 || (end > MAX_TRAILING_LINES && end >= lines.length - MAX_TRAILING_LINES);
}
