import type { CharRange, ContentKind } from '../compress/types.ts';
import { decodeEscapes } from '../text/escapes.ts';
import { type GroupMask, IN_CELL } from './groups.ts';
import { quoteRange, Rejection } from './rejection.ts';
import type { VisibleText } from './visible-text.ts';
import { FAILURE_HINT, reportsFailure } from './vocabulary.ts';

/** Identifiers, numbers and dates, which do not make a failure distinct. */
const VARIABLE_TOKEN =
  /(?<![^\s"'=,|()[\]])[^\s"'=,|()[\]]*\d[^\s"'=,|()[\]]*|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b/g;
const JSON_FIELD = /"([\w.@-]{1,40})"\s*:\s*"((?:[^"\\]|\\.)+)"/g;
const ERROR_KEY = /^(?:last_?)?(?:err|error|exception|failure)(?:_?(?:message|msg|reason))?$/i;
const STATUS_KEY = /(?:status|state|level|severity|result|outcome|conclusion|phase)$/i;
const MESSAGE_KEY = /^(?:message|msg|reason)$/i;
/** A table cell that is a status, as opposed to free text that mentions a failure. */
const STATUS_CELL = /(?<=^|[,;|\t"]| {2}|\| )[A-Za-z]+(?=$|[,;|\t"\r]| {2}| \|)/gm;

/**
 * Checks that the message of each failure in the omitted `range` is visible. `groupMask` marks the cells of group
 * summaries: a cell of one word is a parameter of the message, and its summary is checked separately.
 */
export function verifyFailuresVisible(
  text: string,
  range: CharRange,
  kind: ContentKind,
  groupMask: GroupMask | undefined,
  visibleText: VisibleText,
): void {
  const omittedText = text.slice(...range);
  const hint = new RegExp(FAILURE_HINT);
  for (let match = hint.exec(omittedText); match; match = hint.exec(omittedText)) {
    const lineStart = omittedText.lastIndexOf('\n', match.index) + 1;
    const lineEnd = omittedText.indexOf('\n', match.index);
    hint.lastIndex = lineEnd === -1 ? omittedText.length : lineEnd;
    const line = omittedText.slice(lineStart, hint.lastIndex);
    const hiddenPhrase = extractFailurePhrases(line, range[0] + lineStart, kind, groupMask).find(
      (phrase) => !visibleText.containsPhrase(phrase.replace(VARIABLE_TOKEN, '\n')),
    );
    if (hiddenPhrase !== undefined)
      throw new Rejection('failure', `"${hiddenPhrase}" of ${quoteRange(line, [0, line.length])} is not shown.`);
  }
}

function extractFailurePhrases(
  line: string,
  lineOffset: number,
  kind: ContentKind,
  mask: GroupMask | undefined,
): string[] {
  if (kind === 'json' || /^\s*\{"/.test(line)) return extractFailedFields(line);
  if (kind === 'table') return (line.match(STATUS_CELL) ?? []).filter(reportsFailure);
  if (!reportsFailure(line)) return [];
  if (!mask) return [line];
  const phrases: string[] = [];
  for (let start = 0, end = 0; start < line.length; start = end) {
    end = mask.findCellBoundary(lineOffset + start, lineOffset + line.length) - lineOffset;
    const phrase = line.slice(start, end);
    if (!mask.has(IN_CELL, lineOffset + start) || /\p{L} \p{L}/u.test(phrase) || reportsFailure(phrase))
      phrases.push(phrase);
  }
  return phrases;
}

/** Returns the values of error fields and of failed statuses, with the message that follows such a status. */
function extractFailedFields(line: string): string[] {
  let isFailed = false;
  return [...line.matchAll(JSON_FIELD)].flatMap(([, key = '', value = '']) => {
    if (STATUS_KEY.test(key)) isFailed = reportsFailure(value);
    const isFailureField = ERROR_KEY.test(key) || (isFailed && (STATUS_KEY.test(key) || MESSAGE_KEY.test(key)));
    return isFailureField ? (decodeEscapes(value).split('\n', 1)[0] ?? '') : [];
  });
}
