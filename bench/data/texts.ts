import type { Retrieval } from '../../src/core/retrieve/schema.ts';
import { SampleRandom } from './random.ts';
import { CONTENT_SAMPLES } from './samples.ts';
import { LARGE_RESULT_CHARS, SIZE_MULTIPLIERS } from './traffic.ts';

export const TEXT_SIZES = SIZE_MULTIPLIERS.map((scale) => scale * LARGE_RESULT_CHARS);

let seed = 0;

/** Alternates logs, JSON and CSV. Each text has a new seed, so it misses every cache. */
export const generateUniqueTexts = (count: number, charCount: number): string[] =>
  Array.from({ length: count }, (_, index) => {
    const sample =
      [CONTENT_SAMPLES.log, CONTENT_SAMPLES['JSON records'], CONTENT_SAMPLES.CSV][index % 3] ?? CONTENT_SAMPLES.log;
    return sample.generate(new SampleRandom(++seed), charCount);
  });

export const generateUniqueRecords = (charCount: number): string =>
  CONTENT_SAMPLES['JSON records'].generate(new SampleRandom(++seed), charCount);

/** Queries for the output of `generateUniqueRecords`. */
export const RETRIEVAL_QUERIES: Record<string, Retrieval> = {
  whole: {},
  search: { query: 'failed amara' },
  regex: { regex: String.raw`(?i)"status":\s?"fail\w+"` },
  filter: { where: 'status=failed and total>10' },
  count: { count_by: 'status' },
};
