import type { Segment } from '../compress/types.ts';
import { CODE_UNIT_BLOCK_SIZE, readCodeUnitBlock } from '../text/code-units.ts';
import { decodeEscapes } from '../text/escapes.ts';

const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
/** Keeps hashes within the small integers that V8 stores without allocation. */
const HASH_MASK = 0x3fffffff;
const [SEPARATOR, LETTER, DIGIT] = [0, 1, 2];
const LETTER_PATTERN = /[\p{L}\p{M}\p{N}]/u;

/** The character class of each UTF-16 code unit plus one, or zero until it is first needed. */
const characterClasses = new Uint8Array(0x10000);

function getCharacterClass(codeUnit: number): number {
  characterClasses[codeUnit] ||= 1 + classifyCharacter(String.fromCharCode(codeUnit));
  return (characterClasses[codeUnit] as number) - 1;
}

function classifyCharacter(character: string): number {
  if (character >= '0' && character <= '9') return DIGIT;
  return LETTER_PATTERN.test(character) ? LETTER : SEPARATOR;
}

/** Returns the first run of letters or of digits in `text` for whose case-insensitive hash `predicate` is true. */
function findWord(text: string, predicate: (hash: number) => boolean): string | undefined {
  const { length } = text;
  let block = readCodeUnitBlock(text, 0);
  let start = 0;
  let hash = FNV_OFFSET;
  let wordClass = SEPARATOR;
  for (let index = 0; index <= length; index++) {
    if (index > 0 && index % CODE_UNIT_BLOCK_SIZE === 0) block = readCodeUnitBlock(text, index);
    const codeUnit = index < length ? (block[index % CODE_UNIT_BLOCK_SIZE] as number) : 0;
    const characterClass = getCharacterClass(codeUnit);
    if (characterClass !== wordClass) {
      if (wordClass !== SEPARATOR && predicate(hash & HASH_MASK)) return text.slice(start, index);
      start = index;
      hash = FNV_OFFSET;
      wordClass = characterClass;
    }
    hash = Math.imul(hash ^ (codeUnit < 0x80 ? codeUnit | 0x20 : codeUnit), FNV_PRIME);
  }
  return undefined;
}

/** Two words with only spaces between them. */
const WORD_PAIR = /(?<![\p{L}\d])(\p{L}+) +(?=(\p{L}+)(?![\p{L}\d]))/gu;

const extractWordPairs = (text: string): string[] =>
  Array.from(text.matchAll(WORD_PAIR), ([, first, second]) => `${first} ${second}`);

/** All that the model reads of a result. Its indexes are built on first use, since exact slices need none. */
export class VisibleText {
  readonly #segments: readonly Segment[];
  #text: string | undefined;
  #wordHashes: Set<number> | undefined;
  #wordPairs: Set<string> | undefined;
  #fragmentOffset = 0;

  constructor(segments: readonly Segment[]) {
    this.#segments = segments;
  }

  /** Returns the first word or number of `text` that the model cannot read anywhere. */
  findMissingWord(text: string): string | undefined {
    this.#wordHashes ??= this.#indexWords();
    const wordHashes = this.#wordHashes;
    return findWord(text, (hash) => !wordHashes.has(hash));
  }

  /** Whether the words of `phrase` are visible, each next to the same neighbor. */
  containsPhrase(phrase: string): boolean {
    this.#wordPairs ??= new Set(extractWordPairs(this.#getText()));
    return !this.findMissingWord(phrase) && extractWordPairs(phrase).every((pair) => this.#wordPairs?.has(pair));
  }

  /** Whether `fragment` occurs anywhere. The search resumes at the last match, so calls in text order are linear. */
  containsFragment(fragment: string): boolean {
    const offset = this.#getText().indexOf(fragment, this.#fragmentOffset);
    this.#fragmentOffset = offset === -1 ? this.#getText().indexOf(fragment) : offset;
    return this.#fragmentOffset !== -1;
  }

  #indexWords(): Set<number> {
    const wordHashes = new Set<number>();
    findWord(this.#getText(), (hash) => !wordHashes.add(hash));
    return wordHashes;
  }

  #getText(): string {
    if (this.#text !== undefined) return this.#text;
    const text = this.#segments.map(getSegmentText).join('');
    // The model reads "a\nb" in a string as two words.
    this.#text = text.includes('\\') ? `${text}\n${decodeEscapes(text)}` : text;
    return this.#text;
  }
}

function getSegmentText(segment: Segment): string {
  if (segment.type === 'gap') return '\n';
  if (segment.type === 'shown') return segment.inline ? segment.text : `\n${segment.text}`;
  const { template = [], columns = [] } = segment.group ?? {};
  const columnTexts = columns.flatMap(({ name, claim }) =>
    claim.type === 'range' ? [name, claim.min, claim.max] : [name, ...claim.counts.map(([value]) => value)],
  );
  return `\n${[segment.text, ...template, ...columnTexts].join('\n')}\n`;
}
