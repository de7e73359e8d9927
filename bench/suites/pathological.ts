import { createBashCall } from '../../test/support/compress.ts';
import { PATHOLOGICAL_INPUTS } from '../data/pathological-inputs.ts';
import { SAMPLE_QUERY } from '../data/samples.ts';
import { compressWithBundle } from '../harness/bundle.ts';
import { type BenchmarkSuite, formatThroughput } from '../harness/report.ts';
import { measureDuration } from '../harness/timing.ts';

/** Measures pathological inputs. The command is unknown, so the router tries every compressor. */
export const runPathologicalSuite: BenchmarkSuite = async function* () {
  const measureCompression = (text: string) =>
    measureDuration(() => compressWithBundle(text, { call: createBashCall('./run'), query: SAMPLE_QUERY }));
  for (const [name, generate] of Object.entries(PATHOLOGICAL_INPUTS)) {
    const [smallMs, mediumMs] = [await measureCompression(generate(1e5)), await measureCompression(generate(1e6))];
    const note = `100 KB: ${formatThroughput(1e5, smallMs)}`;
    yield { name: `${name}, 1 MB`, p50: mediumMs, rate: formatThroughput(1e6, mediumMs), note };
  }
};
