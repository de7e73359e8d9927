import { stripVTControlCharacters } from 'node:util';
import { findSymbolLineRanges } from '../compress/code/symbol.ts';
import { splitEnvelope, unwrapPayload } from '../envelope/index.ts';
import { HeadroomError } from '../errors.ts';
import { alignToCodePoint, Lines } from '../text/lines.ts';
import { detectNumberPrefix, splitLineNumber } from '../text/numbered-lines.ts';
import { compileMatchPattern, formatMatchingLines } from './match.ts';
import { parseRetrievalRange } from './range.ts';
import { queryRecords } from './records/index.ts';
import type { Retrieval } from './schema.ts';
import { searchOriginal } from './search/index.ts';

export type { Retrieval };

export interface RetrievalPage {
  content: string;
  page: number;
  pages: number;
  /** Instructions for requesting the next page. Absent on the last page. */
  footer?: string;
}

/** With its footer, a page stays under 20 KB, above which agents truncate a tool result. */
const MAX_PAGE_BYTES = 19_000;

/** Returns one page of the part of `original` that `retrieval` selects. Empty arguments select all of it. */
export async function queryOriginal(original: string, retrieval: Retrieval): Promise<RetrievalPage> {
  const pages = await buildPages(original, retrieval);
  const page = retrieval.page ?? 1;
  const content = pages[page - 1];
  if (content === undefined) {
    throw new HeadroomError('invalid_request', `There is no page ${page}. The last is page=${pages.length}.`);
  }
  const footer = `Page ${page} of ${pages.length}. For the next, repeat the call with page=${page + 1}.`;
  return { content, page, pages: pages.length, ...(page < pages.length && { footer }) };
}

/** Returns the pages of all definitions of `symbol`, verbatim, or `undefined` if there are none. */
async function buildDefinitionPages(lines: Lines, symbol: string): Promise<string[] | undefined> {
  const ranges = await findSymbolLineRanges(stripLineNumbers(lines).all, symbol);
  if (ranges.length === 0) return undefined;
  return paginateText(ranges.map(([from, to]) => `Lines ${from + 1}-${to}:\n${lines.slice(from, to)}`).join('\n\n'));
}

/** Removes the line numbers that a read tool added, so that parsers receive the file's content. */
function stripLineNumbers(lines: Lines): Lines {
  const prefix = detectNumberPrefix(new Lines(splitEnvelope(lines.text).payload).all, 'tool');
  return prefix ? new Lines(lines.all.map((line) => splitLineNumber(line, prefix).content).join('\n')) : lines;
}

/** Returns the output as the model saw it: without line numbers, color codes and an agent's JSON escaping. */
function extractPlainOutput(lines: Lines): Lines {
  const output = unwrapPayload(splitEnvelope(lines.text).payload)?.output ?? stripLineNumbers(lines).text;
  return new Lines(output.includes('\x1b') ? stripVTControlCharacters(output) : output);
}

/** Splits `text` into contiguous pages. Each ends at a line break, unless that would leave it half empty. */
function paginateText(text: string): string[] {
  const encoder = new TextEncoder();
  const buffer = new Uint8Array(MAX_PAGE_BYTES);
  const pages: string[] = [];
  let start = 0;
  do {
    const candidate = text.slice(start, alignToCodePoint(text, start + MAX_PAGE_BYTES));
    const fittingText = candidate.slice(0, encoder.encodeInto(candidate, buffer).read);
    const lineEnd = fittingText.lastIndexOf('\n') + 1;
    const endsAtLineBreak = start + fittingText.length < text.length && lineEnd > fittingText.length / 2;
    const page = endsAtLineBreak ? fittingText.slice(0, lineEnd) : fittingText;
    pages.push(page);
    start += page.length;
  } while (start < text.length);
  return pages;
}

/** Models pass empty strings for unused arguments, so those are treated as absent. */
async function buildPages(original: string, retrieval: Retrieval): Promise<string[]> {
  const { rows, where, columns, count_by, symbol } = retrieval;
  const query = retrieval.query?.trim();
  const isRecordQuery = rows || where || columns || count_by;
  if ([isRecordQuery, symbol, retrieval.lines].filter(Boolean).length > 1) {
    throw new HeadroomError('invalid_request', 'Ask for lines, a symbol or records, not several: lines="40-80".');
  }

  const lines = new Lines(original);
  if (isRecordQuery) {
    const { text } = extractPlainOutput(lines);
    return paginateText(await queryRecords(splitEnvelope(text).payload, retrieval));
  }
  const pattern = compileMatchPattern(retrieval);
  if (pattern) {
    if (query || symbol) throw new HeadroomError('invalid_request', 'Give match or regex without query or symbol.');
    const { all: plainLines } = extractPlainOutput(lines);
    const [from, to] = parseRetrievalRange('lines', retrieval.lines || '1-', plainLines.length);
    return paginateText(formatMatchingLines(plainLines.slice(from, to), from, pattern));
  }
  if (symbol)
    return (
      (await buildDefinitionPages(lines, symbol)) ?? searchOriginal(stripLineNumbers(lines), symbol, 0, lines.length)
    );
  if (!retrieval.lines)
    return query ? searchOriginal(stripLineNumbers(lines), query, 0, lines.length) : paginateText(original);
  const [from, to] = parseRetrievalRange('lines', retrieval.lines, lines.length);
  return query ? searchOriginal(stripLineNumbers(lines), query, from, to) : paginateText(lines.slice(from, to));
}
