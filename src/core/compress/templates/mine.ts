import type { Lines } from '../../text/lines.ts';
import type { ToolCallInfo } from '../../tool-call/types.ts';
import { appendToGroup, incrementCount } from '../../util/collections.ts';
import { detectSeverity, type Severity } from '../shared/severity.ts';
import type { LocatedColumn } from '../summary/types.ts';
import { LEVEL_WORD, nameColumns } from './column-names.ts';
import { type FieldKind, PLACEHOLDER, scanFields } from './fields.ts';
import { getRecordRange, type LogRecord, splitLogRecords } from './records.ts';

/** Records with the same literal text and severity, such as those that one log statement printed. */
export interface LogTemplate {
  /** In file order. Row `i` of each column belongs to `records[i]`. */
  records: LogRecord[];
  severity: Severity | undefined;
  /** The text around and between `columns`, with the padding of the first record. */
  literals: string[];
  /** The fields that vary. */
  columns: TemplateColumn[];
  /** The named fields that have the same value in every record, and are therefore part of `literals`. */
  constants: TemplateColumn[];
}

export interface TemplateColumn extends LocatedColumn {
  kind: FieldKind;
  /** The field is part of the logger's prefix, and not of the message. */
  isBeforeLevel: boolean;
}

export interface MinedLog {
  records: LogRecord[];
  /** In order of first appearance. */
  templates: LogTemplate[];
}

/** Records that differ only in the fields that `scanFields` finds. */
interface Shape {
  key: string;
  kinds: FieldKind[];
  severity: Severity | undefined;
  members: { record: LogRecord; offsets: number[] }[];
}

/** A word position holds a name once this many different words occur in it. With fewer, it is a status or a verb. */
const MIN_NAME_ALTERNATIVES = 8;
/** The search for names takes time proportional to shapes × words × characters. The key is the name count. */
const NAME_SEARCH_LIMITS = {
  1: { shapeCount: 20_000, minWordCount: 3, maxWordCount: 100, keyChars: 400 },
  2: { shapeCount: 2000, minWordCount: 5, maxWordCount: 12, keyChars: 200 },
};
const WORD = /(?<![\w.@-])[A-Za-z](?:[A-Za-z_.@-]*[A-Za-z])?(?![\w@-])/g;
const SEVERITY_SAMPLE_CHARS = 4000;
/** In "3 errors" and "0 errors", a field decides the severity. */
const COUNTED_FAILURE = /err|fail|warn/i;

/** Splits the lines outside `claimedLines` into records, and groups those into templates. */
export function mineTemplates(lines: Lines, claimedLines?: Uint8Array): MinedLog {
  const records = splitLogRecords(lines, claimedLines);
  const shapes = groupByShape(lines, records).flatMap((shape) => splitBySeverity(lines, shape));
  const templates = mergeByName(lines, mergeByName(lines, shapes, 2), 1).map((shape) => createTemplate(lines, shape));
  return { records, templates: templates.sort((a, b) => (a.records[0]?.from ?? 0) - (b.records[0]?.from ?? 0)) };
}

/** The latest log of each tool result. `callInfo` lives as long as the result's passes, which all share it. */
const minedLogs = new WeakMap<ToolCallInfo, { text: string; claimedLines: Uint8Array; log: MinedLog }>();

/** Like `mineTemplates`, but the lossy pass reuses the log of the lossless pass if it claims the same lines. */
export function mineTemplatesOnce(lines: Lines, claimedLines: Uint8Array, callInfo: ToolCallInfo): MinedLog {
  const cached = minedLogs.get(callInfo);
  if (cached?.text === lines.text && cached.claimedLines.every((value, index) => value === claimedLines[index]))
    return cached.log;
  const log = mineTemplates(lines, claimedLines);
  minedLogs.set(callInfo, { text: lines.text, claimedLines: claimedLines.slice(), log });
  return log;
}

