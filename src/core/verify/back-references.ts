// Resolves each back-reference as the model must, from its wording alone, and compares it with the text it replaced.
import type { ContentRow, ContentRows } from '../compress/shared/content-rows.ts';
import type { Segment } from '../compress/types.ts';
import type { ReferenceSource } from '../dedupe/types.ts';
import { getNumberPrefix, splitLineNumber } from '../text/numbered-lines.ts';
import { Rejection } from './rejection.ts';

const LINE_REFERENCE =
  /^(?:lines? (?<first>\d+)(?:-(?<last>\d+))?|(?<count>\d+) (?:"(?<sign>[+-])" |(?<context>context) )?lines?): same as (?:lines? (?<sourceFirst>\d+)(?:-(?<sourceLast>\d+))? )?(?:(?<relation>in|shown by|written by) (?<name>.+?)(?<unsigned>, without its \+\/- column)?|above|after the first copy of the line above)$/s;
const SUBSTRING_REFERENCE = /^as in (?<name>.+) for (?<length>\d+) characters, up to$/s;
const SOURCE_NAME = /^(?<owner>the|your) (?:earlier|(?<position>\d+)\w\w) (?<label>.+)$/s;
/** The model finds a substring's source by at least this much of the text before its back-reference. */
const LOCATOR_CHARS = 40;

type Wording = Record<string, string | undefined>;

interface SourceLine {
  text: string;
  /** Without its line number. */
  content: string;
}

interface SourceText {
  lines: SourceLine[];
  /** By the number that is printed, or that is counted from the nearest one above. */
  indexByNumber: Map<number, number>;
}

/**
 * Checks that expanding the line references in `rows` gives `originalRows`. `getPayload` removes the agent's envelope
 * from a result, since a reference counts lines from the top of the tool's output.
 */
export function verifyLineReferences(
  originalRows: ContentRows,
  rows: ContentRows,
  sources: readonly ReferenceSource[],
  getPayload: (result: string) => string,
): Rejection | undefined {
  if (rows === originalRows) return undefined;
  const sourceTexts = new Map<ReferenceSource, SourceText>();
  let ownRowIndexes: ReturnType<typeof indexOwnRows> | undefined;
  function getSourceText(source: ReferenceSource): SourceText {
    const sourceText =
      sourceTexts.get(source) ?? parseSourceText(source.isWrite ? source.text : getPayload(source.text), source);
    sourceTexts.set(source, sourceText);
    return sourceText;
  }
  /** Returns the lines that the reference at `index` names within its own result. */
  function selectOwnLines(index: number, { sourceFirst }: Wording, lineCount: number): SourceLine[] {
    ownRowIndexes ??= indexOwnRows(rows);
    const key = sourceFirst ? Number(sourceFirst) : (rows[index - 1] as ContentRow | undefined)?.content;
    const start = (ownRowIndexes.get(key) ?? index) + (sourceFirst ? 0 : 1);
    return rows.slice(start, Math.min(index, start + lineCount)).filter((row) => row.type === 'row');
  }

  let namedSources: ReferenceSource[] = [];
  let originalIndex = 0;
  for (const [index, row] of rows.entries()) {
    const originalRow = originalRows[originalIndex];
    if (row === originalRow || (row.type === 'row' && originalRow?.type === 'row' && row.text === originalRow.text)) {
      originalIndex++;
      continue;
    }
    const wording: Wording | undefined = row.type === 'note' ? LINE_REFERENCE.exec(row.text)?.groups : undefined;
    if (!wording) return new Rejection('reference', `Row ${index} is neither an original row nor a back-reference.`);
    const { first, last = first, count, name, sourceFirst, sourceLast = sourceFirst } = wording;
    const lineCount = count ? Number(count) : Number(last) - Number(first) + 1;
    const replacedRows = originalRows.slice(originalIndex, originalIndex + lineCount);
    originalIndex += lineCount;
    if (name && name !== 'that same call') namedSources = resolveSourceName(name, sources);
    const candidates = name
      ? namedSources.map((source) => selectSourceLines(getSourceText(source), wording, lineCount))
      : [selectOwnLines(index, wording, lineCount)];
    const isTrue =
      (!sourceFirst || Number(sourceLast) - Number(sourceFirst) + 1 === lineCount) &&
      candidates.some(
        (lines) =>
          lines.length === lineCount &&
          lines.every((line, offset) => isReproduced(replacedRows[offset], line, wording, offset)),
      );
    if (!isTrue)
      return new Rejection('reference', `Row ${index} does not reproduce the ${lineCount} lines it replaces.`);
  }
  return originalIndex === originalRows.length
    ? undefined
    : new Rejection('reference', `The rows account for ${originalIndex} of ${originalRows.length} original rows.`);
}

