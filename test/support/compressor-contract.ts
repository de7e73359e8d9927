import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { estimateTokens } from '../../src/core/tokens/estimate.ts';
import { compressSample } from './compress.ts';

const levelArbitrary = fc.constantFrom('lossless', 'balanced', 'aggressive');

/** Defines the tests that every compressor must pass. `samples` is an arbitrary of `{text, call?, query?}` of `kind`. */
export function defineCompressorContractTests(kind, samples) {
  it(`${kind} output is smaller, deterministic, idempotent, well-formed and retrievable`, async () => {
    let compressedCount = 0;
    const property = fc.property(
      samples,
      levelArbitrary,
      fc.boolean(),
      async ({ text, ...rest }, level, retrievable) => {
        const job = { ...rest, level, retrievable };
        const output = await compressSample(text, job);
        expect((await compressSample(text, job)).text).toBe(output.text);
        expect((await compressSample(output.text, job)).text).toBe(output.text);
        if (output.skipped) return;
        compressedCount += Number(output.kind === kind);
        expect(estimateTokens(output.text)).toBeLessThan(estimateTokens(text));
        expect(output.text.isWellFormed() || !text.isWellFormed()).toBe(true);
        expect(output.text.includes(`headroom_retrieve hash=${output.hash}`)).toBe(output.isLossy);
        if (!retrievable || level === 'lossless') expect(output.isLossy).toBe(false);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
    expect(compressedCount).toBeGreaterThan(0);
  });
}

/**
 * Defines the insertion property: a failure line, a novel line or an outlying value stays visible wherever it is.
 * `samples` is an arbitrary of `{lines, insertion, expected?, format?, call?, query?}`. `insertion` goes at any index
 * of `lines`, which `format` turns into the text (by default, one per line). Each `expected` string, by default
 * `insertion` itself, must be in the output: shown, or stated by a summary, which the verifier has checked.
 */
export function defineInsertionPropertyTest(kind, samples, numRuns = 30) {
  it(`${kind} output keeps an inserted failure, novel line or outlier visible`, async () => {
    let compressedCount = 0;
    const property = fc.asyncProperty(samples, fc.nat(), async (sample, position) => {
      const { lines, insertion, expected = [insertion], format = (items) => items.join('\n'), ...job } = sample;
      const output = await compressSample(format(lines.toSpliced(position % (lines.length + 1), 0, insertion)), job);
      compressedCount += Number(output.kind === kind);
      for (const text of [expected].flat()) expect(output.text).toContain(text);
    });
    await fc.assert(property, { seed: 1, numRuns });
    expect(compressedCount).toBeGreaterThan(0);
  });
}
