import { createAlternation, splitWords } from '../../text/word-list.ts';
import type { PatternRule } from '../omission.ts';
import type { CharRange } from '../types.ts';

export interface HtmlElement {
  name: string;
  attributes: Record<string, string>;
  children: HtmlNode[];
  /** The range of the opening tag. */
  tagSpan: CharRange;
  /** The number of text characters in the subtree. `linkCharCount` counts those inside links. */
  charCount: number;
  linkCharCount: number;
  /** Whether it is a block element or contains one, as custom elements and unclosed tags can. */
  isBlock: boolean;
}

interface HtmlText {
  text: string;
  span: CharRange;
}

export type HtmlNode = HtmlElement | HtmlText;

/** The nesting limit of browsers. Beyond it, the parser's cost per tag would grow with the page size. */
const MAX_HTML_DEPTH = 512;
const NON_TEXT_TAGS = createAlternation('script style template svg canvas iframe noscript select datalist annotation');
const NON_TEXT_TAG = new RegExp(`^(?:${NON_TEXT_TAGS})$`);
/** An "edit" or "copy" control next to a heading. */
const UI_CONTROL_CLASS = /editsection|headerlink|copy-?button/;
/** Closing tags without an opening tag, which the parser attributes to the next tag. */
const STRAY_TAGS = '(?:</[^>]*>)*';

/** Describes each of a page's `markupSpans`. */
export const MARKUP_RULE: PatternRule = {
  name: 'pattern',
  description: 'HTML tags with their scripts, styles, form options and most link addresses',
  patterns: [
    /(?:<[^>]*>)*(?:<[^>]*)?/s,
    new RegExp(`${STRAY_TAGS}<(?:[^>"']|"[^"]*"|'[^']*')*(?:>${STRAY_TAGS}|["'].*)`, 's'),
    new RegExp(`${STRAY_TAGS}<(?:!|(?:${NON_TEXT_TAGS}|button)\\b|[^<]*?(?:${UI_CONTROL_CLASS.source})).*`, 'is'),
  ],
};
const BLOCK_TAGS = new Set(
  splitWords(`
    address article aside blockquote body br caption center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol p pre section summary table tbody td tfoot
    th thead title tr ul`),
);

const createElement = (name: string, tagSpan: CharRange, attributes = {}): HtmlElement => ({
  name,
  attributes,
  children: [],
  tagSpan,
  charCount: 0,
  linkCharCount: 0,
  isBlock: BLOCK_TAGS.has(name),
});

export interface HtmlPage {
  /** The tree, without the elements that hold no page text. */
  root: HtmlElement;
  /** All that is not a text of `root`, in order: one range per tag, comment or removed element. */
  markupSpans: CharRange[];
}

/** Parses a range of `text`. Returns `undefined` if nesting exceeds `MAX_HTML_DEPTH`. */
export async function parseHtmlPage(text: string, [start, end]: CharRange): Promise<HtmlPage | undefined> {
  const { Parser } = await import('htmlparser2');
  const root = createElement('html', [start, start]);
  const openElements = [root];
  const markupSpans: CharRange[] = [];
  const getCurrentElement = () => openElements.at(-1) ?? root;
  const getEventSpan = (): CharRange => [start + parser.startIndex, start + parser.endIndex + 1];
  let markupStart = start;
  let removedElement: HtmlElement | undefined;
  let isTooDeep = false;

  function endMarkupSpan(offset: number): void {
    if (removedElement || offset <= markupStart) return;
    markupSpans.push([markupStart, offset]);
    markupStart = offset;
  }

  const parser = new Parser({
    onopentag(name, attributes) {
      const element = createElement(name, getEventSpan(), attributes);
      endMarkupSpan(element.tagSpan[0]);
      if (!removedElement && isNonTextElement(element, openElements)) removedElement = element;
      isTooDeep ||= openElements.push(element) > MAX_HTML_DEPTH;
      if (isTooDeep) parser.pause();
    },
    oncomment: () => endMarkupSpan(getEventSpan()[0]),
    ontext(data) {
      if (removedElement) return;
      const span = getEventSpan();
      endMarkupSpan(span[0]);
      markupStart = span[1];
      getCurrentElement().children.push({ text: data, span });
      getCurrentElement().charCount += data.trim().length;
    },
    onclosetag() {
      const element = openElements.length > 1 ? openElements.pop() : undefined;
      if (!element || removedElement) {
        if (element === removedElement) removedElement = undefined;
        return;
      }
      if (element.name === 'a' && element.attributes.href) element.linkCharCount = element.charCount;
      getCurrentElement().children.push(element);
      getCurrentElement().charCount += element.charCount;
      getCurrentElement().linkCharCount += element.linkCharCount;
      getCurrentElement().isBlock ||= element.isBlock;
    },
  });
  parser.end(text.slice(start, end));
  endMarkupSpan(end);
  return isTooDeep ? undefined : { root, markupSpans };
}

const isNonTextElement = ({ name, attributes, isBlock }: HtmlElement, ancestors: readonly HtmlElement[]): boolean =>
  NON_TEXT_TAG.test(name) ||
  (!isBlock && UI_CONTROL_CLASS.test(attributes.class ?? '')) ||
  (name === 'button' && ancestors.some((ancestor) => ancestor.name === 'pre' || ancestor.name === 'code'));

export const isElement = (node: HtmlNode): node is HtmlElement => 'name' in node;

/** Finds the descendants that satisfy `predicate`, without searching inside a match. */
export function findOutermostElements(
  element: HtmlElement,
  predicate: (element: HtmlElement) => boolean,
): HtmlElement[] {
  return element.children
    .filter(isElement)
    .flatMap((child) => (predicate(child) ? [child] : findOutermostElements(child, predicate)));
}
