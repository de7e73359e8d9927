import type { CharRange } from '../../types.ts';
import { escapeJsonString } from '../tree.ts';

export interface ConvertedPython {
  json: string;
  /** For each character of `json`, the range of the Python token that produced it. */
  tokenRanges: CharRange[];
}

const STRING = /'[^'\\\n]*(?:\\.[^'\\\n]*)*(?:'|\\?$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"/.source;
const TOKEN = new RegExp(
  [
    `(?<string>${STRING})`,
    /(?<keyword>[A-Za-z_]\w{0,60})=/.source,
    /(?<object>[A-Za-z_][\w.]{0,60})\((?=\w{1,60}=)/.source,
    /(?<call>[A-Za-z_][\w.]{0,60}\((?:[^()]|\([^()]{0,80}\)){0,200}\))/.source,
    /(?<literal>None|True|False|-?\d[\d.e+-]*)/.source,
    /(?<sign>[[\]{}(),:])/.source,
    '\\s+',
  ].join('|'),
  'y',
);
const PYTHON_REPR_START = /^(?:\[?(?:\{'|\[?\(['\d]|\['|[A-Z]\w{0,60}\(\w{1,60}=)|\w{1,60}=(?:None |\[))/;
const JSON_LITERALS: Record<string, string> = { None: 'null', True: 'true', False: 'false' };
const CLOSING_BRACKETS: Record<string, string> = { '[': ']', '{': '}', '(': ']}' };
const ESCAPES: Record<string, string> = { "\\'": "'", '"': '\\"' };
/** With longer input, matching a single string literal could overflow the stack. */
const MAX_INPUT_CHARS = 2_000_000;

/**
 * Converts Python `repr` output to JSON text, or returns `undefined` for other text. A tuple becomes `{tuple:[…]}`, and
 * `Name(key=value)` an object with a `class` key. Other calls such as `Decimal('1.5')` become strings, which are later
 * serialized without quotes. Truncated input gives truncated output.
 */
export function convertPythonReprToJson(text: string): ConvertedPython | undefined {
  if (text.length > MAX_INPUT_CHARS || !PYTHON_REPR_START.test(text)) return undefined;
  // Pydantic prints a model as `a=1 b=2`, with no brackets and no commas.
  const isPydanticRepr = /^\w+=/.test(text);
  const closers: string[] = [];
  const calleeNames = new Set<string>();
  const quotedCalleeNames = new Set<string>();
  const tokenRanges: CharRange[] = [];
  let json = '';
  for (TOKEN.lastIndex = 0; TOKEN.lastIndex < text.length;) {
    const tokenStart = TOKEN.lastIndex;
    const groups = TOKEN.exec(text)?.groups;
    if (!groups) return undefined;
    const { string, keyword, object, call, literal, sign = '' } = groups;
    if (call) calleeNames.add(extractCalleeName(call));
    if (string) quotedCalleeNames.add(extractCalleeName(string.slice(1)));
    if (string) json += convertStringLiteral(string);
    else if (keyword) json += `${isPydanticRepr && closers.length === 0 ? (json ? ',' : '{') : ''}"${keyword}":`;
    else if (call) json += JSON.stringify(call);
    else if (literal) json += JSON_LITERALS[literal] ?? literal;
    else if (object) {
      closers.push('}');
      json += `{"class":"${object}",`;
    } else if (sign in CLOSING_BRACKETS) {
      closers.push(CLOSING_BRACKETS[sign] ?? '');
      json += sign === '(' ? '{"tuple":[' : sign;
    } else if (/[\]})]/.test(sign)) json += closers.pop() ?? sign;
    else if (sign !== ',' || text[TOKEN.lastIndex] !== ')') json += sign;
    const tokenRange: CharRange = [tokenStart, TOKEN.lastIndex];
    while (tokenRanges.length < json.length) tokenRanges.push(tokenRange);
  }
  // The string literal "Decimal('1.5')" would be indistinguishable from the call.
  if ([...calleeNames].some((name) => quotedCalleeNames.has(name))) return undefined;
  return { json: isPydanticRepr && closers.length === 0 ? `${json}}` : json, tokenRanges };
}

const extractCalleeName = (text: string): string => /^[\w.]{1,61}(?=\()/.exec(text)?.[0] ?? '';

function convertStringLiteral(literal: string): string {
  const isClosed = literal.length > 1 && literal.at(-1) === literal[0];
  const content = literal.slice(1, isClosed ? -1 : undefined).replace(/\\x..|\\U.{8}|\\.|"/g, (sequence) => {
    if (sequence.length <= 2) return ESCAPES[sequence] ?? sequence;
    const code = Number.parseInt(sequence.slice(2), 16);
    return code <= 0x10ffff ? escapeJsonString(String.fromCodePoint(code)) : sequence;
  });
  return `"${content}${isClosed ? '"' : ''}`;
}
