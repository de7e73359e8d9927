import { incrementCount } from '../../util/collections.ts';
import type { LineRange } from '../shared/line-ranges.ts';
import { type BuildOutputLine, skipEmptyLines } from './normalize-lines.ts';

/** A compiler's or linter's message. Its range is the message line, followed by its excerpt and notes. */
export interface Diagnostic extends LineRange {
  location: string;
  lineNumber: number;
  message: string;
  heading?: DiagnosticHeading;
}

/** A line that names the file or function of the diagnostics below it. */
export interface DiagnosticHeading {
  index: number;
  scope?: string;
  diagnostics: Diagnostic[];
}

/** `a.c:3:5: message`, `a.ts(3,5): message`, `a.ts:3:5 - message` and Maven's `[ERROR] A.java:[3,5] message`. */
const FILE_DIAGNOSTIC =
  /^(?<level>\[(?:ERROR|WARNING)\] |[ew]: )?(?<location>[^\s:(]+(?::\\[^\s:(]+)?\.\w+(?::\[?|\()(?<lineNumber>\d+)(?:[:,]\d+)*[\])]?)(?::| -)? +(?!note:|required )(?<message>\S.*)/;
/** ESLint and Stylelint print `3:5  warning  message` under the file's path. */
const INDENTED_DIAGNOSTIC = /^\s+(?<location>(?<lineNumber>\d+):\d+) +(?<message>(?:error|warning|[✖⚠]) .*)/;
const FILE_HEADING = /^(?:[A-Z]:)?[^\s:]+\.\w+$/;
const SCOPE_HEADING = /^\S+: In ((?:\w+ )?(?:function|constructor|destructor) .+):$/;
/** Unindented lines that continue a diagnostic: numbered source lines, carets and notes. */
const CONTINUATION = /^(?:\d+ |[\^~|]|(?:\S+ )?(?:note|help): )/;
/** What a build prints between the diagnostics of two files. Any other line may start another run or directory. */
const SEPARATOR =
  /^(?:\S*\/)?(?:gcc|g\+\+|cc|c\+\+|clang\+*)(?:-\d+)? +-|^\[ *\d+(?:%|\/\d+)\] |^ {2}(?:CC|CXX) |^\d+ (?:warning|error).* generated\.$|^g?make(?:\[\d+\])?: \*\*\* |^# \S+$/;

/**
 * Returns the diagnostics of each uninterrupted compiler or linter run. A diagnostic that is directly followed by an
 * unknown line is left out of `runs`, because that line may belong to it. `messageCounts` includes it.
 */
export function parseDiagnosticRuns(rows: readonly BuildOutputLine[]): {
  runs: Diagnostic[][];
  messageCounts: Map<string, number>;
} {
  const runs: Diagnostic[][] = [[]];
  const messageCounts = new Map<string, number>();
  let heading: DiagnosticHeading | undefined;
  for (let index = 0; index < rows.length; index = skipEmptyLines(rows, index + 1)) {
    const { text, hasPrefix } = rows[index] as BuildOutputLine;
    const run = runs.at(-1) as Diagnostic[];
    const diagnostic = parseDiagnostic(rows, index, heading);
    if (diagnostic) {
      diagnostic.heading?.diagnostics.push(diagnostic);
      run.push(diagnostic);
      incrementCount(messageCounts, diagnostic.message);
      index = diagnostic.to - 1;
      continue;
    }
    const scope = SCOPE_HEADING.exec(text)?.[1];
    const isHeading = scope || (FILE_HEADING.test(text) && INDENTED_DIAGNOSTIC.test(rows[index + 1]?.text ?? ''));
    if (hasPrefix || !(isHeading || SEPARATOR.test(text))) {
      if (run.at(-1)?.to === index) run.pop();
      if (run.length > 0) runs.push([]);
    }
    heading = isHeading && !hasPrefix ? { index, scope, diagnostics: [] } : undefined;
  }
  return { runs, messageCounts };
}

function parseDiagnostic(
  rows: readonly BuildOutputLine[],
  from: number,
  heading: DiagnosticHeading | undefined,
): Diagnostic | undefined {
  const { text, indent, hasPrefix, isTruncated } = rows[from] as BuildOutputLine;
  const file = heading && !heading.scope ? rows[heading.index]?.text : undefined;
  const groups = (file ? INDENTED_DIAGNOSTIC : FILE_DIAGNOSTIC).exec(text)?.groups;
  if (!groups || hasPrefix || isTruncated) return undefined;
  let to = from + 1;
  for (let index = skipEmptyLines(rows, to); index < rows.length; index = skipEmptyLines(rows, to)) {
    const row = rows[index] as BuildOutputLine;
    const isIndented = !file && row.indent > indent;
    if (SEPARATOR.test(row.text) || !(isIndented || CONTINUATION.test(row.text))) break;
    to = index + 1;
  }
  const { level = '', location = '', lineNumber, message = '' } = groups;
  return {
    from,
    to,
    location: file ? `${file}:${location}` : location,
    lineNumber: Number(lineNumber),
    // ESLint pads its columns to the widest message of each file.
    message: level + (file ? message.replace(/ {2,}/g, '  ') : message),
    heading,
  };
}
