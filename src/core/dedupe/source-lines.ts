import { LRUCache } from 'lru-cache';
import { splitEnvelope } from '../envelope/index.ts';
import { Lines } from '../text/lines.ts';
import {
  detectNumberPrefix,
  getNumberPrefix,
  SPARSE_LINE_NUMBERS_NOTE,
  splitLineNumber,
} from '../text/numbered-lines.ts';
import { hashFnv1a } from '../util/hash.ts';
import type { ReferenceSource } from './types.ts';

/**
 * Index of a source's lines without their number prefixes. It stores offsets, not text, so that many fit in the cache.
 */
export interface SourceLines {
  hashes: Int32Array;
  starts: Int32Array;
  ends: Int32Array;
  /** The printed or inferable number of each line, or 0. */
  numbers: Int32Array;
}

/** Marks a line that cannot be referenced. `hashLine` never returns it. */
const UNREFERENCEABLE_HASH = 0;

export const hashLine = (line: string): number => hashFnv1a(line) | 1;

/** The part of a cache that one search may use. The rest is for the sources that the next requests add. */
const MAX_SEARCHED_CACHE_RATIO = 0.75;

const computeIndexSize = ({ hashes }: SourceLines): number => hashes.length + 30;

/** Keyed by the source's id as it is. Each new result looks up every source, so building a key would dominate. */
const createCache = (maxSize: number) =>
  new LRUCache<string, { numbering: ReferenceSource['numbering']; lines: SourceLines }>({
    maxSize,
    sizeCalculation: ({ lines }) => computeIndexSize(lines),
  });
const [textCache, diffCache] = [createCache(200_000), createCache(50_000)];

export function getSourceLines(source: ReferenceSource): SourceLines {
  const { id, numbering, isDiff } = source;
  const cache = isDiff ? diffCache : textCache;
  const cached = cache.get(id);
  if (cached && cached.numbering === numbering) return cached.lines;
  const lines = indexSourceLines(source);
  cache.set(id, { numbering, lines });
  return lines;
}

/**
 * Yields the `sources` that `isSearchable` accepts with their indexes, newest first, as far as those fit in the cache.
 * Searching more would evict each index before its next use, so that every result would index the whole history.
 */
export function* iterateSearchedSources(
  sources: readonly ReferenceSource[],
  isSearchable: (source: ReferenceSource) => boolean,
): Iterable<{ source: ReferenceSource; lines: SourceLines }> {
  const remainingSizes = {
    text: textCache.maxSize * MAX_SEARCHED_CACHE_RATIO,
    diff: diffCache.maxSize * MAX_SEARCHED_CACHE_RATIO,
  };
  for (let index = sources.length - 1; index >= 0 && remainingSizes.text > 0; index--) {
    const source = sources[index] as ReferenceSource;
    const kind = source.isDiff ? 'diff' : 'text';
    if (remainingSizes[kind] <= 0 || !isSearchable(source)) continue;
    const lines = getSourceLines(source);
    remainingSizes[kind] -= computeIndexSize(lines);
    yield { source, lines };
  }
}

function indexSourceLines({ text, numbering, isWrite, isDiff }: ReferenceSource): SourceLines {
  const { prefix: envelopePrefix, payload } = isWrite ? { prefix: '', payload: text } : splitEnvelope(text);
  const lines = new Lines(payload);
  const hasMarkers = lines.all.some(isMarkerLine);
  const prefix = hasMarkers
    ? getNumberPrefix(numbering, lines.all.find((line) => !isMarkerLine(line)) ?? '')
    : detectNumberPrefix(lines.all, numbering);
  const table = new Int32Array(4 * lines.length);
  const getColumn = (index: number): Int32Array => table.subarray(index * lines.length, (index + 1) * lines.length);
  const result = { hashes: getColumn(0), starts: getColumn(1), ends: getColumn(2), numbers: getColumn(3) };
  for (let index = 0; index < lines.length; index++) {
    const line = lines.all[index] as string;
    const { number = 0, content } = splitLineNumber(line, prefix);
    const isReferenceable = isDiff ? /^[+ ]/.test(line) : !isMarkerLine(line);
    const lineText = isDiff ? content.slice(1) : content;
    const end = envelopePrefix.length + lines.getRange(index)[1];
    result.hashes[index] = isReferenceable ? hashLine(lineText) : UNREFERENCEABLE_HASH;
    result.starts[index] = end - lineText.length;
    result.ends[index] = end;
    result.numbers[index] = number;
  }
  if (hasMarkers && payload.includes(SPARSE_LINE_NUMBERS_NOTE)) fillSparseLineNumbers(result.numbers);
  return result;
}

const isMarkerLine = (line: string): boolean => line.startsWith('«') && line.endsWith('»');

/** Numbers the unnumbered lines between two numbered lines, if their count equals the difference. */
function fillSparseLineNumbers(numbers: Int32Array): void {
  let lastNumberedIndex = -1;
  for (const [index, number] of numbers.entries()) {
    if (number === 0) continue;
    if (number - (numbers[lastNumberedIndex] ?? Number.NaN) === index - lastNumberedIndex) {
      for (let fillIndex = lastNumberedIndex + 1; fillIndex < index; fillIndex++)
        numbers[fillIndex] = number - (index - fillIndex);
    }
    lastNumberedIndex = index;
  }
}
