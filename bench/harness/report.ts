export interface BenchmarkRow {
  name: string;
  p50?: number;
  p99?: number;
  /** Formatted throughput, including the unit. */
  rate?: string;
  note?: string;
}

/** Yields one row per measurement. `peer` also measures Python Headroom. */
export type BenchmarkSuite = (options: { peer: boolean }) => AsyncIterable<BenchmarkRow>;

export const formatNumber = (value: number): string => value.toFixed(Math.abs(value) < 100 ? 1 : 0);
export const formatSize = (charCount: number): string =>
  charCount < 1e6 ? `${Math.round(charCount / 1e3)} KB` : `${charCount / 1e6} MB`;
export const formatThroughput = (charCount: number, ms: number): string =>
  `${Number((charCount / ms / 1000).toPrecision(3))} MB/s`;
export const formatRate = (count: number, ms: number): string => `${formatNumber((count / ms) * 1000)} /s`;

const printLine = (name: string, p50: string, p99: string, rate = '', note = ''): void =>
  console.log(`${name.padEnd(52)}${p50.padStart(8)}${p99.padStart(8)}${rate.padStart(12)}  ${note}`.trimEnd());

export const printHeader = (): void => printLine('', 'p50 ms', 'p99 ms', 'throughput');

export function printRow({ name, p50, p99, rate, note }: BenchmarkRow): void {
  const formatCell = (ms?: number): string => (ms === undefined ? '' : formatNumber(ms));
  printLine(`  ${name}`, formatCell(p50), formatCell(p99), rate, note);
}
