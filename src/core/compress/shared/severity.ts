import { createAlternation } from '../../text/word-list.ts';

/** `suspicious` marks wording that often accompanies a problem, in a line with no explicit error or warning. */
export type Severity = 'error' | 'warning' | 'suspicious';

const ERROR_LEVELS = createAlternation('error err fatal ftl critical crit severe emerg emergency alert panic');
const WARNING_LEVELS = createAlternation('warning warn wrn');
const INFO_LEVELS = createAlternation('info inf debug dbg trace notice verbose fine');
const LEVEL_NAMES = `${ERROR_LEVELS}|${WARNING_LEVELS}|${INFO_LEVELS}`;

/** Formats of a log level field. The first capture group is the level. */
const LEVEL_FIELDS = [
  /\b(?:level|lvl|severity|levelname)"?[=:] ?"?(\w+)/i,
  new RegExp(`(?:^|[\\s[|<(:])(${LEVEL_NAMES.toUpperCase()})(?=[\\s\\]|>):])`),
  new RegExp(`(?:[[<]|\\[\\w+:|\\d[,Z]?\\s+)(${LEVEL_NAMES})(?=[\\]>:\\t]|  )`, 'i'),
  /^([IWEF])\d{4} \d\d:/, // glog
  /(?:^|\d +)([VDIWEF])[ /][\w.-]+ *[:(]/, // logcat
];
const LEVEL_SCAN_CHARS = 160;
/** Numeric levels are from pino and bunyan; single letters are from glog and logcat. */
const ERROR_LEVEL = new RegExp(`^(${ERROR_LEVELS}|[EF]|[56]0)$`, 'i');
const WARNING_LEVEL = new RegExp(`^(${WARNING_LEVELS}|W|40)$`, 'i');

const ERROR_WORDS = createAlternation(String.raw`
  errors? err! fail(?:s|ed|ure|ures|ing)? fatal panic(?:ked)? exceptions? traceback abort(?:ed|ing)? crash(?:ed|loop\w*)?
  segfault segmentation.fault core.dumped out.of.memory oom\w* killed deadlock corrupt\w* refused denied unreachable
  timed.out not.ok unable.to cannot can't could.?n[o']t abnormally unhandled uncaught undefined.reference no.such.file
  fehler\w* fehlgeschlagen erreur erro errore fallo falló falha fallito fout mislukt hata lỗi gagal`);
/** Error words in scripts for which `\b` is unreliable. */
const ERROR_STEMS = createAlternation(`
  错误 錯誤 失败 失敗 异常 異常 致命 无法 無法 エラー 例外 障害 できません 오류 에러 실패 예외
  ошибк сбой не.удалось помилк échec échoué błąd başarısız σφάλμα خطأ فشل שגיאה त्रुटि ผิดพลาด`);
const ERROR_TEXT = new RegExp(`(?<![\\w/.-])(?:${ERROR_WORDS})(?![\\w/-]|\\.\\w)|${ERROR_STEMS}`, 'i');
const ERROR_CODE =
  /[a-z]\.?(?:Error|Exception)\b(?![.(]\w)|\bE(?:CONN[A-Z]+|NOENT|ACCES|PIPE|TIMEDOUT|NOSPC|ADDRINUSE)\b|\bSIG(?:SEGV|KILL|ABRT|BUS)\b|_E_[A-Z]|(?:HTTP\/[\d.]+"?|\b(?:GET|POST|PUT|PATCH|DELETE) \/\S*(?= )|[sS]tatus(?:_?[cC]ode)?"?[=:]) ?5\d\d\b|[✗✘✖✕]/;
const WARNING_TEXT =
  /warn(?:ing)?s?\b|\bdeprecat|\b(?:warnung|avertissement|advertencia|aviso)\b|警告|경고|предупрежд/i;
const SUSPICIOUS_WORDS = createAlternation(String.raw`
  not no never invalid illegal bad wrong unknown unexpected\w* missing lost disabl\w+ reject\w* drop\w+ exceed\w* expir\w+
  time.?out retry\w* slow\w* stuck stall\w* broken mismatch\w* conflict\w* unavailable unauthori[sz]ed forbidden
  restart\w* reboot\w* shut\w* terminat\w+ exit\w* evict\w+ throttl\w+ degraded disconnect\w* reset full down too`);
const SUSPICIOUS_TEXT = new RegExp(`\\b(?:${SUSPICIOUS_WORDS})\\b`, 'i');
/** A failure word that reports the absence of failures: "0 errors", "error=null". */
const NEGATED_FAILURE =
  /\b(?:0|no|without) (?:errors?|fail\w+|warnings?)\b|\b(?:err|errors?|fail\w+|warnings?)"?[=:] ?(?:0(?![\w.])|null|<?nil|none|false|""|\[\])/gi;

/** Returns the level field of `line`, or `undefined` if it has none. */
export function parseLogLevel(line: string): string | undefined {
  const linePrefix = line.startsWith('{') ? line : line.slice(0, LEVEL_SCAN_CHARS);
  for (const pattern of LEVEL_FIELDS) {
    const level = pattern.exec(linePrefix)?.[1];
    if (level) return level;
  }
  return undefined;
}

/** Detects severity from the level field and then from the wording, since failures are also logged as INFO. */
export function detectSeverity(text: string): Severity | undefined {
  const level = parseLogLevel(text) ?? '';
  if (ERROR_LEVEL.test(level)) return 'error';
  if (WARNING_LEVEL.test(level)) return 'warning';
  const affirmativeText = text.replace(NEGATED_FAILURE, '');
  if (ERROR_TEXT.test(affirmativeText) || ERROR_CODE.test(affirmativeText)) return 'error';
  if (WARNING_TEXT.test(affirmativeText)) return 'warning';
  return SUSPICIOUS_TEXT.test(affirmativeText) ? 'suspicious' : undefined;
}

export const isErrorOrWarning = (severity: Severity | undefined): boolean =>
  severity === 'error' || severity === 'warning';
