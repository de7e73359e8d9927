import { startBenchmarkProvider } from '../harness/mock-provider.ts';
import {
  buildHeadroomCommand,
  type ProxyCommandBuilder,
  PYTHON_HEADROOM_LABEL,
  startProxyProcess,
} from '../harness/proxy-process.ts';
import { buildPythonHeadroomCommand } from '../harness/python-headroom.ts';
import type { BenchmarkRow, BenchmarkSuite } from '../harness/report.ts';
import { createLatencyRow } from '../harness/timing.ts';

/** Measures the time from process start, with an empty data directory, to the first response. */
export const runStartSuite: BenchmarkSuite = async function* ({ peer }) {
  yield await measureStartup('the service', buildHeadroomCommand, 7);
  if (peer) yield await measureStartup(PYTHON_HEADROOM_LABEL, buildPythonHeadroomCommand, 3);
};

async function measureStartup(
  name: string,
  buildCommand: ProxyCommandBuilder,
  runCount: number,
): Promise<BenchmarkRow> {
  const provider = await startBenchmarkProvider();
  const durations: number[] = [];
  let note = '';
  while (durations.length < runCount) {
    const proxy = await startProxyProcess(buildCommand, provider);
    durations.push(proxy.startMs);
    note = proxy.formatResourceUsage();
    await proxy.stop();
  }
  provider.close();
  return { ...createLatencyRow(name, durations), note };
}
