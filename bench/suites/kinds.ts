import { SampleRandom } from '../data/random.ts';
import { CONTENT_SAMPLES, type ContentSample, SAMPLE_QUERY } from '../data/samples.ts';
import { compressWithBundle } from '../harness/bundle.ts';
import { type BenchmarkRow, type BenchmarkSuite, formatNumber, formatThroughput } from '../harness/report.ts';
import { computePercentile, createLatencyRow, createRange, measureDurations } from '../harness/timing.ts';

/** Measures `compressToolResult` on every content kind. Similar throughput at all three sizes indicates linear time. */
export const runKindsSuite: BenchmarkSuite = async function* () {
  for (const [name, sample] of Object.entries(CONTENT_SAMPLES)) yield await measureSample(name, sample);
};

async function measureSample(name: string, sample: ContentSample): Promise<BenchmarkRow> {
  // This order warms up the JIT compiler before the shortest runs.
  const medium = await measureAtSize(sample, 1e6, 9);
  const small = await measureAtSize(sample, 1e5, 21);
  const large = await measureAtSize(sample, 1e7, 1);
  if (small.kind !== sample.kind) throw new Error(`${name} was detected as ${small.kind}, expected ${sample.kind}.`);
  const formatSampleRate = ({ rate, kind }: typeof small): string => rate + (kind === sample.kind ? '' : ` (${kind})`);
  const note = `100 KB: ${formatSampleRate(small)}, 10 MB: ${formatSampleRate(large)}, saves ${formatNumber(medium.saved)}% of characters`;
  return { ...createLatencyRow(`${name}, 1 MB`, medium.times), rate: formatSampleRate(medium), note };
}

async function measureAtSize({ generate, call, level }: ContentSample, charCount: number, runCount: number) {
  const text = generate(new SampleRandom(), charCount);
  let [kind, saved] = ['', 0];
  const durations = await measureDurations(createRange(runCount), async () => {
    const output = await compressWithBundle(text, { call, query: SAMPLE_QUERY, ...(level && { level }) });
    [kind, saved] = 'text' in output ? [output.kind, 100 - (100 * output.text.length) / text.length] : ['unchanged', 0];
  });
  return { times: durations, kind, saved, rate: formatThroughput(text.length, computePercentile(durations, 0.5)) };
}
