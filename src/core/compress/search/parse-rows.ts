import { getBaseName } from '../shared/paths.ts';

/** One match or context line of search output. */
export interface SearchMatchLine {
  /** Index among the payload's lines. */
  lineIndex: number;
  /** Empty under a heading, and in a search of one file. */
  path: string;
  /** Empty when the search printed no line numbers. */
  number: string;
  isMatch: boolean;
  text: string;
}

/** Prefixes are searched in this many leading characters, which bounds the cost of the patterns below. */
const MAX_PREFIX_CHARS = 500;
/** A path may contain single spaces and colons, but not the punctuation of code or prose. */
const PATH = /^(?!\d+[:-](?:\s|$)|\d+:)[^\s"'`<>|*;=:](?:[^\s"`<>|*;:]|:(?![\s/])| (?![\s(-]))*$/;
const HAS_DIRECTORY_OR_EXTENSION = /[/\\]|\.[A-Za-z]\w*$|^[A-Z][A-Za-z]+$/;
/** A log timestamp such as `2027/01/02 13:19:23` has the same form as a match. */
const SENTENCE_OR_TIME = / [^ ./\\]*$|[T:[]\d\d$/;
const NUMBERED_MATCH = /:(\d{1,9}):/;
const NUMBERED_CONTEXT = /-(\d{1,9})(?=-)/g;
const UNNUMBERED_MATCH = /^((?:[A-Za-z]:)?[^\s:]+):(?!\d+\r?$|\r?$|\/\/\w)/;
const UNNUMBERED_CONTEXT = /^(\S+?\.[A-Za-z]\w{0,9})-/;
const FILE_WITH_EXTENSION = /^\S+\.[A-Za-z]{1,8}$/;
/** Rows without a path: grep's own, then Gemini CLI's, OpenCode's and Copilot CLI's. */
const PATHLESS_PATTERNS = [
  /^(\d{1,9})([:-])/,
  /^L(\d{1,9})([:-]) ?/,
  /^ {2}Line (\d{1,9})(:) ?/,
  /^ {2}(\d{1,9})([:-]) /,
];

export const looksLikePath = (text: string): boolean =>
  text.length <= MAX_PREFIX_CHARS &&
  HAS_DIRECTORY_OR_EXTENSION.test(text) &&
  PATH.test(text) &&
  !SENTENCE_OR_TIME.test(text);

/** Parses each line as a row with a path. Other lines give `undefined`. */
export function parseRowsWithPaths(lines: readonly string[]): (SearchMatchLine | undefined)[] {
  let knownPath = '';
  const numberedRows = lines.map((line, lineIndex) => {
    const row = parseNumberedMatch(line, lineIndex, knownPath);
    knownPath = row?.path ?? knownPath;
    return row;
  });
  const hasNumbers = numberedRows.filter(Boolean).length * 10 > lines.length;
  const matchRows = hasNumbers
    ? numberedRows
    : lines.map((line, lineIndex) => numberedRows[lineIndex] ?? parseUnnumberedMatch(line, lineIndex));
  const fileNames = new Set([...new Set(matchRows.map((matchRow) => matchRow?.path ?? ''))].map(getBaseName));
  // A context line's text may contain `:12:`, so a file name known from other matches takes precedence.
  return lines.map(
    (line, lineIndex) => parseContextRow(line, lineIndex, fileNames, matchRows[lineIndex]) ?? matchRows[lineIndex],
  );
}

export function parsePathlessRow(line: string, lineIndex: number): SearchMatchLine | undefined {
  for (const pattern of PATHLESS_PATTERNS) {
    const [prefix, number = '', sign] = pattern.exec(line) ?? [];
    if (prefix) return { lineIndex, path: '', number, isMatch: sign === ':', text: line.slice(prefix.length) };
  }
  return undefined;
}

function parseNumberedMatch(line: string, lineIndex: number, knownPath: string): SearchMatchLine | undefined {
  const match = NUMBERED_MATCH.exec(line.slice(0, MAX_PREFIX_CHARS));
  if (!match?.index) return undefined;
  const path = line.slice(0, match.index);
  if (path !== knownPath && !looksLikePath(path)) return undefined;
  return { lineIndex, path, number: match[1] ?? '', isMatch: true, text: line.slice(match.index + match[0].length) };
}

function parseUnnumberedMatch(line: string, lineIndex: number): SearchMatchLine | undefined {
  const path = UNNUMBERED_MATCH.exec(line.slice(0, MAX_PREFIX_CHARS))?.[1];
  if (!path || !/[/\\.]/.test(path) || !looksLikePath(path)) return undefined;
  return { lineIndex, path, number: '', isMatch: true, text: line.slice(path.length + 1) };
}

function parseContextRow(
  line: string,
  lineIndex: number,
  fileNames: ReadonlySet<string>,
  matchRow?: SearchMatchLine,
): SearchMatchLine | undefined {
  const linePrefix = matchRow ? matchRow.path : line.slice(0, MAX_PREFIX_CHARS);
  if (!linePrefix.includes('-')) return undefined;
  for (const { 0: numberText, 1: number = '', index } of linePrefix.matchAll(NUMBERED_CONTEXT)) {
    const path = line.slice(0, index);
    const isFile = fileNames.has(getBaseName(path)) || (!matchRow && FILE_WITH_EXTENSION.test(path));
    if (isFile && looksLikePath(path))
      return { lineIndex, path, number, isMatch: false, text: line.slice(index + numberText.length + 1) };
  }
  const path = matchRow?.number ? undefined : UNNUMBERED_CONTEXT.exec(linePrefix)?.[1];
  if (!path || !fileNames.has(getBaseName(path)) || !looksLikePath(path)) return undefined;
  return { lineIndex, path, number: '', isMatch: false, text: line.slice(path.length + 1) };
}
