import { createAlternation } from '../../text/word-list.ts';

const createWordPattern = (words: string): RegExp =>
  new RegExp(String.raw`(?<![\w/.@-])(?:${createAlternation(words)})(?![\w/@-]|\.\w)`, 'i');

const FAILURE_WORD = createWordPattern(`
  error fail failed failure fatal panic panicked exception traceback segfault segmentation.fault refused denied
  timed.out out.of.memory oomkilled crashloopbackoff aborted not.ok`);
const FAILURE_SYMBOL = /[a-z](?:Error|Exception): |[✗✘✖✕]|错误|失败|エラー|[Оо]шибка/;
const NOT_RUN_WORD = createWordPattern(
  'skip(?:ped|ping)? ignored not.(?:run|found|tested) no.tests? no.such.file no-source coverage',
);
const ZERO_COUNT = /\b(?:Failures|Errors|Skipped): 0\b/g;
/** What a runner adds to a test that has a pass mark, but did not run or passed only when it was repeated. */
const TEST_ANNOTATION =
  /\b(?:FAIL|ERROR|SKIP|XFAIL|XPASS)(?:P?ED)?\b|# *(?:[Ss]kip|[Tt]odo|TODO)\b|\bcoverage: |\[no test|(?:\d |[([])(?:skipped|ignored|pending|todo|flaky|failed|retry)\b|\(0 tests?\)/;

export const hasTestStatusMarker = (text: string): boolean => TEST_ANNOTATION.test(text);

/** Whether `text` says that something failed, was skipped, did not run or was not found, or reports coverage. */
export function reportsProblem(text: string): boolean {
  const affirmativeText = text.replace(ZERO_COUNT, '');
  return [FAILURE_WORD, FAILURE_SYMBOL, NOT_RUN_WORD, TEST_ANNOTATION].some((pattern) => pattern.test(affirmativeText));
}
