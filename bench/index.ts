/** `npm run bench [-- NAME…] [--peer]`, which builds first. */
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Argument, Command } from 'commander';
import { installPythonHeadroom } from './harness/python-headroom.ts';
import { type BenchmarkSuite, printHeader, printRow } from './harness/report.ts';
import { runCliSuite } from './suites/cli.ts';
import { runConnectionsSuite } from './suites/connections.ts';
import { runExamplesSuite } from './suites/examples.ts';
import { runFeaturesSuite } from './suites/features.ts';
import { runHttpSuite } from './suites/http.ts';
import { runKindsSuite } from './suites/kinds.ts';
import { runLibrarySuite } from './suites/library.ts';
import { runMcpSuite } from './suites/mcp.ts';
import { runPathologicalSuite } from './suites/pathological.ts';
import { runProxySuite } from './suites/proxy.ts';
import { runScalingSuite } from './suites/scaling.ts';
import { runSoakSuite } from './suites/soak.ts';
import { runStartSuite } from './suites/start.ts';
import { runStatusLineSuite } from './suites/status-line.ts';
import { runStressSuite } from './suites/stress.ts';

/** `run` is a suite, or the path of a script that prints its own table. */
type SuiteEntry = [description: string, run: BenchmarkSuite | `${string}.ts`];

const DEFAULT_SUITES: Record<string, SuiteEntry> = {
  start: ['time from process start to the first response', runStartSuite],
  proxy: ['latency added to a request', runProxySuite],
  features: ["Claude Code's plugin, and history pruning while the cache is warm", runFeaturesSuite],
  http: ['compression, retrieval and dashboard routes', runHttpSuite],
  library: ["in the caller's process", runLibrarySuite],
  cli: ['time from process start to exit', runCliSuite],
  statusline: ['what `headroom statusline` adds to the start of Node', runStatusLineSuite],
  mcp: ['over standard input and output', runMcpSuite],
  kinds: ['compression of one result of each content kind', runKindsSuite],
  pathological: ['compression of inputs that can cause quadratic time', runPathologicalSuite],
  examples: ['the workloads of docs/examples.md, through the proxy', runExamplesSuite],
  stress: ['intervals in a stream of one event every 5 ms, under load', runStressSuite],
};

/** These take minutes each, so they run only when named. */
const LONG_RUNNING_SUITES: Record<string, SuiteEntry> = {
  scaling: ['ten times the history, the new results and the result size; the idle service', runScalingSuite],
  connections: ['a TLS provider behind a 50 ms round trip, with pauses', runConnectionsSuite],
  soak: ['100,000 sequential requests', runSoakSuite],
  ledger: ['the dashboard over a year of requests', 'ledger.ts'],
  audit: ['audit and optimize, on long conversations and on 200 MB of transcripts', 'audit.ts'],
  memory: ['search in 100,000 memories', 'memory.ts'],
};

const ALL_SUITES = { ...DEFAULT_SUITES, ...LONG_RUNNING_SUITES };

const command = new Command('npm run bench --')
  .addArgument(
    new Argument('[suites...]', `by default, all but ${Object.keys(LONG_RUNNING_SUITES).join(', ')}`).choices(
      Object.keys(ALL_SUITES),
    ),
  )
  .option('--peer', 'also measure Python Headroom, installed in HEADROOM_PEER_VENV')
  .parse();
const peer = Boolean(command.opts().peer);
if (peer) installPythonHeadroom();
// Runs the exit handlers, which stop the services and remove their data directories.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

console.log(`Node ${process.versions.node} on ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}\n`);
printHeader();
for (const name of command.args.length > 0 ? command.args : Object.keys(DEFAULT_SUITES)) {
  const [description, run] = ALL_SUITES[name] as SuiteEntry;
  console.log(`${name}: ${description}`);
  if (typeof run === 'function') for await (const row of run({ peer })) printRow(row);
  else
    execFileSync(process.execPath, [...process.execArgv, fileURLToPath(new URL(run, import.meta.url))], {
      stdio: 'inherit',
    });
}