function groupByShape(lines: Lines, records: readonly LogRecord[]): Shape[] {
  const shapes = new Map<string, Shape>();
  for (const record of records) {
    const [start, end] = getRecordRange(lines, record);
    const { key, offsets, kinds } = scanFields(lines.text.slice(start, end), start);
    // The copy drops the spare capacity of a grown array.
    const member = { record, offsets: offsets.slice() };
    const shape = shapes.get(key);
    if (shape) shape.members.push(member);
    else shapes.set(key, { key, kinds, severity: undefined, members: [member] });
  }
  return [...shapes.values()];
}

function splitBySeverity(lines: Lines, shape: Shape): Shape[] {
  const getSeverity = ({ record }: Shape['members'][number]) =>
    detectSeverity(lines.slice(record.from, record.to).slice(0, SEVERITY_SAMPLE_CHARS));
  const [firstMember] = shape.members;
  if (firstMember && !COUNTED_FAILURE.test(shape.key)) return [{ ...shape, severity: getSeverity(firstMember) }];
  return Array.from(Map.groupBy(shape.members, getSeverity), ([severity, members]) => ({
    ...shape,
    severity,
    members,
  }));
}

/** Merges one-line shapes that differ in only `nameCount` words, if many different words occur there. */
function mergeByName(lines: Lines, shapes: Shape[], nameCount: 1 | 2): Shape[] {
  const limits = NAME_SEARCH_LIMITS[nameCount];
  if (shapes.length < MIN_NAME_ALTERNATIVES || shapes.length > limits.shapeCount) return shapes;
  const candidates = new Map<string, { shape: Shape; wordIndexes: number[]; names: string[] }[]>();
  const searchedShapes = shapes.filter(
    ({ key, severity }) => key.length <= limits.keyChars && !key.includes('\n') && !(nameCount > 1 && severity),
  );
  for (const shape of selectSimilarShapes(searchedShapes)) {
    const { key, severity } = shape;
    const words = findLiteralWords(key);
    if (words.length < limits.minWordCount || words.length > limits.maxWordCount) continue;
    const maskWord = (text: string, index: number) =>
      `${text.slice(0, words[index]?.[0])}\n${text.slice(words[index]?.[1])}`;
    for (const wordIndexes of listWordIndexes(words.length, nameCount))
      appendToGroup(candidates, `${severity} ${wordIndexes.reduce(maskWord, key)}`, {
        shape,
        wordIndexes,
        names: wordIndexes.map((index) => key.slice(...(words[index] ?? []))),
      });
  }
  const unmergedShapes = new Set(shapes);
  const mergedShapes: Shape[] = [];
  const largeGroups = [...candidates.values()].filter(({ length }) => length >= MIN_NAME_ALTERNATIVES);
  for (const group of largeGroups.sort((a, b) => b.length - a.length)) {
    const alternatives = group.filter(({ shape }) => unmergedShapes.has(shape));
    const [first] = alternatives;
    const countNames = (position: number) => new Set(alternatives.map(({ names }) => names[position])).size;
    if (!first?.names.every((_, position) => countNames(position) >= MIN_NAME_ALTERNATIVES)) continue;
    for (const { shape } of alternatives) unmergedShapes.delete(shape);
    const members = alternatives.flatMap(({ shape }) => shape.members).sort((a, b) => a.record.from - b.record.from);
    const kinds = [...first.shape.kinds];
    for (const wordIndex of first.wordIndexes) {
      let fieldIndex = 0;
      for (const member of members) fieldIndex = insertWordField(lines, member, wordIndex);
      kinds.splice(fieldIndex, 0, 'word');
    }
    // A shape without a key is not merged again.
    mergedShapes.push({ ...first.shape, key: '', kinds, members });
  }
  return [...unmergedShapes, ...mergedShapes];
}

/** Returns the `shapes` that have enough others which differ from them only in words. Most output has none. */
function selectSimilarShapes(shapes: Shape[]): Shape[] {
  const outlines = shapes.map(({ key }) => key.replace(WORD, '\n'));
  const outlineCounts = new Map<string, number>();
  for (const outline of outlines) incrementCount(outlineCounts, outline);
  return shapes.filter((_, index) => (outlineCounts.get(outlines[index] ?? '') ?? 0) >= MIN_NAME_ALTERNATIVES);
}

