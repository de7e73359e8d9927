import { memoizeLatest } from '../../util/memoize.ts';

const SAMPLE_LINE_COUNT = 60;
const MAX_SAMPLED_LINE_CHARS = 300;

/** Samples the starts of lines throughout `text`, so that the cost of format detection does not grow with its size. */
export const sampleLines = memoizeLatest((text): readonly string[] => {
  const sample: string[] = [];
  let start = 0;
  for (let sampleNumber = 1; sampleNumber <= SAMPLE_LINE_COUNT; sampleNumber++) {
    const [line = ''] = text.slice(start, start + MAX_SAMPLED_LINE_CHARS).split('\n', 1);
    if (line.trim() !== '') sample.push(line.trimEnd());
    // Irregular steps avoid sampling the same line of a periodic text every time.
    const positionRatio = (sampleNumber - ((sampleNumber * Math.SQRT2) % 1)) / SAMPLE_LINE_COUNT;
    start = text.indexOf('\n', Math.max(start, text.length * positionRatio)) + 1;
    if (start === 0) break;
  }
  return sample;
});

/** Returns up to `count` evenly spaced indexes below `length`. */
export function sampleIndexes(length: number, count: number): number[] {
  const sampleCount = Math.min(length, count);
  return Array.from({ length: sampleCount }, (_, index) => Math.floor(((index + 0.5) * length) / sampleCount));
}

export const sampleItems = <T>(items: readonly T[], count: number): T[] =>
  sampleIndexes(items.length, count).map((index) => items[index] as T);
