import { extractSearchTerms } from '../../text/bm25.ts';
import { detectSeverity } from '../shared/severity.ts';
import { findTimestampEnd } from '../shared/timestamp.ts';
import type { LineRoles } from './known-patterns.ts';
import { type BuildOutputLine, findIndentedBlockEnd } from './normalize-lines.ts';
import { reportsProblem } from './vocabulary.ts';

/** Fewer passing tests are kept: they cost little, and are often the reason that the agent ran the tests. */
const MIN_PASSED_LINES = 6;
const MAX_LINES_PER_IDENTIFIER = 8;
const MAX_IDENTIFIER_COUNT = 16;
const MIN_IDENTIFIER_CHARS = 8;
const MAX_QUERY_CHARS = 2000;
const IDENTIFIER = /\w[\w./-]*(?:[a-z][A-Z]|[_./-]\w)[\w./-]*/g;

const DURATION =
  /(?:duration_ms: (?<milliseconds>[\d.]+)|(?<![\w.])(?<amount>\d[\d.]*) ?(?<unit>ms|s|sec)\b)(?!.*\d ?m?s\b)/;
const SLOW_TESTS = { maxCount: 3, minDurationMs: 200 };

/** A source location, in the notation of any compiler, linter or stack trace. */
const SOURCE_LOCATION = /\w\.[a-z]\w{0,6}(?::\[?\d|\(\d|"?,? line \d|:line \d)|^\s+\d+:\d+ /i;
/** A source excerpt or caret line, a finding with a rule code, a benchmark, or a row of a tree, table or diff. */
const REPORT_ROW =
  /^\s*(?:\d*\s*[|│]|[\^~]|(?:help|note|warning)\b|[A-Z]{1,4}\d{3,5}\b|Benchmark\S+\s+\d|[-+~↓○] )|[├└]─|[+\\`]--? \S|[^|]\|[^|]+\||\d%|\bbench: /i;

/** Returns the indexes of the lines that stay even if they match a pattern. */
export function findNotableLines(rows: readonly BuildOutputLine[], roles: LineRoles, query: string): number[] {
  const passedIndexes = [...roles.keys()].filter((index) => roles[index] === 'passed');
  const notableTests = passedIndexes.length < MIN_PASSED_LINES ? passedIndexes : findSlowTests(rows, roles);
  return [...notableTests, ...findQueryMatches(rows, query)];
}

/** Returns the lines that contain a test, file or package named in `query`, unless the name is on too many lines. */
function findQueryMatches(rows: readonly BuildOutputLine[], query: string): number[] {
  const identifiers = query.slice(0, MAX_QUERY_CHARS).match(IDENTIFIER) ?? [];
  const terms = extractSearchTerms(identifiers.join(' ')).filter((term) => term.length >= MIN_IDENTIFIER_CHARS);
  if (terms.length === 0) return [];
  const lowercaseLines = rows.map((row) => row.text.toLowerCase());
  return terms.slice(0, MAX_IDENTIFIER_COUNT).flatMap((term) => {
    const indexes = [...lowercaseLines.keys()].filter((index) => lowercaseLines[index]?.includes(term));
    return indexes.length <= MAX_LINES_PER_IDENTIFIER ? indexes : [];
  });
}

/** Returns the lines of the slowest passing tests. */
function findSlowTests(rows: readonly BuildOutputLine[], roles: LineRoles): number[] {
  const tests = rows.flatMap(({ text }, index) => {
    const { milliseconds, amount, unit } = (roles[index] === 'passed' && DURATION.exec(text)?.groups) || {};
    const durationMs = Number(milliseconds ?? amount) * (unit?.startsWith('s') ? 1000 : 1);
    // TAP prints the duration two lines below the name.
    return durationMs >= SLOW_TESTS.minDurationMs
      ? { durationMs, indexes: milliseconds ? [index - 2, index - 1, index] : [index] }
      : [];
  });
  tests.sort((a, b) => b.durationMs - a.durationMs);
  return tests.slice(0, SLOW_TESTS.maxCount).flatMap((test) => test.indexes);
}

/**
 * Returns a 1 for each line without a role that no summary or selection may replace: failure reports, problems with the lines that are
 * indented under them, source locations, and rows of a report. An application's log lines are not findings.
 */
export function findRequiredLines(
  rows: readonly BuildOutputLine[],
  roles: LineRoles,
  reportLines: Uint8Array,
): Uint8Array {
  const requiredLines = reportLines.slice();
  let blockEnd = 0;
  for (const [index, { text }] of rows.entries()) {
    if (index < blockEnd || roles[index] || requiredLines[index] || text === '' || findTimestampEnd(text)) continue;
    if (SOURCE_LOCATION.test(text) || reportsProblem(text) || detectSeverity(text) === 'error') {
      blockEnd = findIndentedBlockEnd(rows, index);
      for (let inner = index; inner < blockEnd; inner++) if (!roles[inner]) requiredLines[inner] = 1;
    } else if (REPORT_ROW.test(text)) requiredLines[index] = 1;
  }
  return requiredLines;
}
