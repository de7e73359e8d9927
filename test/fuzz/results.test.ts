import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PATHOLOGICAL_INPUTS } from '../../bench/data/pathological-inputs.ts';
import { SampleRandom } from '../../bench/data/random.ts';
import { CONTENT_SAMPLES, SAMPLE_QUERY } from '../../bench/data/samples.ts';
import { HeadroomError } from '../../src/core/errors.ts';
import { queryOriginal } from '../../src/core/retrieve/index.ts';
import { compressSample, createBashCall } from '../support/compress.ts';
import { createFuzzOptions, createMutatedArbitrary, noiseArbitrary } from './support.ts';

const retrievalArbitrary = fc.oneof(
  ...['query', 'where', 'columns', 'count_by', 'lines', 'rows', 'symbol'].map((name) =>
    fc.record({
      [name]: createMutatedArbitrary(fc.constantFrom('status', 'total>=20 and status~"pa id"', '2-9', 'refund order')),
    }),
  ),
);

/** Returns the words that a lossless transform must not split or change. */
const extractWords = (text) => new Set(text.match(/(?<=[ "])[a-z]{5,}(?=[ "])/g));

describe.each(Object.entries(CONTENT_SAMPLES))('mutated %s', (_name, { generate, call, level = 'balanced', kind }) => {
  const texts = createMutatedArbitrary(
    fc.constantFrom(generate(new SampleRandom(1), 3000), generate(new SampleRandom(2), 24_000)),
  );

  it('produces well-formed text, with annotations inside the bounds of the original', async () => {
    const checkProperty = async (original, query) => {
      const { text, marks = [], isLossy, hash } = await compressSample(original, { call, level, query });
      expect(text.isWellFormed()).toBe(true);
      if (isLossy) expect(text).toContain(`hash=${hash}`);
      const outOfRangeMarks = marks.filter(
        ({ span: [start, end] }) => !(start >= 0 && start <= end && end <= original.length),
      );
      expect(outOfRangeMarks).toEqual([]);
    };
    await fc.assert(
      fc.property(texts, fc.oneof(fc.constant(SAMPLE_QUERY), noiseArbitrary), checkProperty),
      createFuzzOptions(20),
    );
  });

  it('keeps every word when retrieval is unavailable', async () => {
    const checkProperty = async (original) => {
      const { text, isLossy = false } = await compressSample(original, { call, level, retrievable: false });
      expect(isLossy).toBe(false);
      if (kind !== 'html') expect([...extractWords(original)].filter((word) => !text.includes(word))).toEqual([]);
    };
    await fc.assert(fc.property(texts, checkProperty), createFuzzOptions(20));
  });

  it('returns well-formed text or a HeadroomError for any retrieval', async () => {
    const checkProperty = async (original, retrieval) => {
      const outcome = await queryOriginal(original, retrieval).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(HeadroomError);
      else expect(outcome.content.isWellFormed()).toBe(true);
    };
    await fc.assert(fc.property(texts, retrievalArbitrary, checkProperty), createFuzzOptions(20));
  });
});

it.each(Object.entries(PATHOLOGICAL_INPUTS))('%s does not grow', async (_name, generate) => {
  const original = generate(600_000);
  const { text } = await compressSample(original, { call: createBashCall('./run'), query: SAMPLE_QUERY });
  expect(text.length).toBeLessThanOrEqual(original.length);
});
