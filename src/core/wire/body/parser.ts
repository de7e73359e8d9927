import type { YieldFunction } from '../../util/async.ts';
import { incrementCount } from '../../util/collections.ts';
import type { JsonPath } from '../../util/json.ts';
import { toObject } from '../../util/json.ts';
import { type FragmentTree, findNode, type ParsedBody, type ParsedFragment } from './parsed-body.ts';
import { JsonScanner, type PathSegment } from './scanner.ts';

/** The message array is a field of the body, or of one wrapper object in it. */
const MAX_CONTAINER_DEPTH = 2;
/** No provider accepts a history with more messages. */
const MAX_MEMBER_COUNT = 100_000;

interface ParsedValue {
  value: unknown;
  fragments: FragmentTree;
}

const toParsedValue = (fragment: ParsedFragment): ParsedValue => ({ value: fragment.value, fragments: fragment });
const isLiteral = (value: unknown): boolean => value === null || !['object', 'string'].includes(typeof value);

/** Parses a body fragment by fragment, reusing each fragment that a cached body has at the same path. */
export class IncrementalBodyParser {
  /** The number of bytes reused from each cached body. */
  readonly reusedByteCounts = new Map<ParsedBody, number>();
  readonly #json: Buffer;
  readonly #scanner: JsonScanner;
  readonly #yieldControl: YieldFunction;
  /** The most recently matched body is first. */
  #cachedBodies: readonly ParsedBody[];
  #memberCount = 0;

  constructor(json: Buffer, cachedBodies: readonly ParsedBody[], yieldControl: YieldFunction) {
    this.#json = json;
    this.#scanner = new JsonScanner(json);
    this.#cachedBodies = cachedBodies;
    this.#yieldControl = yieldControl;
  }

  /** Throws a `SyntaxError` for invalid JSON, or for more than `MAX_MEMBER_COUNT` members. */
  async parse(): Promise<ParsedBody> {
    const { value, fragments } = this.#shouldDescend([])
      ? await this.#parseContainer([])
      : toParsedValue(await this.#parseFragment());
    if (this.#scanner.peekValueType() !== 'end') {
      throw new SyntaxError(`Unexpected data after the request body at byte ${this.#scanner.offset}.`);
    }
    return { json: this.#json, fields: toObject(value), fragments };
  }

  #shouldDescend(path: JsonPath): boolean {
    const type = this.#scanner.peekValueType();
    return (type === 'object' || type === 'array') && path.length <= MAX_CONTAINER_DEPTH;
  }

  #parseContainer(path: JsonPath): Promise<ParsedValue> {
    return this.#scanner.peekValueType() === 'array' ? this.#parseArray(path) : this.#parseObject(path);
  }

  async #parseObject(path: JsonPath): Promise<ParsedValue> {
    const values = new Map<PathSegment, unknown>();
    const fragments = new Map<PathSegment, FragmentTree>();
    for (const key of this.#scanner.iterateMembers()) {
      this.#countMembers(1);
      const memberPath = [...path, key];
      const member = this.#shouldDescend(memberPath)
        ? await this.#parseContainer(memberPath)
        : toParsedValue(this.#reuseFragments(memberPath)[0] ?? (await this.#parseFragment()));
      values.set(key, member.value);
      fragments.set(key, member.fragments);
    }
    return { value: Object.fromEntries(values), fragments };
  }

  async #parseArray(path: JsonPath): Promise<ParsedValue> {
    const fragments: ParsedFragment[] = [];
    for (const _ of this.#scanner.iterateMembers()) {
      const run = this.#reuseFragments(path, fragments.length);
      if (run.length === 0) run.push(await this.#parseFragment());
      this.#countMembers(run.length);
      for (const fragment of run) fragments.push(fragment);
    }
    return { value: fragments.map(({ value }) => value), fragments };
  }

  #countMembers(count: number): void {
    this.#memberCount += count;
    if (this.#memberCount > MAX_MEMBER_COUNT)
      throw new SyntaxError(`Request body exceeds ${MAX_MEMBER_COUNT} JSON members at byte ${this.#scanner.offset}.`);
  }

  /** Advances past the fragment that a cached body has at `path`, or past its run of array elements from `startIndex`. */
  #reuseFragments(path: JsonPath, startIndex?: number): ParsedFragment[] {
    if (this.#scanner.peekValueType() === 'literal') return [];
    for (const body of this.#cachedBodies) {
      const node = findNode(body, path);
      if (!node || node instanceof Map || Array.isArray(node) !== (startIndex !== undefined)) continue;
      const run = this.#findMatchingRun(body.json, Array.isArray(node) ? node : [node], startIndex ?? 0);
      const [first, last] = [run[0], run.at(-1)];
      if (!first || !last) continue;
      const shift = this.#scanner.offset - first.start;
      this.#scanner.offset = last.end + shift;
      incrementCount(this.reusedByteCounts, body, last.end - first.start);
      if (body !== this.#cachedBodies[0]) this.#cachedBodies = [...new Set([body, ...this.#cachedBodies])];
      if (shift === 0) return run;
      return run.map(({ start, end, value, cachedSplice }) => ({
        start: start + shift,
        end: end + shift,
        value,
        cachedSplice,
      }));
    }
    return [];
  }

  /** Returns the longest run of `fragments` from `startIndex` whose bytes are next. A binary search needs few comparisons. */
  #findMatchingRun(cachedJson: Buffer, fragments: readonly ParsedFragment[], startIndex: number): ParsedFragment[] {
    let matchedEnd = fragments[startIndex]?.start ?? 0;
    const shift = this.#scanner.offset - matchedEnd;
    let [low, high] = [startIndex, fragments.length];
    // The first probe is one fragment, so that another conversation's body costs one comparison.
    for (let index = low; low < high; index = (low + high) >> 1) {
      const { end } = fragments[index] as ParsedFragment;
      const isMatch =
        end + shift <= this.#json.length &&
        this.#json.compare(cachedJson, matchedEnd, end, matchedEnd + shift, end + shift) === 0;
      if (isMatch) [low, matchedEnd] = [index + 1, end];
      else high = index;
    }
    // A number has no closing delimiter: the bytes of `1` also match the start of `12`.
    return fragments.slice(startIndex, isLiteral(fragments[low - 1]?.value) ? Math.max(startIndex, low - 1) : low);
  }

  /** Yields before each of the three steps, since each is slow for a fragment of several megabytes. */
  async #parseFragment(): Promise<ParsedFragment> {
    await this.#yieldControl();
    const start = this.#scanner.offset;
    this.#scanner.skipValue();
    const end = this.#scanner.offset;
    await this.#yieldControl();
    const text = this.#json.toString('utf8', start, end);
    await this.#yieldControl();
    const value: unknown = JSON.parse(text);
    return { start, end, value, cachedSplice: undefined };
  }
}
