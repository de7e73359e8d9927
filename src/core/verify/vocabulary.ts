import type { ContentKind } from '../compress/types.ts';
import { createAlternation } from '../text/word-list.ts';

// The compressors have their own vocabulary. This one is separate, so that one mistake does not pass both.

/** In these kinds, a word such as "error" is a subject of the text, and not an outcome. */
const DOCUMENT_KINDS: ContentKind[] = ['read', 'search', 'listing', 'diff', 'git', 'html', 'prose', 'code'];

export const reportsOutcomes = (kind: ContentKind): boolean => !DOCUMENT_KINDS.includes(kind);

const FAILURE_WORDS = createAlternation(String.raw`
  error fail failed failure fatal panic panicked exception traceback segfault segmentation\sfault
  refused denied timed\sout out\sof\smemory oomkilled crashloopbackoff aborted not\sok`);
/** A failure word that is not part of a path, an identifier, an option or a package name. */
const FAILURE = new RegExp(String.raw`(?<![\w/.@$\\-])(?:${FAILURE_WORDS})(?![\w/@\\-]|\.\w| v\d|::)`, 'i');
const FAILURE_SYMBOL = /[a-z](?:Error|Exception): |[✗✘✖✕]|错误|失败|エラー|[Оо]шибка/;
/** A failure word with a zero or empty value, or with a negation. */
const ABSENT_FAILURE =
  /\b(?:0|no|without) (?:error|fail)\w*|\b(?:error|fail|exception)\w*\\?"?\s*[=:]\s*(?:0(?![\w.])|null|<?nil|none|false|""|\[\]|\{\})/gi;
/** The line of a passing test, whose name may contain any word. */
const PASSING_TEST =
  /^\W*(?:[✓✔√]|ok\b|(?:pass|passed|run|cont|pause|name|subtest|start)\b)|(?:\bPASSED|\bPassed|\.{3} ?ok)\b[^a-zA-Z]*(?:m?s|sec)?\W*$/i;

/** Matches wherever `reportsFailure` can be true, so that a large range is searched only once. */
export const FAILURE_HINT = new RegExp(`${FAILURE_WORDS}|${FAILURE_SYMBOL.source}`, 'gi');

export function reportsFailure(line: string): boolean {
  const affirmativeText = line.replace(ABSENT_FAILURE, '');
  return (FAILURE.test(affirmativeText) || FAILURE_SYMBOL.test(affirmativeText)) && !isPassingTest(line);
}

const isPassingTest = (line: string): boolean => PASSING_TEST.test(line) && !/\b(?:FAIL|ERROR)(?:ED)?\b/.test(line);

/** An annotation that contradicts a line's pass mark. */
const NOT_RUN_ANNOTATION =
  /#\s*(?:skip|todo)\b|\bcoverage: |\[no test|\b[1-9]\d* (?:skipped|ignored|pending|todo)\b|[([](?:skipped|ignored|pending)[)\]]|(?<![\w-])(?:SKIP|SKIPPED|XFAIL|XPASS)(?![\w-])/;
const NOT_RUN =
  /(?<![\w/.@-])(?:skip(?:ped|ping)?|ignored|not (?:run|found|tested)|no tests?|no such file|coverage)(?![\w/@-]|\.\w|: 0\b|[=<>~!]| \(| v?\d+\.\d+\.)/i;

/** Whether `line` says that something was skipped, not run or not found, or reports coverage. */
export const reportsIncompleteRun = (line: string): boolean =>
  NOT_RUN_ANNOTATION.test(line) || (NOT_RUN.test(line) && !PASSING_TEST.test(line));
