const MASK = '***';

/** A shell value: quoted (the closing quote may be truncated), a command substitution, or a word up to an operator. */
const VALUE = String.raw`\\"(?:(?!\\").)*(?:\\")?|"(?:\\.|[^"\\])*"?|\$?'[^']*'?|\$\([^)]*\)?|(?:\\[^"]|[^\s"'\\;&]|[;&](?![\s&]|$|[\w. ]{1,40}=))+`;
/** `$TOKEN` or `${TOKEN}` names a secret without containing it. */
const VARIABLE_REFERENCE = /^"?\$(\{\w+\}|[A-Z][A-Z\d_]*)"?$/;
const QUOTES = /^(\\"|\$?'|")(.*?)(\\"|["'])?$/s;

/** Patterns whose first group is the prefix that stays and whose second is the secret. */
const SECRET_PATTERNS = [
  /(\b(?:authorization|cookie)\\?["']?\s{0,4}:\s*\\?["']?(?:(?:bearer|basic|token|digest) +)?)([^"'\\\n]+)/gi,
  /(\bbearer +)([\w.~+/=-]{8,}|[\w.~+/=-]+(?=…))/gi,
  // A URL's password, which truncation may have separated from its `@`. Digits before a path are a port.
  /(:\/\/[^\s/:@"']*:)(?!\d+[/?])([^\s"']{1,256}(?=@)|[^\s"'@]{1,256}(?=…$))/g,
  /(:\/\/)([\w-]{20,})(?=@)/g,
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)([\w/:-]+)/g,
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)([^"']+)/g,
  /(\b(?:password|identified(?: with \w+)? by) +\\?')([^'\\]+)/gi,
  /(\s-pass(?:in|out)? +pass:)(\S+)/g,
  new RegExp(String.raw`(\bsshpass +-p *)(${VALUE})`, 'g'),
  /(\b(?:echo|printf) +)([^|;&\n]{1,400}?)(?= ?\|[^|;&\n]{0,200}(?:--password-stdin|--with-token|sudo -S|chpasswd))/g,
  // Keys with a vendor's prefix, and JSON Web Tokens.
  /(?<![\w-])(sk-|[sr]k_(?:live|test)_|whsec_|gh[opsur]_|github_pat_|glpat-|xox[abeprs]-|xapp-|hf_|gsk_|xai-|npm_(?!config_|package_)|pypi-|dop_v1_|shpat_|hvs\.|SG\.|ya29\.|AIza|A[KS]IA|eyJ|headroom_(?=[\w-]{32}))([\w.+=-]{16,}|[\w.+=-]+(?=…))/g,
];

