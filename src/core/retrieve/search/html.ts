import { findHtmlPageRange } from '../../compress/html/detect.ts';
import { convertHtmlToMarkdownBlocks } from '../../compress/html/markdown.ts';
import { parseHtmlPage } from '../../compress/html/parser.ts';
import { extractSearchTerms } from '../../text/bm25.ts';
import type { Lines } from '../../text/lines.ts';
import { extractLinePassages, type SearchPassage, splitLongPassage } from './passages.ts';

/**
 * Extracts the visible paragraphs of a web page. Returns `undefined` for other text, or if only the markup contains
 * `query`.
 */
export async function extractHtmlPassages(lines: Lines, query: string): Promise<SearchPassage[] | undefined> {
  const span = findHtmlPageRange(lines.text);
  const page = span && (await parseHtmlPage(lines.text, span));
  if (!page) return undefined;
  const terms = extractSearchTerms(query);
  const blocks = convertHtmlToMarkdownBlocks(page.root, (label) =>
    extractSearchTerms(label).some((term) => terms.includes(term)),
  );
  const passages = blocks.flatMap(({ type, text, span: [start] }) => {
    const line = lines.findLineIndex(start);
    return type === 'code'
      ? extractLinePassages(text.split('\n').slice(1, -1), line)
      : splitLongPassage({ text, line });
  });
  const phrase = query.toLowerCase();
  const containsPhrase = (text: string) => text.toLowerCase().includes(phrase);
  return containsPhrase(lines.text) && !blocks.some(({ text }) => containsPhrase(text)) ? undefined : passages;
}
