import { findOutermostElements, type HtmlElement } from './parser.ts';

const BOILERPLATE_TAGS = new Set(['nav', 'footer', 'dialog']);
const BOILERPLATE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'search', 'menu', 'menubar', 'dialog']);
const BOILERPLATE_CLASS_OR_ID =
  /(^|[\s_-])(nav|navbar|navbox|navigation|menu|sidebar|toc|breadcrumbs?|footer|masthead|cookies?|consent|ads?|advert\w*|promo|share|social|newsletter|related|skip|editsection)($|[\s_-])/i;
const CONTAINER_TAGS = new Set(['ul', 'ol', 'div', 'table', 'header', 'aside']);
/** An element with this ratio of the page's text is main content, regardless of its tag or class. */
const MIN_MAIN_CONTENT_RATIO = 0.4;
const MIN_MENU_LINK_RATIO = 0.8;
/** A class or id is only a hint: an article's section may be named "cookies". Long text with few links overrides it. */
const MAX_NAMED_BOILERPLATE_CHARS = 200;
const MIN_NAMED_BOILERPLATE_LINK_RATIO = 0.3;

const countNonLinkChars = ({ charCount, linkCharCount }: HtmlElement): number => charCount - linkCharCount;

/** Finds site-wide elements under `root`, such as menus, footers and banners. */
export function findBoilerplateElements(root: HtmlElement): Set<HtmlElement> {
  const isMainContent = (element: HtmlElement) =>
    countNonLinkChars(element) > countNonLinkChars(root) * MIN_MAIN_CONTENT_RATIO ||
    element.charCount > root.charCount * (1 - MIN_MAIN_CONTENT_RATIO);
  const mainElements = findOutermostElements(
    root,
    ({ name, attributes }) => name === 'main' || attributes.role === 'main',
  );
  const main = mainElements.find(isMainContent);
  const menusOutsideMain = main
    ? findOutermostElements(root, (element) => element === main || (isMenu(element) && !isMainContent(element)))
    : [];
  const markedElements = findOutermostElements(
    root,
    (element) => isMarkedAsBoilerplate(element) && !isMainContent(element),
  );
  return new Set([...markedElements, ...menusOutsideMain.filter((element) => element !== main)]);
}

const isMenu = ({ name, charCount, linkCharCount }: HtmlElement): boolean =>
  CONTAINER_TAGS.has(name) && linkCharCount > charCount * MIN_MENU_LINK_RATIO;

function isMarkedAsBoilerplate({ name, attributes, charCount, linkCharCount }: HtmlElement): boolean {
  if (BOILERPLATE_TAGS.has(name) || BOILERPLATE_ROLES.has(attributes.role ?? '')) return true;
  if (!CONTAINER_TAGS.has(name) || !BOILERPLATE_CLASS_OR_ID.test(`${attributes.class ?? ''} ${attributes.id ?? ''}`))
    return false;
  return charCount < MAX_NAMED_BOILERPLATE_CHARS || linkCharCount > charCount * MIN_NAMED_BOILERPLATE_LINK_RATIO;
}
