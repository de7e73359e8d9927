import { type HtmlNode, isElement } from './parser.ts';

/** Opening and closing delimiters for elements whose removal would change the meaning of their text. */
const INLINE_DELIMITERS = new Map([
  ['code', ['`', '`']],
  ['kbd', ['`', '`']],
  ['del', ['~~', '~~']],
  ['s', ['~~', '~~']],
  ['sup', ['^', '']],
]);
/** The label of a heading's link to itself. */
const PERMALINK = /^[\s#¶§🔗\u200b]*$/u;

/** Returns the text of `node` with its whitespace preserved, for code. */
export function extractPlainText(node: HtmlNode): string {
  if (!isElement(node)) return node.text;
  const text = node.name === 'br' ? '\n' : node.children.map(extractPlainText).join('');
  return node.name === 'div' && !text.endsWith('\n') ? `${text}\n` : text;
}

/** Renders `node` as inline Markdown. Text is not escaped, so that values stay exact. */
export function renderInlineMarkdown(node: HtmlNode, shouldKeepUrl: (label: string, url: string) => boolean): string {
  if (!isElement(node)) return node.text;
  const { name, attributes } = node;
  if (name === 'img') return attributes.alt?.trim() ? `![${attributes.alt}]` : '';
  const text =
    name === 'code'
      ? extractPlainText(node)
      : node.children.map((child) => renderInlineMarkdown(child, shouldKeepUrl)).join('');
  if (name === 'a') {
    const url = attributes.href ?? '';
    if (PERMALINK.test(text)) return text.includes(' ') ? ' ' : '';
    return /^(?!#|javascript:|data:)./.test(url) && shouldKeepUrl(text, url) ? `[${text.trim()}](${url})` : text;
  }
  if (node.isBlock) return ` ${text} `;
  const [openDelimiter = '', closeDelimiter = ''] = INLINE_DELIMITERS.get(name) ?? [];
  return text.trim() && !text.startsWith('[') ? openDelimiter + text + closeDelimiter : text;
}

export const collapseWhitespace = (text: string): string => text.replace(/[ \t\r\n\f]+/g, ' ').trim();
