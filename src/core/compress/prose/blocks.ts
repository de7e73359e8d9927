import { Lines } from '../../text/lines.ts';
import type { CharRange } from '../types.ts';

/** A block of a document: a heading, a paragraph, or a code block or table row, which are never split. */
export interface DocumentBlock {
  type: 'heading' | 'text' | 'code' | 'row';
  text: string;
  span: CharRange;
  /** The heading level. A heading's section extends to the next heading of the same or a lower level. */
  depth?: number;
  /** Whether the block is site-wide content, such as a menu or footer. */
  isBoilerplate?: boolean;
}

/** The level of a search chunk's label or a table header, below Markdown's six heading levels. */
export const LABEL_HEADING_DEPTH = 7;

const CODE_FENCE = /^\s*(```|~~~)/;
const HEADING = /^(#{1,6})\s/;
const HEADING_UNDERLINE = /^(={3,}|-{3,})\s*$/;
const LIST_ITEM = /^\s*([-*+•]|\d{1,3}[.)])\s/;
const TABLE_ROW = /^\s*\|/;
const TRAILING_PUNCTUATION = /[\p{Sentence_Terminal}:,;]\W*$/u;
/** A longer line was not hard-wrapped, so it ends its paragraph. */
const MAX_WRAPPED_LINE_CHARS = 200;
const MAX_LABEL_CHARS = 120;

/** Parses Markdown or plain text into contiguous blocks. Each block includes the blank lines that follow it. */
export function parseDocumentBlocks(text: string): DocumentBlock[] {
  const lines = new Lines(text);
  const blocks: DocumentBlock[] = [];
  for (let from = 0, to = 0; from < lines.length; from = to) {
    const { end, ...properties } = parseBlock(lines.all, from);
    to = end;
    while (lines.all[to]?.trim() === '') to++;
    blocks.push({ ...properties, text: lines.slice(from, to), span: lines.getRange(from, to) });
  }
  return blocks;
}

function parseBlock(lines: readonly string[], from: number): Pick<DocumentBlock, 'type' | 'depth'> & { end: number } {
  const [line = '', nextLine = ''] = lines.slice(from, from + 2);
  const fence = CODE_FENCE.exec(line)?.[1];
  if (fence) {
    let end = from + 1;
    while (end < lines.length && !lines[end]?.trimStart().startsWith(fence)) end++;
    return { type: 'code', end: Math.min(end + 1, lines.length) };
  }
  const hashes = HEADING.exec(line.trimStart())?.[1];
  if (hashes) return { type: 'heading', depth: hashes.length, end: from + 1 };
  if (HEADING_UNDERLINE.test(nextLine))
    return { type: 'heading', depth: nextLine.startsWith('=') ? 1 : 2, end: from + 2 };
  if (TABLE_ROW.test(line)) {
    const isHeader = /^[\s|:-]+$/.test(nextLine) && nextLine.includes('-');
    return isHeader ? { type: 'heading', depth: LABEL_HEADING_DEPTH, end: from + 2 } : { type: 'row', end: from + 1 };
  }
  const labelEnd = findLabelEnd(lines, from);
  if (labelEnd) return { type: 'heading', depth: LABEL_HEADING_DEPTH, end: labelEnd };
  let end = from + 1;
  while (continuesParagraph(lines[end - 1] ?? '', lines[end] ?? '')) end++;
  return { type: 'text', end };
}

/**
 * Finds the end of a label: a few short lines directly above a long one, such as a search result's title and source.
 */
function findLabelEnd(lines: readonly string[], from: number): number | undefined {
  const nextLines = lines.slice(from, from + 6);
  const labelLineCount = nextLines.findIndex(
    (line) => line.length > MAX_LABEL_CHARS || !line.trim() || TRAILING_PUNCTUATION.test(line),
  );
  const maxLineLength = Math.max(...nextLines.slice(0, labelLineCount).map((line) => line.length));
  const isLabel =
    labelLineCount > 0 &&
    !LIST_ITEM.test(nextLines[0] ?? '') &&
    (nextLines[labelLineCount]?.length ?? 0) > 1.5 * maxLineLength;
  return isLabel ? from + labelLineCount : undefined;
}

const continuesParagraph = (line: string, nextLine: string): boolean =>
  line.length <= MAX_WRAPPED_LINE_CHARS &&
  nextLine.trim() !== '' &&
  ![CODE_FENCE, HEADING, LIST_ITEM, TABLE_ROW].some((pattern) => pattern.test(nextLine));
