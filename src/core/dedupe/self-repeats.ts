import type { ContentRow, ContentRows } from '../compress/shared/content-rows.ts';
import { isConsecutiveRow, MIN_SEED_CHARS } from './line-search.ts';
import { containsWord, createReferenceNote, estimateSavedTokens, formatLineRange } from './reference-note.ts';

/** Higher than for a reference to another result: this text may be new to the model, which reads it best in place. */
const MIN_SAVED_TOKENS = 30;
const MIN_REPLACED_ROWS = 3;

/**
 * Replaces the middle of a block that `rows` has already shown, such as the setup that each test of a file repeats.
 * The block's first and last line stay. Its source is always the first occurrence of that first line.
 */
export function deduplicateSelfRepeats(rows: ContentRows): ContentRows {
  const firstIndexByLine = new Map<string, number>();
  const replacedRows = new Uint8Array(rows.length);
  const getShownLine = (index: number): string | undefined => {
    const row = rows[index];
    return row?.type === 'row' && !replacedRows[index] ? row.content : undefined;
  };
  function countRepeatedRows(sourceIndex: number, index: number): number {
    let count = 1;
    while (
      sourceIndex + count < index &&
      isConsecutiveRow(rows, index + count) &&
      isConsecutiveRow(rows, sourceIndex + count) &&
      getShownLine(sourceIndex + count) === getShownLine(index + count)
    )
      count++;
    return count;
  }

  const numbers = rows.flatMap((row) => (row.type === 'row' && row.number) || []);
  const hasUniqueNumbers = numbers.every((number, index) => number > (numbers[index - 1] ?? 0));
  const deduplicated: ContentRows = [];
  /** A rejected match is not retried from its later lines, which keeps the scan linear. */
  let resumeIndex = 0;
  for (const [index, row] of rows.entries()) {
    if (replacedRows[index]) continue;
    deduplicated.push(row);
    if (row.type !== 'row' || row.content.length < MIN_SEED_CHARS) continue;
    const sourceIndex = firstIndexByLine.get(row.content);
    if (sourceIndex === undefined) firstIndexByLine.set(row.content, index);
    if (sourceIndex === undefined || index < resumeIndex || !containsWord(row.content)) continue;
    resumeIndex = index + countRepeatedRows(sourceIndex, index);
    let lastIndex = resumeIndex - 1;
    while (!containsWord(getShownLine(lastIndex) ?? '')) lastIndex--;
    const middle = rows.slice(index + 1, lastIndex) as ContentRow[];
    if (middle.length < MIN_REPLACED_ROWS) continue;
    const sourceNumber = hasUniqueNumbers ? (rows[sourceIndex + 1] as ContentRow).number : undefined;
    const note = createReferenceNote(
      middle,
      sourceNumber ? `${formatLineRange(sourceNumber, middle.length)} above` : 'after the first copy of the line above',
    );
    if (estimateSavedTokens(middle, note) < MIN_SAVED_TOKENS) continue;
    deduplicated.push(note);
    replacedRows.fill(1, index + 1, lastIndex);
  }
  return deduplicated.length === rows.length ? rows : deduplicated;
}
