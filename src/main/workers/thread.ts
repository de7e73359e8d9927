import type { ResourceLimits } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { unwrapTaskResult } from '../../core/util/task-result.ts';
import { resolveDistPath } from '../platform/build-info.ts';
import type { WorkerTaskInput, WorkerTaskName, WorkerTaskOutput } from './entry.ts';

export interface WorkerThread {
  /** Tasks run one at a time. Aborting `signal` terminates the thread if the task is running. */
  run<Name extends WorkerTaskName>(
    name: Name,
    input: WorkerTaskInput<Name>,
    signal?: AbortSignal,
  ): Promise<WorkerTaskOutput<Name>>;
  /** Stops the thread. A later task starts another. */
  close(): Promise<void>;
}

interface WorkerThreadOptions {
  resourceLimits?: ResourceLimits;
  /**
   * For stateful tasks. The thread never stops when idle, and tasks queue inside it in call order, so that a busy main
   * thread does not delay them. A crash rejects every queued task.
   */
  isPersistent?: boolean;
}

const IDLE_TIMEOUT_MS = 30_000;
const PERSISTENT_POOL_OPTIONS = {
  idleTimeout: Infinity,
  concurrentTasksPerWorker: Number.MAX_SAFE_INTEGER,
  stricterFIFO: true,
  execArgv: [],
};

/** Creates a thread for the tasks of `entry.ts`. It starts on first use, and stops after `IDLE_TIMEOUT_MS` without a task. */
export function createWorkerThread({ resourceLimits, isPersistent }: WorkerThreadOptions = {}): WorkerThread {
  let poolPromise: Promise<Piscina> | undefined;
  async function createPool(): Promise<Piscina> {
    const { Piscina } = await import('piscina');
    const pool = new Piscina({
      filename: resolveDistPath('main/worker.js'),
      resourceLimits,
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: IDLE_TIMEOUT_MS,
      atomics: 'disabled',
      ...(isPersistent && PERSISTENT_POOL_OPTIONS),
    });
    // The next task replaces a thread that failed while idle. Without a listener, that error would end the process.
    return pool.on('error', () => {});
  }
  return {
    async run(name, input, signal) {
      poolPromise ??= createPool();
      return unwrapTaskResult(await (await poolPromise).run({ name, input }, { signal }));
    },
    async close() {
      const closingPool = poolPromise;
      poolPromise = undefined;
      await (await closingPool)?.destroy();
    },
  };
}
