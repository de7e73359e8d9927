import { type ContentRow, type ContentRows, stripDiffSigns } from '../compress/shared/content-rows.ts';
import type { NoteSegment } from '../compress/types.ts';
import { findRepeatedRanges, type RepeatedRange } from './line-search.ts';
import { containsWord, createReferenceNote, estimateSavedTokens, formatLineRange } from './reference-note.ts';
import { getSourceLines } from './source-lines.ts';
import { describeSource, SAME_CALL_TEXT } from './source-name.ts';
import type { DedupeContext, ReferenceSource } from './types.ts';

/** Lines kept next to changed text, so that the model can read and quote a change in context. */
const CONTEXT_ROWS = 3;
/** Lines kept at the other ends of a repeat. The model uses them to locate it in the source. */
const ANCHOR_ROWS = 1;
/** Maximum total length of the kept lines at one end. Longer text costs more than it helps. */
const MAX_CONTEXT_CHARS = 200;
const MIN_SAVED_TOKENS = 20;

export interface DeduplicatedRows {
  rows: ContentRows;
  /** IDs of the sources that must remain in the request for the back-references to be valid. */
  reliesOn: string[];
}

/** A back-reference whose wording is not final, since that depends on the back-reference before it. */
interface PendingReference {
  repeat: RepeatedRange;
  replacedRows: ContentRow[];
}

/**
 * Replaces `rows` that already occur earlier in the request with back-references. The lines of a diff are matched
 * twice: with their signs, against another diff, and without them, against what the agent read or wrote.
 */
export async function deduplicateLines(
  rows: ContentRows,
  context: DedupeContext,
  { isFile, isDiff }: { isFile: boolean; isDiff: boolean },
): Promise<DeduplicatedRows> {
  if (context.sources.length === 0) return { rows, reliesOn: [] };
  const references = new Map<ContentRows[number], PendingReference>();
  const contextRowCount = isFile ? CONTEXT_ROWS : ANCHOR_ROWS;
  let deduplicated = await replaceRepeats(rows, context, contextRowCount, references);
  if (isDiff) deduplicated = await replaceRepeats(stripDiffSigns(deduplicated), context, contextRowCount, references);

  const reliesOn = new Set<string>();
  let previousSource: ReferenceSource | undefined;
  const namedRows = deduplicated.map((row) => {
    const reference = references.get(row);
    if (!reference) return row;
    const { source } = reference.repeat;
    const { name, dependencies } = describeSource(source, context.sources);
    for (const { id } of dependencies) reliesOn.add(id);
    const note = createBackReference(reference, source.id === previousSource?.id ? SAME_CALL_TEXT : name);
    previousSource = source;
    return note;
  });
  return { rows: namedRows, reliesOn: [...reliesOn] };
}

/** Replaces each repeat that saves enough with a provisional note, and adds that note to `references`. */
async function replaceRepeats(
  rows: ContentRows,
  { sources, yieldControl }: DedupeContext,
  contextRowCount: number,
  references: Map<ContentRows[number], PendingReference>,
): Promise<ContentRows> {
  const repeats = await findRepeatedRanges(rows, sources, yieldControl);
  // Two consecutive repeats of one source have an insertion, deletion or change between them.
  const countKeptRows = (repeat: RepeatedRange, neighbor?: RepeatedRange): number =>
    neighbor?.source === repeat.source ? contextRowCount : ANCHOR_ROWS;
  const chunks: ContentRows[] = [];
  let nextRow = 0;
  let previousSource: ReferenceSource | undefined;
  for (const [index, repeat] of repeats.entries()) {
    const from = skipContextRows(rows, repeat.from, 1, countKeptRows(repeat, repeats[index - 1]));
    const to = skipContextRows(rows, repeat.to - 1, -1, countKeptRows(repeat, repeats[index + 1])) + 1;
    if (to <= from) continue;
    const { source } = repeat;
    const reference = { repeat: { ...repeat, from, to }, replacedRows: rows.slice(from, to) as ContentRow[] };
    const name = source.id === previousSource?.id ? SAME_CALL_TEXT : describeSource(source, sources).name;
    const note = createBackReference(reference, name);
    if (estimateSavedTokens(reference.replacedRows, note) < MIN_SAVED_TOKENS) continue;
    references.set(note, reference);
    chunks.push(rows.slice(nextRow, from), [note]);
    nextRow = to;
    previousSource = source;
  }
  return nextRow === 0 ? rows : [...chunks, rows.slice(nextRow)].flat();
}

/** Returns the index `rowCount` rows from `start` in `direction`, or further until a skipped row contains a word. */
function skipContextRows(rows: ContentRows, start: number, direction: 1 | -1, rowCount: number): number {
  let index = start;
  let charCount = 0;
  for (let hasWord = false; !hasWord || Math.abs(index - start) < rowCount; index += direction) {
    const row = rows[index];
    if (row?.type !== 'row') break;
    charCount += row.content.length;
    if (charCount > MAX_CONTEXT_CHARS) break;
    hasWord ||= containsWord(row.content);
  }
  return index;
}

function createBackReference({ repeat, replacedRows }: PendingReference, name: string): NoteSegment {
  const { source, from, to, shift } = repeat;
  const sourceNumber = findSourceLineNumber(source, from + shift, to + shift);
  const sourceText =
    sourceNumber === undefined
      ? `${formatLineRange(from + shift + 1, to - from)} ${source.isWrite ? 'written' : 'shown'} by ${name}`
      : `${sourceNumber === replacedRows[0]?.number ? '' : `${formatLineRange(sourceNumber, to - from)} `}in ${name}`;
  return createReferenceNote(replacedRows, sourceText + (source.isDiff ? ', without its +/- column' : ''));
}

/** Returns the source's printed number for line `from`, if the numbers up to `to` are consecutive and unambiguous. */
function findSourceLineNumber(source: ReferenceSource, from: number, to: number): number | undefined {
  const { numbers } = getSourceLines(source);
  const first = numbers[from] ?? 0;
  const isConsecutive = first > 0 && numbers.subarray(from, to).every((number, index) => number === first + index);
  return isConsecutive && numbers.indexOf(first) === numbers.lastIndexOf(first) ? first : undefined;
}
