import { type BenchmarkRow, formatThroughput } from './report.ts';

/** Uses the nearest-rank method, so the p99 of fewer than 100 durations is their maximum. */
export const computePercentile = (durations: readonly number[], ratio: number): number =>
  durations.toSorted((a, b) => a - b)[Math.ceil(ratio * durations.length) - 1] ?? Number.NaN;

export async function measureDuration(task: () => unknown): Promise<number> {
  const startTime = performance.now();
  await task();
  return performance.now() - startTime;
}

/** Runs `task` for each of `inputs` sequentially, and returns the durations in milliseconds. */
export async function measureDurations<Input>(
  inputs: Iterable<Input>,
  task: (input: Input) => unknown,
): Promise<number[]> {
  const durations: number[] = [];
  for (const input of inputs) durations.push(await measureDuration(() => task(input)));
  return durations;
}

export const createRange = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** With `charCount`, the size of one input, the row also has the throughput at the median duration. */
export function createLatencyRow(name: string, durations: readonly number[], charCount?: number): BenchmarkRow {
  const p50 = computePercentile(durations, 0.5);
  return {
    name,
    p50,
    p99: computePercentile(durations, 0.99),
    rate: charCount ? formatThroughput(charCount, p50) : undefined,
  };
}

/** Subtracts from each duration the `baseline` duration at the same index. */
export const subtractBaseline = (durations: readonly number[], baseline: readonly number[]): number[] =>
  durations.map((duration, index) => duration - (baseline[index] ?? 0));