/** Checks that expanding the substring references in `segments` gives the text of `originalSegments`. */
export function verifySubstringReferences(
  originalSegments: readonly Segment[],
  segments: readonly Segment[],
  sources: readonly ReferenceSource[],
): Rejection | undefined {
  let namedSources: ReferenceSource[] = [];
  const expandedSegments = segments.map((segment, index): Segment => {
    const { name, length } = (segment.type === 'note' && SUBSTRING_REFERENCE.exec(segment.text)?.groups) || {};
    if (!name) return segment;
    if (name !== 'that same call') namedSources = resolveSourceName(name, sources);
    const previous = segments[index - 1];
    const locator = previous?.type === 'shown' ? previous.text.slice(-LOCATOR_CHARS) : '';
    const sourceText = namedSources.find(({ text }) => text.includes(locator))?.text ?? '';
    const start = sourceText.indexOf(locator) + locator.length;
    return { type: 'shown', text: sourceText.slice(start, start + Number(length)), inline: true };
  });
  return joinSegments(expandedSegments) === joinSegments(originalSegments)
    ? undefined
    : new Rejection('reference', 'A substring back-reference does not reproduce the text it replaces.');
}

const joinSegments = (segments: readonly Segment[]): string =>
  segments.map((segment) => (segment.inline ? '' : '\n') + (segment.type === 'gap' ? '' : segment.text)).join('');

/** Returns the texts of the one call that `name` identifies. A result in several parts has several. */
function resolveSourceName(name: string, sources: readonly ReferenceSource[]): ReferenceSource[] {
  const { owner, position, label } = SOURCE_NAME.exec(name)?.groups ?? {};
  const candidates = sources.filter((source) => source.label === label && !source.isWrite === (owner === 'the'));
  const calls = [...Map.groupBy(candidates, ({ callId }) => callId).values()];
  return (position || calls.length === 1 ? calls[Number(position ?? 1) - 1] : undefined) ?? [];
}

function parseSourceText(text: string, { numbering }: ReferenceSource): SourceText {
  const rawLines = text.split('\n');
  const isMarker = (line: string): boolean => line.startsWith('«') && line.endsWith('»');
  const prefix = getNumberPrefix(numbering, rawLines.find((line) => !isMarker(line)) ?? '');
  const indexByNumber = new Map<number, number>();
  let countedNumber = 0;
  const lines = rawLines.map((line, index) => {
    const { number, content } = splitLineNumber(line, prefix);
    countedNumber = isMarker(line) ? 0 : (number ?? (countedNumber && countedNumber + 1));
    // Counting can run past the end of a numbered block, so a printed number takes precedence.
    if (number || !indexByNumber.has(countedNumber)) indexByNumber.set(countedNumber, index);
    return { text: line, content };
  });
  return { lines, indexByNumber };
}

function selectSourceLines({ lines, indexByNumber }: SourceText, wording: Wording, lineCount: number): SourceLine[] {
  const first = Number(wording.sourceFirst ?? wording.first);
  const start = wording.relation === 'in' ? (indexByNumber.get(first) ?? lines.length) : first - 1;
  return lines.slice(start, start + lineCount);
}

/** Maps each line number, and each line's content, to the index of its first row. */
const indexOwnRows = (rows: ContentRows): Map<number | string | undefined, number> =>
  new Map(
    rows
      .flatMap((row, index) =>
        row.type === 'row' ? [row.number, row.content].map((key) => [key, index] as const) : [],
      )
      .reverse(),
  );

function isReproduced(
  row: ContentRows[number] | undefined,
  line: SourceLine,
  { first, sign, context, unsigned }: Wording,
  offset: number,
): boolean {
  if (row?.type !== 'row' || row.number !== (first ? Number(first) + offset : undefined)) return false;
  // Text that only looks numbered is quoted with its digits.
  const readings = unsigned ? [line.text.slice(1)] : [line.content, line.text];
  return readings.some((reading) => (context ? ' ' : (sign ?? '')) + reading === row.content);
}
