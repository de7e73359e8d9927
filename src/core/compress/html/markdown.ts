import { type DocumentBlock, LABEL_HEADING_DEPTH } from '../prose/blocks.ts';
import type { CharRange } from '../types.ts';
import { findBoilerplateElements } from './boilerplate.ts';
import { collapseWhitespace, extractPlainText, renderInlineMarkdown } from './inline.ts';
import { type HtmlElement, type HtmlNode, isElement } from './parser.ts';

/** A longer table row is page layout, not a record. */
const MAX_ROW_CHARS = 1500;
/** A line with this ratio of link text, as in an index or a download list, keeps its URLs. */
const MIN_LINK_LINE_RATIO = 0.8;

/** Converts a page to Markdown blocks. `isRelevantLink` selects the links in paragraphs that keep their URL. */
export function convertHtmlToMarkdownBlocks(
  root: HtmlElement,
  isRelevantLink: (label: string) => boolean,
): DocumentBlock[] {
  const boilerplate = findBoilerplateElements(root);
  const blocks: DocumentBlock[] = [];
  const emittedUrls = new Set<string>();
  let isInBoilerplate = false;
  /** The list or blockquote prefix of the next block. */
  let prefix = '';

  function renderLine(nodes: readonly HtmlNode[], isLink = false): string {
    const shouldKeepUrl = (label: string, url: string) => {
      if (isInBoilerplate || emittedUrls.has(url) || !(isLink || isRelevantLink(label))) return false;
      emittedUrls.add(url);
      return true;
    };
    return collapseWhitespace(nodes.map((node) => renderInlineMarkdown(node, shouldKeepUrl)).join(''));
  }

  function addBlock(type: DocumentBlock['type'], text: string, nodes: readonly HtmlNode[], depth?: number): void {
    const span = findTextRange(nodes);
    if (!span || !text) return;
    blocks.push({ type, text: type === 'text' ? prefix + text : text, span, depth, isBoilerplate: isInBoilerplate });
    prefix = '';
  }

  function addRow(row: HtmlElement): void {
    const cells = row.children.filter(isElement);
    const text = `| ${cells.map((cell) => renderLine(cell.children, isMostlyLink([cell])).replaceAll('|', '\\|')).join(' | ')} |`;
    const isHeader = cells.length > 1 && cells.every(({ name }) => name === 'th');
    if (isHeader) addBlock('heading', `${text}\n${'|-'.repeat(cells.length)}|`, cells, LABEL_HEADING_DEPTH);
    else addBlock('row', text, cells);
  }

  /** Each run of text and inline elements between blocks is a paragraph. */
  function addChildren({ name, attributes, children }: HtmlElement): void {
    let inlineRun: HtmlNode[] = [];
    let itemNumber = Number(attributes.start) || 1;
    const flushInlineRun = () => {
      addBlock('text', renderLine(inlineRun, isMostlyLink(inlineRun)), inlineRun);
      inlineRun = [];
    };
    for (const child of children) {
      if (!isElement(child) || !child.isBlock) inlineRun.push(child);
      else {
        flushInlineRun();
        if (child.name === 'li') prefix = name === 'ol' ? `${itemNumber++}. ` : '- ';
        visitElement(child);
        if (child.name === 'li') prefix = '';
      }
    }
    flushInlineRun();
  }

  function visitElement(element: HtmlElement): void {
    const { name, attributes, children, charCount } = element;
    const wasInBoilerplate = isInBoilerplate;
    isInBoilerplate ||= boilerplate.has(element);
    const depth = name === 'title' ? 1 : Number(/^h([1-6])$/.exec(name)?.[1]);
    if (name === 'blockquote') prefix = '> ';
    if (depth && charCount < MAX_ROW_CHARS)
      addBlock('heading', `${'#'.repeat(depth)} ${renderLine(children, isMostlyLink(children))}`, children, depth);
    else if (name === 'pre') addBlock('code', formatCodeFence(extractCode(element)), children);
    else if (name === 'tr' && isRecordRow(element)) addRow(element);
    else addChildren(element);
    // A link that wraps block elements, such as a card, gets its URL on a separate line.
    if (name === 'a' && charCount > 0 && attributes.href && !attributes.href.startsWith('#'))
      addBlock('text', `(${attributes.href})`, [{ text: attributes.href, span: element.tagSpan }]);
    isInBoilerplate = wasInBoilerplate;
  }

  visitElement(root);
  return blocks;
}

const isRecordRow = (row: HtmlElement): boolean =>
  row.charCount < MAX_ROW_CHARS &&
  row.children.every((child) => isElement(child) || child.text.trim() === '') &&
  !containsTag(row, ['table', 'pre']);

const containsTag = ({ children }: HtmlElement, names: string[]): boolean =>
  children.some((child) => isElement(child) && (names.includes(child.name) || containsTag(child, names)));

function isMostlyLink(nodes: readonly HtmlNode[]): boolean {
  const linkCharCount = nodes.reduce((sum, node) => sum + (isElement(node) ? node.linkCharCount : 0), 0);
  const charCount = nodes.reduce((sum, node) => sum + (isElement(node) ? node.charCount : node.text.trim().length), 0);
  return linkCharCount > charCount * MIN_LINK_LINE_RATIO;
}

/** Multiple `code` elements in one `pre` are alternatives, such as one per module system, so newlines separate them. */
function extractCode(pre: HtmlElement): string {
  const codeElements = pre.children.filter((child) => isElement(child) && child.name === 'code');
  const areAlternatives = codeElements.length > 1 && pre.children.every(isElement);
  return areAlternatives ? pre.children.map(extractPlainText).join('\n') : extractPlainText(pre);
}

function formatCodeFence(code: string): string {
  const fence = code.includes('```') ? '~~~~' : '```';
  return `${fence}\n${code.replace(/^\r?\n/, '').trimEnd()}\n${fence}`;
}

/** Returns the source range from the first to the last text in `nodes`, or `undefined` if they contain none. */
function findTextRange(nodes: readonly HtmlNode[]): CharRange | undefined {
  const spans = nodes.map((node) => (isElement(node) ? findTextRange(node.children) : node.text.trim() && node.span));
  const [first, last] = [spans.find(Boolean), spans.findLast(Boolean)];
  return first && last ? [first[0], last[1]] : undefined;
}
