import { CODE_UNIT_BLOCK_SIZE, readCodeUnitBlock } from '../text/code-units.ts';

/** The ASCII classes in order. Any other character is punctuation. */
const CLASS_PATTERNS = [/[a-z]/, /[A-Z]/, /\d/, /[ \t]/, /[\r\n]/];
const LETTER = 0;
const NEWLINE = 4;
const PUNCTUATION = 5;
const CLASS_COUNT = 6;

const CLASS_BY_CODE = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  const index = CLASS_PATTERNS.findIndex((pattern) => pattern.test(character));
  return index === -1 ? PUNCTUATION : index;
});

/** Hundredths of a token that a character adds, by the class before it (rows) and its own (columns). */
// biome-ignore format: a table
const TRANSITION_COSTS = Uint8Array.from([
  /* letter  */   3, 100, 100,  50, 100,  75,
  /* capital */   3,  25, 100,  50, 100,  75,
  /* digit   */ 100, 100,  25, 100, 100, 100,
  /* space   */  50,  50, 150,   6,  50,  50,
  /* newline */ 100, 100, 100,  90,   5, 100,
  /* punct.  */  60,  75, 100,  50,  10,  15,
]);

/** Roughly o200k_base, in one pass and with no table to load: for decisions on the request path. */
export function estimateTokens(text: string): number {
  let hundredths = 0;
  let previous = NEWLINE;
  for (let start = 0; start < text.length; start += CODE_UNIT_BLOCK_SIZE) {
    const codes = readCodeUnitBlock(text, start);
    const count = Math.min(text.length - start, CODE_UNIT_BLOCK_SIZE);
    for (let index = 0; index < count; index++) {
      const code = codes[index] as number;
      const current = code < 128 ? (CLASS_BY_CODE[code] as number) : LETTER;
      // Alphabets merge into words. Ideographs, symbols and each half of an emoji cost most of a token.
      hundredths +=
        code < 128 ? (TRANSITION_COSTS[previous * CLASS_COUNT + current] as number) : code < 0x2000 ? 25 : 75;
      previous = current;
    }
  }
  return Math.ceil(hundredths / 100);
}