/** Short options that are a secret only for certain programs: `mkdir -p` and `docker run -u` take none. */
const PROGRAM_OPTIONS = [
  ['curl|wget|https?|xh', String.raw`(?:-[a-zA-Z]{0,6}[uUa] *|--(?:proxy-)?user[ =])[^\s:"']*:(?!//)`],
  ['curl', '(?:-b|--cookie) +'],
  [String.raw`mysql\w*|mariadb[\w-]*|7z[az]?`, '-p'],
  [String.raw`mongo\w*|(?:docker|podman|registry|az|oc|cf|skopeo) login`, '-p *'],
  ['redis-cli|valkey-cli', '-a +'],
  ['sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub', '-P *'],
  ['ldap[a-z]+', '-w *'],
  ['openssl', '-[kK] +'],
  ['smbclient', String.raw`-U *[^\s%]*%`],
].map(([programs, option]) => ({
  command: new RegExp(String.raw`\b(?:${programs})(?= )(?:(?!&&|\| |; |(?<!\\)\n).)*`, 'gs'),
  option: new RegExp(String.raw`(\s${option})(${VALUE})`, 'g'),
}));
/** `-u "user:password"`, in which the quote precedes the part that stays. */
const QUOTED_USER_PASSWORD = /(\s(?:-[a-zA-Z]{0,6}[uU] *|--(?:proxy-)?user[ =]|-a )(["'])[^\s:"']*:)(?:(?!\2).)+/g;

/** A name before its value: `NAME=`, `"name": `, `--name ` or `config set name `. */
const NAME =
  /(?<![\w.-])([\w.-]+)(?:\\?["']? ?(?:=(?!=) ?|:(?![:/]) ?)|(?<=(?:\s--?|\bset |\bset \/\/\S{1,80}:)[\w.-]{1,60}) +(?!-))/g;
const VALUE_AT_OFFSET = new RegExp(VALUE, 'y');
const SECRET_WORD =
  /(password|passwd|passphrase|secret|token|apikey|credentials?|storepass|keypass)$|^(pass|pwd|auth|signature|sig)$/;
const SECRET_KEY_KIND = /^(api|access|private|account|license|master|encryption|signing|subscription|admin|app)$/;
/** The last word of a name whose value describes a secret without being one. */
const METADATA_WORD = /^(file|path|dir|name|id|url|stdin|type|count|limit|length|user|username|method|mode|env)$/;
const MIN_GENERIC_KEY_CHARS = 16;

/**
 * Replaces the credentials in a command line with `***`, and keeps the names that introduce them. `text` may be
 * truncated, with a trailing `…`. A secret with neither a telling name nor a known format is not detected.
 *
 * @example
 * redactCredentials('PGPASSWORD=hunter2 psql'); // 'PGPASSWORD=*** psql'
 */
export function redactCredentials(text: string): string {
  let redacted = SECRET_PATTERNS.reduce(maskMatches, text);
  for (const { command, option } of PROGRAM_OPTIONS) {
    redacted = redacted.replace(command, (commandText) =>
      maskMatches(commandText.replace(QUOTED_USER_PASSWORD, `$1${MASK}`), option),
    );
  }
  return maskNamedValues(redacted);
}

const maskMatches = (text: string, pattern: RegExp): string =>
  text.replace(pattern, (_, prefix: string, secret: string) => prefix + maskValue(secret));

function maskValue(value: string): string {
  if (VARIABLE_REFERENCE.test(value)) return value;
  const [, openingQuote = '', , closingQuote = ''] = QUOTES.exec(value) ?? [];
  return openingQuote + MASK + closingQuote;
}

/** The value of any other name is scanned too, because it may contain assignments: `--env=TOKEN=…`. */
function maskNamedValues(text: string): string {
  let [redacted, copiedEnd] = ['', 0];
  for (const { 0: prefix, 1: name = '', index } of text.matchAll(NAME)) {
    const minChars = getMinSecretChars(name);
    if (index < copiedEnd || minChars === undefined) continue;
    const valueStart = index + prefix.length;
    VALUE_AT_OFFSET.lastIndex = valueStart;
    const [value = ''] = VALUE_AT_OFFSET.exec(text) ?? [];
    const isPrefixOfQuotedText = /^["'](\s|$)/.test(value);
    if (isPrefixOfQuotedText || !value || (value.length < minChars && !value.endsWith('…'))) continue;
    redacted += text.slice(copiedEnd, valueStart) + maskValue(value);
    copiedEnd = valueStart + value.length;
  }
  return redacted + text.slice(copiedEnd);
}

/** Returns the length from which a value of `name` is a secret, or `undefined` if `name` does not suggest one. */
function getMinSecretChars(name: string): number | undefined {
  // A source file's name, as in `token.ts:12`, or the working directory.
  if (/\.[a-z]{1,2}$|\.(tsx|jsx|json|java|txt|ya?ml)$|^PWD$/.test(name)) return undefined;
  const words = name.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const [lastWord = '', previousWord = ''] = words.toReversed();
  if (METADATA_WORD.test(lastWord)) return undefined;
  if (words.some((word) => SECRET_WORD.test(word))) return 1;
  if (lastWord !== 'key' && lastWord !== 'pat') return undefined;
  return SECRET_KEY_KIND.test(previousWord) || /^[A-Z\d_]+_(KEY|PAT)$/.test(name) ? 1 : MIN_GENERIC_KEY_CHARS;
}
