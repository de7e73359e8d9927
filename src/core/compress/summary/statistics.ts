import { sampleIndexes } from '../shared/sampling.ts';

const MEDIAN_SAMPLE_SIZE = 1001;
/** Candidates are sorted in batches. Otherwise an increasing series would be sorted after every value. */
const SORT_BATCH_SIZE = 64;

/** Computes the mean and standard deviation with Welford's algorithm, ignoring `NaN`. */
export function computeMoments(numbers: Float64Array): { mean: number; sigma: number } {
  let count = 0;
  let mean = 0;
  let sumOfSquares = 0;
  for (let index = 0; index < numbers.length; index++) {
    const value = numbers[index] ?? Number.NaN;
    if (Number.isNaN(value)) continue;
    const delta = value - mean;
    mean += delta / ++count;
    sumOfSquares += delta * (value - mean);
  }
  return { mean, sigma: Math.sqrt(sumOfSquares / count) };
}

/** Returns the indexes of the `count` highest (`direction` 1) or lowest (-1) values, most extreme first. */
export function findExtremeIndexes(numbers: Float64Array, direction: number, count: number): number[] {
  let topIndexes: number[] = [];
  let threshold = Number.NEGATIVE_INFINITY;
  const sortAndTruncate = () =>
    topIndexes.sort((a, b) => direction * ((numbers[b] ?? 0) - (numbers[a] ?? 0))).slice(0, count);
  for (let index = 0; index < numbers.length; index++) {
    if (!(direction * (numbers[index] ?? 0) > threshold)) continue;
    topIndexes.push(index);
    if (topIndexes.length < count * 2 + SORT_BATCH_SIZE) continue;
    topIndexes = sortAndTruncate();
    threshold = direction * (numbers[topIndexes.at(-1) ?? 0] ?? 0);
  }
  return sortAndTruncate();
}

/** Computes the median of an evenly spaced sample of `numbers`, which keeps the time linear. */
export function computeMedian(numbers: Float64Array): number {
  const sample = Float64Array.from(sampleIndexes(numbers.length, MEDIAN_SAMPLE_SIZE), (index) => numbers[index] ?? 0);
  return sample.sort()[sample.length >> 1] ?? Number.NaN;
}
