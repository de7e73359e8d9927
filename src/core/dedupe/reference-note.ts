import type { ContentRow } from '../compress/shared/content-rows.ts';
import type { NoteSegment } from '../compress/types.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { formatPlainCount } from '../util/format.ts';

const UNITS_BY_DIFF_SIGN: Record<string, string> = { '+': '"+" line', '-': '"-" line', ' ': 'context line' };

export const formatLineRange = (first: number, lineCount: number): string =>
  lineCount === 1 ? `line ${first}` : `lines ${first}-${first + lineCount - 1}`;

/** Creates the note that replaces `rows`: `lines 2-68: same as <sourceText>`, or `67 lines: …` if they have no numbers. */
export function createReferenceNote(rows: readonly ContentRow[], sourceText: string): NoteSegment {
  const [first, last] = [rows[0], rows.at(-1)];
  const targetText =
    first?.number === undefined
      ? formatPlainCount(rows.length, UNITS_BY_DIFF_SIGN[first?.sign ?? ''] ?? 'line')
      : formatLineRange(first.number, rows.length);
  const span = first?.span && last?.span && ([first.span[0], last.span[1]] as const);
  return { type: 'note', text: `${targetText}: same as ${sourceText}`, span };
}

export const estimateSavedTokens = (rows: readonly ContentRow[], note: NoteSegment): number =>
  estimateTokens(rows.map((row) => row.content).join('\n')) - estimateTokens(note.text);

/** The model cannot locate a line by brackets and punctuation alone. */
export const containsWord = (line: string): boolean => /[\p{L}\d]{2}/u.test(line);
