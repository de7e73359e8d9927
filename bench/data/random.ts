const AREAS = 'cart checkout invoice refund shipping stock coupon account search ledger session webhook'.split(' ');
const VERBS = 'load validate price reserve archive publish merge expire render sync cancel export'.split(' ');
const NOUNS = 'order customer address payment token batch report quota label parcel receipt policy'.split(' ');
const PEOPLE = 'amara bjorn chidi dalia emre farah goran hana ivo jun kaveh lucia milos noor'.split(' ');
const ADVERBS = ['twice', 'slowly', 'at night', 'after an upgrade', 'on a second try', 'in the wrong order', 'by hand'];

export const capitalizeWord = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** A seeded generator of synthetic words and numbers. */
export class SampleRandom {
  #state: number;
  #timestamp = Date.UTC(2027, 0, 1, 9);

  constructor(seed = 1) {
    this.#state = 1 + ((seed * 2_654_435_761) % 2_147_483_646);
  }

  nextInt(limit: number): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state % limit;
  }

  pickItem = <Item>(items: readonly Item[]): Item => items[this.nextInt(items.length)] as Item;
  pickArea = (): string => this.pickItem(AREAS);
  pickVerb = (): string => this.pickItem(VERBS);
  pickNoun = (): string => this.pickItem(NOUNS);
  pickPerson = (): string => this.pickItem(PEOPLE);
  generateName = (): string => this.pickVerb() + capitalizeWord(this.pickNoun());
  generatePath = (): string => `src/${this.pickArea()}/${this.pickNoun()}/${this.pickVerb()}.ts`;
  generateHex = (digitCount: number): string =>
    Array.from({ length: digitCount }, () => this.nextInt(16).toString(16)).join('');

  generateSentence = (): string =>
    this.pickItem([
      () => `The ${this.pickArea()} service may ${this.pickVerb()} each ${this.pickNoun()} ${this.pickItem(ADVERBS)}.`,
      () =>
        `${capitalizeWord(this.pickPerson())} saw it ${this.pickVerb()} ${this.nextInt(900)} of them ${this.pickItem(ADVERBS)}.`,
      () =>
        `When we ${this.pickVerb()} a ${this.pickNoun()}, its ${this.pickNoun()} stays in the ${this.pickArea()} queue for a while.`,
      () =>
        `Nobody had to ${this.pickVerb()} the ${this.pickNoun()} before version ${this.nextInt(9)}.${this.nextInt(30)} came out.`,
    ])();

  generateParagraph = (sentenceCount: number): string =>
    Array.from({ length: sentenceCount }, this.generateSentence).join(' ');

  /** Advances the timestamp by less than `stepMs` and returns it in ISO format. */
  nextTimestamp(stepMs = 900): string {
    this.#timestamp += this.nextInt(stepMs);
    return new Date(this.#timestamp).toISOString();
  }
}

/** Calls `generate` until the fragments total at least `charCount` characters. */
export function generateFragments(charCount: number, generate: (index: number) => string): string[] {
  const fragments: string[] = [];
  for (let size = 0; size < charCount; size += (fragments.at(-1)?.length ?? 0) + 1)
    fragments.push(generate(fragments.length));
  return fragments;
}
