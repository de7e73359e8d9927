import { createAlternation } from '../../text/word-list.ts';
import { hasDocumentHeader, hasSourceHeader } from '../shared/source-detection.ts';
import type { CompressorContext } from '../types.ts';
import { type DocumentBlock, parseDocumentBlocks } from './blocks.ts';

/** The front matter of a skill or rule, or the start of a system prompt. */
const INSTRUCTIONS_START =
  /^\s*(---\s*\n(.*\n){0,10}?(description|globs|applyTo):|(#.*\n\s*)?(You are|Your (task|job|role)) )/;
const DIRECTIVE =
  /\b(MUST|NEVER|ALWAYS|IMPORTANT|CRITICAL)\b|\b[Yy]ou (must|should|are to)\b|(^|[.*-] |\d\. )(\*\*)?(Do not|Don't|Never|Always|Make sure|Ensure|Step \d)\b|^ *[-*] \[[ x]\]/gm;
const CHARS_PER_DIRECTIVE = 1200;
/** Lines of source code or configuration. */
const CODE_LINE_PATTERNS = [
  /^\s*(\/[/*]|#(include|define|if|!))/,
  /^\s*((def|class|func|fn|function) \w+ ?[(:{<]|import [\w.{*"(]|from \S+ import )/,
  /^\s*([\w.[\]"'$-]+ ?[:+]?= ?\S|[\w.]+ ?\(.*\)\s*$)/,
  /([{]|[)\]"'];)\s*$|^\s*[})\]][,;)]*\s*$/,
  /^\[[\w.-]+\]\s*$|^ +(- )?[\w"-]+:( \S*)?\s*$|^ {2}(- )?[a-z][\w-]*: /,
];
/** An indented code block in Markdown. */
const INDENTED_CODE = /^( {4}|\t)/;
const COMMENT = /^\s*([#;%]|\/[/*]|-- |" |\* .*\n +\* )/;
const SENTENCE_END = /[\p{Sentence_Terminal}:][^\p{L}\p{N}]{0,6}(\[\d+\]\s*)*$|\p{Ll}{2}\. +\p{Lu}|[。\p{sc=Thai}]/u;
const LINK_URL = /\]\([^\s()]*\)/g;
const MAX_CODE_LINE_RATIO = 0.08;
const MIN_PARAGRAPH_RATIO = 0.3;
const MIN_LETTER_RATIO = 0.75;

/** Tools that return a file or the task itself, regardless of the output's format. */
const EXACT_TEXT_TOOL =
  /file|skill|prompt|instruction|guideline|rule|memor|agent|plan\b|task|issue|ticket|pull_?request|comment|mail|message|read_?resource/i;

const PROJECT_SECTION_TITLES = createAlternation(String.raw`
  install\w* usage getting.started quick.?start setup configuration options api examples? testing contributing licen[cs]e
  changelog unreleased requirements (?:non.)?goals scope motivation proposal alternatives decisions? open.questions`);
/** Syntax that occurs in project documents but not in articles. */
const PROJECT_DOCUMENT_PATTERNS = [
  /^ {0,8}(?:```|~~~)/, // a fenced example
  /`[^`\s][^`\n]{0,80}`/, // inline code
  /\]\((?:\.{1,2}\/|[\w/-]{1,80}\.\w{1,4}[)#])/, // a relative link
  /^(?:\.\. [\w-]{1,40}::|=(?:head\d|item) |\\(?:begin|(?:sub)?section)\{|\.[ST]H )/, // reStructuredText, POD, TeX, roff
  /\{[%{] /, // a template
  new RegExp(`^(?:#{1,4} )?(?:[\\d.]{1,8} )?(?:${PROJECT_SECTION_TITLES}):?\\r?$`),
];
const PROJECT_DOCUMENT_SYNTAX = new RegExp(PROJECT_DOCUMENT_PATTERNS.map(({ source }) => source).join('|'), 'gim');
const MIN_SYNTAX_MATCHES = 2;
const FRONT_MATTER = /^\uFEFF?(?:---|\+\+\+)\r?\n\w+ ?[:=]/;
/** A line that is hard-wrapped in the middle of a sentence. */
const WRAPPED_LINE = /^[^\n]{50,120}[\p{L},]\r?\n[ \t]*\p{Ll}/gmu;
const MAX_CHARS_PER_WRAP = 1000;

/** Whether `text` consists of instructions, from which no sentence may be omitted. */
export const containsInstructions = (text: string): boolean =>
  INSTRUCTIONS_START.test(text) || (text.match(DIRECTIVE)?.length ?? 0) > text.length / CHARS_PER_DIRECTIVE;

/** Whether `sample` is mostly sentences, with no code or configuration outside examples. */
export function isProse(sample: string): boolean {
  // A source file can be almost all comments, in which case only its header identifies it.
  if (hasSourceHeader(sample)) return false;
  const blocks = parseDocumentBlocks(sample);
  const textBlocks = blocks.filter(({ type }) => type === 'text' || type === 'heading');
  const lines = textBlocks
    .flatMap(({ text }) => text.trimEnd().split('\n'))
    .filter((line) => !INDENTED_CODE.test(line));
  const codeLines = lines.filter((line) => CODE_LINE_PATTERNS.some((pattern) => pattern.test(line)));
  if (codeLines.length > lines.length * MAX_CODE_LINE_RATIO) return false;
  const paragraphCharCount = countVisibleChars(textBlocks.filter(isProseParagraph));
  // Code blocks and tables are weak evidence either way, so they get half the weight.
  return (
    paragraphCharCount >= MIN_PARAGRAPH_RATIO * Math.max(countVisibleChars(textBlocks), countVisibleChars(blocks) / 2)
  );
}

/** Whether unnamed text may be a document that an edit must quote exactly, based on the tool call and `sample`. */
export function isEditableDocument(
  sample: string,
  { callInfo: { tool, provenance }, level }: CompressorContext,
): boolean {
  if (provenance === 'disk' || EXACT_TEXT_TOOL.test(tool)) return true;
  if (provenance === 'lookup' || level === 'aggressive') return false;
  // Text without a tool call was submitted explicitly for compression, so a title alone does not exclude it.
  return (tool !== '' && hasDocumentHeader(sample)) || isProjectDocument(sample);
}

const extractVisibleText = (text: string): string => text.replace(LINK_URL, '').replace(/\s+/g, ' ');

const countVisibleChars = (blocks: readonly DocumentBlock[]): number =>
  blocks.reduce((total, { text }) => total + extractVisibleText(text).length, 0);

function isProseParagraph({ type, text }: DocumentBlock): boolean {
  if (type !== 'text' || COMMENT.test(text)) return false;
  const visibleText = extractVisibleText(text);
  const letterCount = visibleText.replace(/[^\p{L}\p{M} ，。、]+/gu, '').length;
  return letterCount >= visibleText.length * MIN_LETTER_RATIO && SENTENCE_END.test(visibleText);
}

function isProjectDocument(text: string): boolean {
  const countMatches = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return (
    FRONT_MATTER.test(text) ||
    countMatches(PROJECT_DOCUMENT_SYNTAX) >= MIN_SYNTAX_MATCHES ||
    countMatches(WRAPPED_LINE) > text.length / MAX_CHARS_PER_WRAP
  );
}
