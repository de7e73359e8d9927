import { createListNode, createObjectNode, createScalarNode, type JsonNode } from '../tree.ts';

/** Deeper than any real data. Bounds every recursion over the tree. */
export const MAX_JSON_DEPTH = 64;

/** Bounds the memory of a tree. */
const MAX_VALUE_COUNT = 2_000_000;

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const OPEN_OBJECT = 0x7b;
/** In ASCII, the code of a closing bracket is that of its opening bracket plus 2. */
const CLOSING_BRACKET_OFFSET = 2;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|NaN|-?Infinity/y;
/** An unterminated string is kept only at the end of the text, which may be inside an escape sequence. */
const MAX_ESCAPE_CHARS = 6;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const NEXT_KEY = /,\s*"(?:[^"\\]|\\.){0,1000}"\s*:/y;

/**
 * Parses JSON, preserving each value's source text and offsets, which `JSON.parse` discards. On truncated or invalid
 * input, it returns the part parsed so far and sets `isTruncated`.
 */
export class JsonTreeParser {
  readonly #text: string;
  /** The keys of the last object at each depth. Records repeat them, so sharing the array saves most of the work. */
  readonly #lastKeysByDepth: string[][] = [];
  /** One stack for the items of all open containers. Separate growing arrays would waste most of their capacity. */
  readonly #pendingItems: JsonNode[] = [];
  #valueCount = 0;
  #offset: number;
  /** Everything before this offset is in the tree. */
  end: number;
  isTruncated = false;

  constructor(text: string, start: number) {
    this.#text = text;
    this.#offset = start;
    this.end = start;
  }

  /** Whether parsing stopped at `MAX_VALUE_COUNT`. */
  get exceedsValueLimit(): boolean {
    return this.#valueCount > MAX_VALUE_COUNT;
  }

  /** Parses the next top-level array or object. Returns `undefined` if there is none. */
  parseNext(): JsonNode | undefined {
    const code = this.#peekCharCode();
    return !this.isTruncated && (code === OPEN_ARRAY || code === OPEN_OBJECT) ? this.#parseValue(0) : undefined;
  }

  /**
   * Parses the rest of a container whose start is missing, from a comma or from its closing bracket. Returns
   * `undefined` unless it is valid up to that bracket.
   */
  parseRemainder(): JsonNode | undefined {
    const code = this.#peekCharCode();
    if (code === OPEN_ARRAY + CLOSING_BRACKET_OFFSET || code === OPEN_OBJECT + CLOSING_BRACKET_OFFSET)
      return createListNode([], this.#offset, ++this.#offset);
    if (code !== COMMA) return undefined;
    NEXT_KEY.lastIndex = this.#offset;
    const node = this.#parseContainer(NEXT_KEY.test(this.#text) ? OPEN_OBJECT : OPEN_ARRAY, 0);
    return this.isTruncated ? undefined : node;
  }

  #parseValue(depth: number): JsonNode | undefined {
    if (++this.#valueCount > MAX_VALUE_COUNT) return undefined;
    const code = this.#peekCharCode();
    const start = this.#offset;
    if (code === OPEN_ARRAY || code === OPEN_OBJECT)
      return depth < MAX_JSON_DEPTH ? this.#parseContainer(code, depth) : undefined;
    if (code === QUOTE) {
      const text = this.#parseString();
      if (this.isTruncated && this.#text.length - this.#offset > MAX_ESCAPE_CHARS) return undefined;
      this.end = this.#offset;
      return createScalarNode(text, true, start, this.end);
    }
    LITERAL.lastIndex = start;
    if (!LITERAL.test(this.#text)) return undefined;
    this.end = this.#offset = LITERAL.lastIndex;
    return createScalarNode(this.#text.slice(start, this.end), false, start, this.end);
  }

  #parseContainer(openCode: number, depth: number): JsonNode {
    const start = this.#offset++;
    const isObject = openCode === OPEN_OBJECT;
    const from = this.#pendingItems.length;
    const expected = this.#lastKeysByDepth[depth] ?? [];
    let keys = expected;
    this.end = this.#offset;
    for (
      let hasMore = this.#peekCharCode() !== openCode + CLOSING_BRACKET_OFFSET;
      hasMore;
      hasMore = !this.isTruncated && this.#consumeCharCode(COMMA)
    ) {
      const index = this.#pendingItems.length - from;
      const key = isObject ? this.#parseKey(expected[index]) : '';
      const item = key === undefined ? undefined : this.#parseValue(depth + 1);
      if (item) this.#pendingItems.push(item);
      else this.isTruncated = true;
      if (!item || !isObject || key === keys[index]) continue;
      if (keys === expected) keys = expected.slice(0, index);
      keys.push(key ?? '');
    }
    if (!this.isTruncated && this.#consumeCharCode(openCode + CLOSING_BRACKET_OFFSET)) this.end = this.#offset;
    else this.isTruncated = true;
    const items = this.#pendingItems.splice(from);
    if (!isObject) return createListNode(items, start, this.end);
    if (keys.length > items.length) keys = keys.slice(0, items.length);
    this.#lastKeysByDepth[depth] = keys;
    return createObjectNode(keys, items, start, this.end);
  }

  #parseKey(expected: string | undefined): string | undefined {
    if (this.#peekCharCode() !== QUOTE) return undefined;
    const from = this.#offset + 1;
    const isExpected =
      expected !== undefined &&
      this.#text.charCodeAt(from + expected.length) === QUOTE &&
      this.#text.startsWith(expected, from);
    if (isExpected) this.#offset = from + expected.length + 1;
    const key = isExpected ? expected : this.#parseString();
    return !this.isTruncated && this.#consumeCharCode(COLON) ? key : undefined;
  }

  #parseString(): string {
    const text = this.#text;
    const from = this.#offset + 1;
    let offset = from;
    let code = text.charCodeAt(offset);
    while (code !== QUOTE && code >= 0x20) {
      if (code === BACKSLASH) {
        ESCAPE.lastIndex = offset;
        if (!ESCAPE.test(text)) break;
        offset = ESCAPE.lastIndex;
      } else offset++;
      code = offset < text.length ? text.charCodeAt(offset) : 0;
    }
    this.isTruncated = code !== QUOTE;
    this.#offset = this.isTruncated ? offset : offset + 1;
    return text.slice(from, offset);
  }

  #peekCharCode(): number {
    const text = this.#text;
    for (let offset = this.#offset; offset < text.length; offset++) {
      const code = text.charCodeAt(offset);
      if (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) continue;
      this.#offset = offset;
      return code;
    }
    return 0;
  }

  #consumeCharCode(code: number): boolean {
    if (this.#peekCharCode() !== code) return false;
    this.#offset++;
    return true;
  }
}
