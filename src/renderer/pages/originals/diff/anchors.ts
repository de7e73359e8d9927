// A patience diff over words. Compression rewrites most lines, so a diff of whole lines would pair almost none.
import { countAtMost } from './binary-search.ts';

/** The indexes of a left and a right item that show the same content. */
export type Anchor = readonly [left: number, right: number];

type IndexRange = readonly [from: number, to: number];

/** Each level is linear in the number of keys. */
const MAX_RECURSION_DEPTH = 8;
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
/** Keeps keys within the small integers that V8 stores without allocation. */
const KEY_MASK = 0x3fffffff;

/** `@` counts, so that hunk headers pair up although their numbers differ. */
const isWordCharacter = (code: number): boolean =>
  code > 0xbf || code === 0x40 || (code >= 0x30 && code <= 0x39) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);

/** The keys by which the items of one side are compared, in one flat array. */
export class KeyList {
  readonly keys: number[] = [];
  /** The index in `keys` of each item's first key, followed by the total count. */
  readonly offsets = [0];
  readonly #samplingInterval: number;

  /** Keeps one word in `samplingInterval`. The choice depends on the word alone, so both sides keep the same words. */
  constructor(samplingInterval: number) {
    this.#samplingInterval = samplingInterval;
  }

  get itemCount(): number {
    return this.offsets.length - 1;
  }

  addItem(key?: number): void {
    if (key !== undefined) this.keys.push(key);
    this.offsets.push(this.keys.length);
  }

  /** Adds an item whose keys are the hash of each word in a range of `text`, and of the range without whitespace. */
  addTextItem(text: string, start: number, end: number, isIgnored: (offset: number) => boolean): void {
    let [rangeHash, wordHash] = [FNV_OFFSET, FNV_OFFSET];
    for (let offset = start; offset <= end; offset++) {
      const code = offset === end || isIgnored(offset) ? 0 : text.charCodeAt(offset);
      if (code > 0x20) rangeHash = Math.imul(rangeHash ^ code, FNV_PRIME);
      if (isWordCharacter(code)) wordHash = Math.imul(wordHash ^ code, FNV_PRIME);
      else if (wordHash !== FNV_OFFSET) {
        if (wordHash % this.#samplingInterval === 0) this.keys.push(wordHash & KEY_MASK);
        wordHash = FNV_OFFSET;
      }
    }
    this.addItem(rangeHash & KEY_MASK);
  }
}

/** Pairs the items of `left` and `right`. Both indexes of the result increase strictly. */
export function findAnchors(left: KeyList, right: KeyList): Anchor[] {
  const anchors: Anchor[] = [];
  function anchorRanges([leftFrom, leftTo]: IndexRange, [rightFrom, rightTo]: IndexRange, depth: number): void {
    if (leftFrom === leftTo || rightFrom === rightTo || depth > MAX_RECURSION_DEPTH) return;
    const chain = selectLongestChain(findCandidates(left, [leftFrom, leftTo], right, [rightFrom, rightTo]));
    if (chain.length === 0) return;
    let [nextLeft, nextRight] = [leftFrom, rightFrom];
    for (const anchor of chain) {
      // Several lines of a record may share one row. The first of them is paired with it.
      if (anchor[0] < nextLeft || anchor[1] < nextRight) continue;
      anchorRanges([nextLeft, anchor[0]], [nextRight, anchor[1]], depth + 1);
      anchors.push(anchor);
      [nextLeft, nextRight] = [anchor[0] + 1, anchor[1] + 1];
    }
    anchorRanges([nextLeft, leftTo], [nextRight, rightTo], depth + 1);
  }
  anchorRanges([0, left.itemCount], [0, right.itemCount], 0);
  return anchors;
}

/** Pairs the items with a key that occurs once on each side, or if there is none, equally often on each side. */
function findCandidates(left: KeyList, leftRange: IndexRange, right: KeyList, rightRange: IndexRange): Anchor[] {
  const rightItemsByKey = groupItemsByKey(right, rightRange);
  const [unique, repeated]: [Anchor[], Anchor[]] = [[], []];
  for (const [key, leftItems] of groupItemsByKey(left, leftRange)) {
    const rightItems = rightItemsByKey.get(key);
    if (rightItems?.length !== leftItems.length) continue;
    for (const [rank, item] of leftItems.entries())
      (leftItems.length === 1 ? unique : repeated).push([item, rightItems[rank] as number]);
  }
  return (unique.length > 0 ? unique : repeated).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
}

function groupItemsByKey({ keys, offsets }: KeyList, [from, to]: IndexRange) {
  const itemsByKey = new Map<number, number[]>();
  for (let item = from; item < to; item++) {
    for (let index = offsets[item] as number; index < (offsets[item + 1] as number); index++) {
      const key = keys[index] as number;
      const items = itemsByKey.get(key);
      if (!items) itemsByKey.set(key, [item]);
      else if (items.at(-1) !== item) items.push(item);
    }
  }
  return itemsByKey;
}

/** Returns the longest subsequence of the sorted `candidates` whose right indexes do not decrease. */
function selectLongestChain(candidates: readonly Anchor[]): Anchor[] {
  type Link = { anchor: Anchor; previous?: Link };
  const [tails, tailIndexes]: [Link[], number[]] = [[], []];
  for (const anchor of candidates) {
    const length = countAtMost(tailIndexes, anchor[1]);
    tails[length] = { anchor, previous: tails[length - 1] };
    tailIndexes[length] = anchor[1];
  }
  const chain: Anchor[] = [];
  for (let link = tails.at(-1); link; link = link.previous) chain.push(link.anchor);
  return chain.reverse();
}
