import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI_SCRIPT_PATH, SERVICE_NODE_FLAGS } from '../../src/main/platform/build-info.ts';
import type { DataPaths } from '../../src/main/platform/data-paths.ts';
import { createCliEnvironment } from '../../test/support/cli.ts';
import { createTempDataPaths } from './data-directory.ts';
import { type BenchmarkProvider, startBenchmarkProvider } from './mock-provider.ts';
import { buildPythonHeadroomCommand } from './python-headroom.ts';
import type { BenchmarkRow, BenchmarkSuite } from './report.ts';

export type ProxyCommandBuilder = (
  paths: DataPaths,
  port: number,
  upstream: string,
) => { command: string[]; env: NodeJS.ProcessEnv };

export interface ProxyProcess {
  url: string;
  pid: number | undefined;
  home: DataPaths;
  /** Time from spawning the process to its first response. */
  startMs: number;
  /** Formats resident memory and the file descriptor count. Linux only. */
  formatResourceUsage(): string;
  /** Returns `undefined` on platforms other than Linux. */
  readResidentMb(): number | undefined;
  stop(): Promise<unknown>;
}

export const PYTHON_HEADROOM_LABEL = '  Python Headroom';
const START_TIMEOUT_MS = 120_000;

export const buildHeadroomCommand: ProxyCommandBuilder = (paths, port, upstream) => ({
  command: [
    process.execPath,
    ...SERVICE_NODE_FLAGS,
    CLI_SCRIPT_PATH,
    'proxy',
    '--offline',
    '--port',
    String(port),
    '--upstream',
    upstream,
  ],
  env: createCliEnvironment(paths),
});

export async function startProxyProcess(
  buildCommand: ProxyCommandBuilder,
  provider: BenchmarkProvider,
): Promise<ProxyProcess> {
  const [paths, port] = [createTempDataPaths(), await findFreePort()];
  const url = `http://127.0.0.1:${port}`;
  const { command, env } = buildCommand(paths, port, provider.url);
  const startTime = performance.now();
  const child = spawn(command[0] ?? '', command.slice(1), { env, cwd: paths.directory, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const killProcess = (): boolean => child.kill('SIGKILL');
  process.prependListener('exit', killProcess);
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || performance.now() - startTime > START_TIMEOUT_MS)
      throw new Error(`The proxy exited or did not respond within ${START_TIMEOUT_MS} ms: ${command.join(' ')}`);
    await sleep(5);
  }
  return {
    url,
    pid: child.pid,
    home: paths,
    startMs: performance.now() - startTime,
    formatResourceUsage() {
      const usage = readResourceUsage(child.pid);
      if (!usage) return 'memory is measured on Linux only';
      return `${usage.residentMb} MB, peak ${usage.peakMb} MB, ${usage.descriptorCount} file descriptors`;
    },
    readResidentMb: () => readResourceUsage(child.pid)?.residentMb,
    stop() {
      process.off('exit', killProcess);
      killProcess();
      return exited;
    },
  };
}

export interface ProxySuiteContext {
  provider: BenchmarkProvider;
  proxy: ProxyProcess;
  pythonProxy?: ProxyProcess;
}

/** Creates a suite that runs against new proxy processes, and throws if `/health` reports an issue afterwards. */
export const createProxySuite = (measure: (stage: ProxySuiteContext) => AsyncIterable<BenchmarkRow>): BenchmarkSuite =>
  async function* ({ peer }) {
    const provider = await startBenchmarkProvider();
    const proxy = await startProxyProcess(buildHeadroomCommand, provider);
    const pythonProxy = peer ? await startProxyProcess(buildPythonHeadroomCommand, provider) : undefined;
    yield* measure({ provider, proxy, pythonProxy });
    const { problems } = (await (await fetch(`${proxy.url}/health`)).json()) as { problems: string[] };
    if (problems.length > 0) throw new Error(problems.join('\n'));
    await Promise.all([proxy.stop(), pythonProxy?.stop()]);
    provider.close();
  };

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function readResourceUsage(pid: number | undefined) {
  if (!existsSync(`/proc/${pid}`)) return undefined;
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const parseMb = (field: RegExp): number => Number(field.exec(status)?.[1]) >> 10;
  return {
    residentMb: parseMb(/VmRSS:\s*(\d+)/),
    peakMb: parseMb(/VmHWM:\s*(\d+)/),
    descriptorCount: readdirSync(`/proc/${pid}/fd`).length,
  };
}
