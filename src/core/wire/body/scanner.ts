export type PathSegment = string | number;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const ARRAY_START = 0x5b;
const OBJECT_START = 0x7b;
const ARRAY_END = 0x5d;
const OBJECT_END = 0x7d;

const isOpeningBracket = (byte?: number): boolean => byte === OBJECT_START || byte === ARRAY_START;
const isClosingBracket = (byte?: number): boolean => byte === OBJECT_END || byte === ARRAY_END;
const isWhitespace = (byte?: number): boolean => byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;

/** A free function, so that V8 keeps it optimized between requests. Interpreted, it stalls streams on long strings. */
function findStringEnd(json: Buffer, start: number): number {
  let offset = start + 1;
  while (offset < json.length && json[offset] !== QUOTE) offset += json[offset] === BACKSLASH ? 2 : 1;
  return offset + 1;
}

/** Finds the byte ranges of JSON values. It validates the syntax between values, but not inside skipped values. */
export class JsonScanner {
  offset = 0;
  readonly #json: Buffer;

  constructor(json: Buffer) {
    this.#json = json;
  }

  /** Skips whitespace and returns the type of the next value. */
  peekValueType(): 'object' | 'array' | 'string' | 'literal' | 'end' {
    const byte = this.#peekByte();
    if (byte === OBJECT_START) return 'object';
    if (byte === ARRAY_START) return 'array';
    if (byte === QUOTE) return 'string';
    return byte === undefined ? 'end' : 'literal';
  }

  /** Enters an object or array and yields each key or index. The caller must advance past the member's value. */
  *iterateMembers(): Generator<PathSegment> {
    const end = this.#peekByte() === OBJECT_START ? OBJECT_END : ARRAY_END;
    this.offset++;
    if (this.#consumeByte(end)) return;
    let index = 0;
    do yield end === OBJECT_END ? this.#readKey() : index++;
    while (this.#consumeByte(COMMA));
    this.#expectByte(end);
  }

  skipValue(): void {
    for (let depth = 0; this.offset < this.#json.length;) {
      const byte = this.#json[this.offset];
      if (depth === 0 && (byte === COMMA || isClosingBracket(byte))) return;
      this.offset = byte === QUOTE ? findStringEnd(this.#json, this.offset) : this.offset + 1;
      if (isOpeningBracket(byte)) depth++;
      else if (isClosingBracket(byte)) depth--;
      if (depth === 0 && (byte === QUOTE || isClosingBracket(byte))) return;
    }
  }

  #readKey(): string {
    this.#expectByte(QUOTE);
    const start = this.offset - 1;
    this.offset = findStringEnd(this.#json, start);
    const key = JSON.parse(this.#json.toString('utf8', start, this.offset));
    this.#expectByte(COLON);
    return key;
  }

  #peekByte(): number | undefined {
    while (isWhitespace(this.#json[this.offset])) this.offset++;
    return this.#json[this.offset];
  }

  #consumeByte(byte: number): boolean {
    const isNext = this.#peekByte() === byte;
    if (isNext) this.offset++;
    return isNext;
  }

  #expectByte(byte: number): void {
    if (!this.#consumeByte(byte))
      throw new SyntaxError(`Expected ${String.fromCharCode(byte)} at byte ${this.offset}.`);
  }
}
