const MAX_QUOTED_CHARS = 120;
/** Excludes quotes, backticks, `$`, `<`, `;`, `#` and line breaks, to rule out prose, markup and substitution. */
const ALLOWED_CHARACTERS = /^[\p{L}\p{N} _.,:=+*@~%&/\\-]+$/u;
const MAX_QUOTED_WORDS = 12;

const UNSAFE_PATTERNS = [
  /:\/\/|\w:\S*@/,
  /(key|token|secret|passw|pwd|credential|auth|cookie|pass|dsn)\w*[=:]/i,
  /(^| )--?[\w-]*(key|token|secret|pass|auth|credential|user)|\bbearer\b|\blogin\b/i,
  // Any assigned value may be a secret, unless it is a flag, an environment name or a path.
  /(?<!PATH)=(?!(\d{1,2}|true|false|on|off|test|dev|development|production|[.~/][\w./-]*)( |$))/,
  // Programs that take a password as a bare argument or after a short flag.
  /\b(mysql\w*|mariadb|mongo\w*|redis-cli|sshpass|htpasswd|ldap\w+|sqlcmd|openssl|curl|wget)\b|(^| )-[pP]\S{4}/,
  // Destructive and privilege-escalating commands.
  /\b(sudo|rm|chmod|chown|kill|dd|eval)\b|--(force|hard|no-verify|break-system)|--dangerously/,
];

/** Detects a possible API key of an unknown format: a long mix of letters and digits. */
const looksRandom = (word: string): boolean => word.length >= 16 && /\d/.test(word) && /[a-z]/i.test(word);

/** Formats a command or path as Markdown code. Returns `undefined` if it could contain a secret or an instruction. */
function quoteIfSafe(text: string): string | undefined {
  if (text.length > MAX_QUOTED_CHARS || !ALLOWED_CHARACTERS.test(text) || text.split(' ').length > MAX_QUOTED_WORDS)
    return undefined;
  if (UNSAFE_PATTERNS.some((pattern) => pattern.test(text)) || text.split(/[^\w+]/).some(looksRandom)) return undefined;
  return `\`${text}\``;
}

/** Template tag that quotes each of `values`. Returns `undefined` if any of them is unsafe to quote. */
export function formatAdvice(template: TemplateStringsArray, ...values: string[]): string | undefined {
  const quotes = values.map(quoteIfSafe);
  return quotes.includes(undefined) ? undefined : String.raw({ raw: template }, ...quotes);
}
