import { type BuildOutputLine, RUNNER_PREFIX, skipEmptyLines } from './normalize-lines.ts';
import type { BuildTool } from './tools/types.ts';
import { hasTestStatusMarker, reportsProblem } from './vocabulary.ts';

/** What a pattern proves about a line. */
export type LineRole = 'passed' | 'cached' | 'progress';
/** The role of each line, or `undefined` if the line stays. */
export type LineRoles = (LineRole | undefined)[];

const PATTERN_KEYS = ['passed', 'cached', 'progress', 'started', 'finished', 'details'] as const;
type PatternKey = (typeof PATTERN_KEYS)[number];

const PREFIXED_EMPTY_LINE = new RegExp(`(?:${RUNNER_PREFIX.source})\\s*`);
/** The heading of a failure report, in which a test's own output may imitate any line. */
const REPORT_START =
  /^=+ (?:FAILURES|ERRORS) =+$|^(?:FAIL|ERROR): \w+ \(|^\s*FAIL +\S+\.[cm]?[jt]sx?\b|^\s*\d+ failing$|^✖ failing tests:|^---- \S.* ----$|^Failures:$|^There (?:was|were) \d+ (?:failure|error)|^panic: |^WARNING: DATA RACE/;
/** The totals of a run, the result of the next test file or package, or the next CI step. */
const REPORT_END =
  /^=+ .*(?:passed|failed|summary).* =+$|^Ran \d+ tests?|^\s*(?:Test Suites:|Test Files |PASS +\S)|^test result: |^(?:FAIL|ok {2})\t|^\d+ (?:examples|runs|tests),|^Tests: |^##\[|^The command "/;

const compiledPatterns = new WeakMap<BuildTool, ReturnType<typeof compilePatterns>>();

function compilePatterns(tool: BuildTool) {
  const joinSources = (patterns: RegExp[] = []) => patterns.map(({ source }) => source).join('|') || '(?!)';
  const entries = PATTERN_KEYS.map((key) => [key, new RegExp(`^(?:${joinSources(tool[key])})$`)]);
  const omissible = joinSources(PATTERN_KEYS.flatMap((key) => (key === 'finished' ? [] : (tool[key] ?? []))));
  return {
    ...(Object.fromEntries(entries) as Record<PatternKey, RegExp>),
    rawLine: new RegExp(`(?:${RUNNER_PREFIX.source})?(?:${omissible})\\s*`),
  };
}

function getPatterns(tool: BuildTool) {
  if (!compiledPatterns.has(tool)) compiledPatterns.set(tool, compilePatterns(tool));
  return compiledPatterns.get(tool) as ReturnType<typeof compilePatterns>;
}

/** Returns the patterns that the omitted lines of `tools` match, including their runner prefix. */
export const getRawLinePatterns = (tools: readonly BuildTool[]): RegExp[] => [
  ...tools.map((tool) => getPatterns(tool).rawLine),
  PREFIXED_EMPTY_LINE,
];

/** Returns a 1 for each line in a test runner's failure report. */
export function findReportLines(rows: readonly BuildOutputLine[]): Uint8Array {
  let isInReport = false;
  return Uint8Array.from(rows, ({ text }) => {
    isInReport = REPORT_START.test(text) || (isInReport && !REPORT_END.test(text));
    return Number(isInReport);
  });
}

/** Gives a role to each line outside `reportLines` that fully matches a success or progress pattern of `tools`. */
export function matchKnownPatterns(
  rows: readonly BuildOutputLine[],
  tools: readonly BuildTool[],
  reportLines: Uint8Array,
): LineRoles {
  const toolPatterns = tools.map(getPatterns);
  function matchLine(key: PatternKey, index: number): RegExpExecArray | undefined {
    const row = rows[index];
    if (!row?.text || row.isTruncated || reportLines[index]) return undefined;
    for (const patterns of toolPatterns) {
      const match = patterns[key].exec(row.text);
      if (match) return isContradicted(row, key) ? undefined : match;
    }
    return undefined;
  }
  const getTaskName = (key: PatternKey, index: number) => matchLine(key, index)?.slice(1).find(Boolean);

  const roles: LineRoles = [];
  for (const index of rows.keys()) {
    const isDetail = roles[index - 1] === 'passed' && matchLine('details', index);
    roles.push(isDetail ? 'passed' : (['passed', 'cached', 'progress'] as const).find((key) => matchLine(key, index)));
  }

  matchTaskStarts(rows, roles, getTaskName);
  return roles;
}

/** Gives the start of each task the role of its end. A task that hung, failed or printed something keeps its start. */
function matchTaskStarts(
  rows: readonly BuildOutputLine[],
  roles: LineRoles,
  getTaskName: (key: PatternKey, index: number) => string | undefined,
): void {
  const endIndexes = new Map<string, number>();
  let nextUnknownIndex = Infinity;
  for (let index = rows.length - 1; index >= 0; index--) {
    const [startedTask, finishedTask] = [getTaskName('started', index), getTaskName('finished', index)];
    const endIndex = startedTask === undefined ? undefined : endIndexes.get(startedTask);
    if (finishedTask) endIndexes.set(finishedTask, index);
    else if (endIndex !== undefined) {
      const nextIndex = skipEmptyLines(rows, index + 1);
      const isSuite = (rows[nextIndex]?.indent ?? 0) > (rows[index]?.indent ?? 0);
      if (nextUnknownIndex > (isSuite ? endIndex : nextIndex)) roles[index] = roles[endIndex] ?? 'progress';
    } else if (rows[index]?.text && !roles[index] && !startedTask) nextUnknownIndex = index;
  }
}

/** A test's name may contain any word. In a prefixed line, it cannot be told from the output of a parallel task. */
function isContradicted({ text, hasPrefix }: BuildOutputLine, key: PatternKey): boolean {
  const namesTest = key === 'passed' || key === 'finished' || /^\s*(?:===|# Subtest:) /.test(text);
  return namesTest && !hasPrefix ? hasTestStatusMarker(text) : reportsProblem(text);
}

/**
 * Removes the role of each line that introduces a shown line: the test or package above indented output, and the last
 * line of a run that ended without a result.
 */
export function keepHeadings(rows: readonly BuildOutputLine[], roles: LineRoles): void {
  for (const [index, row] of rows.entries()) {
    if (!roles[index]) continue;
    const nextIndex = skipEmptyLines(rows, index + 1);
    const nextRow = rows[nextIndex];
    const isHeading = nextIndex === index + 1 && !roles[nextIndex] && nextRow && nextRow.indent > row.indent;
    if (isHeading || !nextRow) roles[index] = undefined;
  }
}