/** Lists each choice of `nameCount` words, last word first, so that replacing one does not move the next. */
function listWordIndexes(wordCount: number, nameCount: 1 | 2): number[][] {
  const indexes = Array.from({ length: wordCount }, (_, index) => index);
  return indexes.flatMap((last) => (nameCount === 1 ? [[last]] : indexes.slice(0, last).map((first) => [last, first])));
}

/** Returns the range of each word of a shape's `key` that is not inside a placeholder. */
function findLiteralWords(key: string): [start: number, end: number][] {
  const maskedKey = key.replace(/\0[^\0]*\0/g, (placeholder) => PLACEHOLDER.repeat(placeholder.length));
  WORD.lastIndex = 0;
  return Array.from(maskedKey.matchAll(WORD), ({ index, 0: word }) => [index, index + word.length]);
}

/** Makes the literal word at `wordIndex` a field of `member`, and returns the index of that field. */
function insertWordField(lines: Lines, { record, offsets }: Shape['members'][number], wordIndex: number): number {
  const [recordStart, recordEnd] = getRecordRange(lines, record);
  let remainingCount = wordIndex;
  for (let index = 0; index <= offsets.length; index += 2) {
    const start = offsets[index - 1] ?? recordStart;
    const literal = lines.text.slice(start, offsets[index] ?? recordEnd);
    WORD.lastIndex = 0;
    for (let match = WORD.exec(literal); match; match = WORD.exec(literal)) {
      if (remainingCount-- > 0) continue;
      offsets.splice(index, 0, start + match.index, start + match.index + match[0].length);
      return index / 2;
    }
  }
  throw new RangeError(`Line ${record.from + 1} has no literal word at index ${wordIndex}.`);
}

function createTemplate(lines: Lines, { kinds, members, severity }: Shape): LogTemplate {
  const records = members.map(({ record }) => record);
  const rows = [...records.keys()];
  const [recordStart, recordEnd] = getRecordRange(lines, records[0] as LogRecord);
  const boundaries = [recordStart, ...(members[0]?.offsets ?? []), recordEnd];
  const getLiteral = (index: number) => lines.text.slice(boundaries[2 * index], boundaries[2 * index + 1]);
  const fields = kinds.map((kind, index) => {
    const cellOffsets = new Int32Array(2 * members.length);
    const cell = lines.text.slice(boundaries[2 * index + 1], boundaries[2 * index + 2]);
    let isConstant = true;
    const cells = members.map(({ offsets }, row) => {
      cellOffsets[2 * row] = offsets[2 * index] ?? 0;
      cellOffsets[2 * row + 1] = offsets[2 * index + 1] ?? 0;
      const rowCell = lines.text.slice(offsets[2 * index], offsets[2 * index + 1]);
      // Equal cells share one string, which matters in a log of a million lines.
      if (rowCell === cell) return cell;
      isConstant = false;
      return rowCell;
    });
    return { kind, cell, cells, cellOffsets, isConstant, before: getLiteral(index), after: getLiteral(index + 1) };
  });
  const names = nameColumns(fields);
  const prefixFieldCount = fields.findIndex(({ after }) => LEVEL_WORD.test(after)) + 1;
  const template: LogTemplate = { records, severity, literals: [getLiteral(0)], columns: [], constants: [] };
  for (const [index, { kind, cell, cells, cellOffsets, isConstant, after }] of fields.entries()) {
    const name = names[index];
    const isBeforeLevel = index < prefixFieldCount;
    if (name)
      (isConstant ? template.constants : template.columns).push({
        name,
        kind,
        isBeforeLevel,
        rows,
        cells,
        cellOffsets,
      });
    template.literals.push(isConstant ? template.literals.pop() + cell + after : after);
  }
  return template;
}

export const isMultiLine = ({ literals }: LogTemplate): boolean => literals.some((literal) => literal.includes('\n'));

/** Returns the text of a template with `<name>` for each column, as it appears in markers. */
export const formatTemplate = ({ literals, columns }: Pick<LogTemplate, 'literals' | 'columns'>): string =>
  literals.map((literal, index) => (index > 0 ? `<${columns[index - 1]?.name}>` : '') + literal).join('');
