import { createAlternation } from '../../text/word-list.ts';
import { memoizeLatest } from '../../util/memoize.ts';
import { sampleLines } from './sampling.ts';
import { findTimestampEnd } from './timestamp.ts';

/** Lines that are frequent only in source code, configuration and markup. */
const SOURCE_LINE_PATTERNS = [
  /[;{(\\]$|^\s*[})\]]+[,;]?$|\) (?:=>|->)|\s:?= \S|(?:&&|\|\|)$/,
  /^\s*(?:import|export|from|def|class|function|func|fn|pub|const|let|var|return|package|use|if|elif|else|for|end|fi|done|case|esac)\b/,
  /^\s*(?:CREATE|ALTER|SELECT|INSERT|FROM|WHERE|AS|RETURNS|LANGUAGE|OUT|IN)\b/,
  /^\s*(?:#(?:include|define|if|$|\s)|\/\/|\/\*|\*(?:$|[ /])|-- [a-z]|<\/?[a-zA-Z][\w:-]*[ >]|"[^"]+": )/,
  /^\s*(?:- )?[a-z][\w./-]*:(?: \S+)?$|^ {2,}[a-z]\w*: |^\[[\w.-]+\]$|^\s*\w+=["'$]|^[A-Z_]+=/,
  /^(?:#{2,4} [A-Z]|```|- \S|\d+\. [A-Z]|\|.*\|$|\.\. \w)|::$|\*\*\w|``\w/,
  /^\s*[a-z_]\w*\((?:.*\))?$|^\s*(?:syn|syntax|hi|set|setlocal|endif|[a-z]*map|[a-z]*menu\w*) |^" |^=[a-z]+\d?\b/,
];
/** A shebang, license header or comment at the start of a source file. */
const SOURCE_START =
  /^\s{0,8}(?:#!\/|#\[|<\?(?:xml|php)|\/[/*]|"""|" [A-Z]|;[; ]|(?:package|use|import) [\w.:]+|# ?(?:Copyright|Distributed|Generated|SPDX|-\*-))/;
/** Front matter, or a Markdown, reStructuredText or POD title. */
const DOCUMENT_START =
  /^\s{0,8}(?:---\r?\n\w+:|# [^\n]+\n\r?\n|=(?:head1|pod|encoding)\b|\w[^\n]*\n(?:={3,80}|-{3,80})\r?\n\r?\n)/;
/** What npm, pnpm and Yarn print before a script's own output. */
const SCRIPT_BANNER = /^\s*(?:(?:[>$] |yarn run )[^\n]*\n){1,3}/;
/** A line of prose. Program messages differ: they contain numbers, or repeat. */
const SENTENCE = /^\D*\b(?:[a-z]+[,.]? +){6}\D*$/;
const HEADER_SAMPLE_CHARS = 1000;
const MIN_SOURCE_LINE_RATIO = 0.3;
/** Longer lines are minified code or data. */
const MAX_LINE_CHARS = 250;
const MAX_MINIFIED_LINES = 15;

const DEFINITION_MODIFIERS = createAlternation(
  String.raw`export default pub(?:\(\w+\))? public private protected static abstract final async declare`,
);
const DEFINITION_KEYWORDS = createAlternation('func function def fn class interface struct enum trait impl module');

/** The start of a line that defines a function or type, or is a document heading. */
export const DEFINITION_LINE = new RegExp(
  `^\\s{0,4}(?:(?:${DEFINITION_MODIFIERS}) )*(?:${DEFINITION_KEYWORDS})\\b|^(?:(?:${DEFINITION_MODIFIERS}) )*type |^#{1,4} `,
);

/** Whether `text` looks like source, configuration or a document, which the agent may edit and must see unchanged. */
export const isSourceOrDocument = memoizeLatest((text): boolean => {
  const sample = sampleLines(text);
  if ((hasSourceHeader(text) || hasDocumentHeader(text)) && sample.length > MAX_MINIFIED_LINES) return true;
  const lines = sample.filter((line) => line.length <= MAX_LINE_CHARS && !isLogLine(line));
  const hasSourceSyntax = (line: string): boolean => SOURCE_LINE_PATTERNS.some((pattern) => pattern.test(line));
  const otherLines = lines.filter((line) => !hasSourceSyntax(line));
  const sentences = new Set(otherLines.filter((line) => SENTENCE.test(line)));
  const sourceLineCount =
    lines.length - otherLines.length + (sentences.size >= sample.length * MIN_SOURCE_LINE_RATIO ? sentences.size : 0);
  return sourceLineCount > 0 && sourceLineCount >= sample.length * MIN_SOURCE_LINE_RATIO;
});

const getHeaderSample = (text: string): string => text.slice(0, HEADER_SAMPLE_CHARS).replace(SCRIPT_BANNER, '');
export const hasSourceHeader = (text: string): boolean => SOURCE_START.test(getHeaderSample(text));
export const hasDocumentHeader = (text: string): boolean => DOCUMENT_START.test(getHeaderSample(text));

/** A log line may quote code, such as an SQL statement, but starts with a timestamp. */
function isLogLine(line: string): boolean {
  const timestampEnd = findTimestampEnd(line);
  return timestampEnd !== undefined && !/^\s|[="'(#<]/.test(line.slice(0, timestampEnd));
}
