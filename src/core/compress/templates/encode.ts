import type { Lines } from '../../text/lines.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { createNoteSegment } from '../segments.ts';
import type { LineRewrite } from '../shared/line-ranges.ts';
import { sampleItems } from '../shared/sampling.ts';
import { isErrorOrWarning } from '../shared/severity.ts';
import type { CompressorContext, Segment } from '../types.ts';
import { findSizableTemplates, type GroupingOptions } from './groups.ts';
import { formatTemplate, type LogTemplate, mineTemplatesOnce, type TemplateColumn } from './mine.ts';
import { selectRecords } from './select.ts';

/** Smaller output is easier to read as it is, and encoding it would save little. */
const MIN_PAYLOAD_CHARS = 5000;
const MIN_ENCODED_ROWS = 10;
const MAX_SIZE_RATIO = 0.75;
const SAMPLE_SIZE = 10;
const TAGGED_LINE = /^T\d+[ |]/m;
/** Text in a template that the model could not tell from a placeholder, or that a marker would alter. */
const AMBIGUOUS_LITERAL = /<\w[\w-]*>|[«»\r\n]/;
/** The part of a timestamp up to its time of day. */
const DATE_PREFIX = /^.*?[T :](?=\d\d:\d\d:\d\d(?!:))/;

/**
 * The lossless form of repetitive lines: each template is stated once, and its lines are reduced to a tag and their
 * fields. Failures and notable lines stay as they are, so that they stand out and can be quoted.
 * Lines with a 1 in `skippedLines` belong to their template, but are not encoded.
 */
export function encodeTemplateLines(
  lines: Lines,
  context: CompressorContext,
  options: GroupingOptions,
  skippedLines = options.claimedLines,
): LineRewrite[] {
  if (lines.text.length < MIN_PAYLOAD_CHARS || TAGGED_LINE.test(lines.text)) return [];
  const log = mineTemplatesOnce(lines, options.claimedLines, context.callInfo);
  const encodableTemplates = findSizableTemplates(lines, log, options.isLog)
    .filter(({ severity, columns }) => !isErrorOrWarning(severity) && columns.length > 0)
    .filter(({ literals }) => !literals.some((literal) => AMBIGUOUS_LITERAL.test(literal)));
  const keptLines = selectRecords(lines, log, encodableTemplates, context.query, 0);
  const isKept = (index: number) => skippedLines[index] === 1 || keptLines.has(index);
  let tagCount = 0;
  return encodableTemplates.flatMap((template) => {
    const rewrites = encodeTemplate(lines, moveDatesToLiterals(template), `T${tagCount + 1}`, isKept);
    if (rewrites.length > 0) tagCount++;
    return rewrites;
  });
}

function encodeTemplate(
  lines: Lines,
  template: LogTemplate,
  tag: string,
  isKept: (lineIndex: number) => boolean,
): LineRewrite[] {
  const { records, columns } = template;
  const separator = columns.some(({ cells }) => cells.some((cell) => cell.includes(' '))) ? '|' : ' ';
  const formatRow = (getCell: (column: TemplateColumn) => string | undefined) =>
    [tag, ...columns.map(getCell)].join(separator);
  const rows = records.flatMap(({ from }, row) =>
    isKept(from) ? [] : { from, text: formatRow(({ cells }) => cells[row]) },
  );
  if (rows.length < MIN_ENCODED_ROWS) return [];
  const sample = sampleItems(rows, SAMPLE_SIZE);
  const originalTokens = estimateTokens(sample.map(({ from }) => lines.all[from]).join('\n'));
  if (estimateTokens(sample.map(({ text }) => text).join('\n')) > originalTokens * MAX_SIZE_RATIO) return [];

  const definition = `below, "${formatRow(({ name }) => `<${name}>`)}" stands for "${formatTemplate(template)}"`;
  return rows.map(({ from, text }, index) => {
    const row: Segment = { type: 'shown', text, span: lines.getRange(from) };
    return { from, to: from + 1, segments: index === 0 ? [createNoteSegment(definition), row] : [row] };
  });
}

/** Moves a date that all timestamps of a column share into the literal before it. */
function moveDatesToLiterals(template: LogTemplate): LogTemplate {
  const literals = [...template.literals];
  const columns = template.columns.map((column, index) => {
    const date = column.kind === 'time' ? DATE_PREFIX.exec(column.cells[0] ?? '')?.[0] : undefined;
    if (!date || !column.cells.every((cell) => cell.startsWith(date))) return column;
    literals[index] += date;
    return { ...column, cells: column.cells.map((cell) => cell.slice(date.length)) };
  });
  return { ...template, literals, columns };
}
