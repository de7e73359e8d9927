import type { CharRange, CompressorContext } from '../types.ts';

/** Allows for response headers or a progress meter before the page. */
const MAX_PREAMBLE_CHARS = 6000;
const PAGE_START =
  /^[ \t\uFEFF]*(<\?xml[^>\n]*>\s*)?(<!--[^\n]{0,200}?-->\s*){0,3}<(!doctype html|html[\s>]|head>|body[\s>])/im;
/** A prefix showing that the page is an example in a document, or a string literal in a program. */
const EMBEDDED_PAGE_PREFIX = /```|~~~|"""|'''|[`=(]\s*$|[=(] ?`|^export |<\?php|\{%/;
const MARKUP_QUERY =
  /\b(selectors?|xpath|scrap(e|er|ing)|markup|(meta|script|link) tags?|(css|html) class(es)?|(page|html) source|raw html)\b/i;

/** Returns the range of the HTML document in `text`, or `undefined` if `text` is not a web page. */
export function findHtmlPageRange(text: string): CharRange | undefined {
  const start = PAGE_START.exec(text.slice(0, MAX_PREAMBLE_CHARS))?.index;
  if (start === undefined || EMBEDDED_PAGE_PREFIX.test(text.slice(0, start).trimEnd())) return undefined;
  const closingTagOffset = text.lastIndexOf('</html>');
  const end = closingTagOffset + '</html>'.length;
  return [start, closingTagOffset > start && !text.includes('<', end) ? end : text.length];
}

/** Whether the HTML must stay unconverted, because it was not fetched or `query` is about its markup. */
export function requiresRawMarkup({ callInfo, query }: CompressorContext): boolean {
  const { provenance, command } = callInfo;
  const isFetched = provenance ? provenance === 'lookup' : command === undefined;
  return !isFetched || MARKUP_QUERY.test(query);
}
