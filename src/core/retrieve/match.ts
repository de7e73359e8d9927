import { runInNewContext } from 'node:vm';
import { getErrorCode, getErrorMessage, HeadroomError } from '../errors.ts';
import { alignToCodePoint, stripCarriageReturn } from '../text/lines.ts';
import { formatPlainCount } from '../util/format.ts';
import type { Retrieval } from './schema.ts';

const MAX_PATTERN_CHARS = 2000;
const MATCH_TIMEOUT_MS = 3000;
/** Of a longer line, only the text around each occurrence is returned. */
const MAX_LINE_CHARS = 1000;
const EXCERPT_CONTEXT_CHARS = 120;
/** The flag group of PCRE and Python, which JavaScript accepts only in the form `(?i:…)`. */
const IGNORE_CASE_PREFIX = '(?i)';

/** The occurrences in one text, as flat start and end offsets. */
type Occurrences = number[];

/** Compiles the `match` or `regex` argument. Returns `undefined` if `retrieval` has neither. */
export function compileMatchPattern({ match, regex }: Retrieval): RegExp | undefined {
  if (match && regex) throw new HeadroomError('invalid_request', 'Give match or regex, not both.');
  const source = match || regex;
  if (!source) return undefined;
  if (source.length > MAX_PATTERN_CHARS) {
    throw new HeadroomError(
      'invalid_request',
      `The pattern has ${source.length} characters. The limit is ${MAX_PATTERN_CHARS}.`,
    );
  }
  if (source.includes('\n')) {
    throw new HeadroomError(
      'invalid_request',
      'The pattern contains a line break, but lines are matched one at a time.',
    );
  }
  return match ? new RegExp(RegExp.escape(match), 'giu') : compileRegex(source);
}

function compileRegex(source: string): RegExp {
  // JavaScript reads these as literal text, which would silently give a wrong count.
  const [foreignSyntax] = /\[:[a-z]+:\]|(?<!\\)\\[AZzhQ]|(?<!\\)\\\|(?=[^\s\\|])(?<=\w..)/.exec(source) ?? [];
  if (foreignSyntax) {
    const hint = 'Use JavaScript syntax: \\d, \\w, \\s, ^, $, a|b, and [|] for a literal bar.';
    throw new HeadroomError('invalid_request', `The regex has "${foreignSyntax}" from another dialect. ${hint}`);
  }
  const [, delimitedBody, delimitedFlags = ''] = /^\/(.+)\/([gimu]+)$/.exec(source) ?? [];
  const ignoresCase = source.startsWith(IGNORE_CASE_PREFIX) || delimitedFlags.includes('i');
  const body = delimitedBody ?? source.replace(/^\(\?i\)/, '');
  try {
    // Unicode mode is needed for \p{…}, but it rejects common escapes such as \-.
    return new RegExp(body, `g${ignoresCase ? 'i' : ''}${/\\[pPu]\{/.test(body) ? 'u' : ''}`);
  } catch (error) {
    throw new HeadroomError('invalid_request', `${getErrorMessage(error)}. For literal text, use match.`);
  }
}

/** Returns the occurrences of `pattern` in each of `texts`. Throws if that takes longer than the timeout. */
export function findOccurrences(texts: readonly string[], pattern: RegExp): Occurrences[] {
  const scanTexts = () =>
    texts.map((text) => {
      const offsets: Occurrences = [];
      for (const { 0: occurrence, index } of text.matchAll(pattern)) offsets.push(index, index + occurrence.length);
      return offsets;
    });
  try {
    // Only a script's timeout can interrupt a regular expression that backtracks.
    return runInNewContext('scanTexts()', { scanTexts }, { timeout: MATCH_TIMEOUT_MS });
  } catch (error) {
    if (getErrorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new HeadroomError(
      'invalid_request',
      `The pattern was stopped after ${MATCH_TIMEOUT_MS / 1000} s without a result. Avoid nested repetition such as (a+)+, or use match.`,
    );
  }
}

/** Formats every line of `lines` that matches `pattern`, in order, under the exact count. */
export function formatMatchingLines(lines: readonly string[], firstLineIndex: number, pattern: RegExp): string {
  const texts = lines.map(stripCarriageReturn);
  const rows: string[] = [];
  let lineCount = 0;
  let occurrenceCount = 0;
  for (const [index, offsets] of findOccurrences(texts, pattern).entries()) {
    if (offsets.length === 0) continue;
    lineCount++;
    occurrenceCount += offsets.length / 2;
    for (const excerpt of extractExcerpts(texts[index] ?? '', offsets))
      rows.push(`${firstLineIndex + index + 1}: ${excerpt}`);
  }
  const details = [
    occurrenceCount > lineCount && formatPlainCount(occurrenceCount, 'occurrence'),
    pattern.ignoreCase ? 'ignoring case' : 'case-sensitive',
  ];
  const heading = `${lineCount} of ${formatPlainCount(lines.length, 'line')} match (${details.filter(Boolean).join(', ')})`;
  return [heading, ...rows].join('\n');
}

/** Returns `line`, or for a long one the text around each occurrence. Overlapping excerpts are joined. */
function extractExcerpts(line: string, offsets: Occurrences): string[] {
  if (line.length <= MAX_LINE_CHARS) return [line];
  const ranges: [start: number, end: number][] = [];
  for (let index = 0; index < offsets.length; index += 2) {
    const start = alignToCodePoint(line, Math.max(0, (offsets[index] ?? 0) - EXCERPT_CONTEXT_CHARS));
    const end = alignToCodePoint(line, Math.min(line.length, (offsets[index + 1] ?? 0) + EXCERPT_CONTEXT_CHARS));
    const previous = ranges.at(-1);
    if (previous && start <= previous[1]) previous[1] = end;
    else ranges.push([start, end]);
  }
  return ranges.map(
    ([start, end]) => `${start > 0 ? '…' : ''}${line.slice(start, end)}${end < line.length ? '…' : ''}`,
  );
}
