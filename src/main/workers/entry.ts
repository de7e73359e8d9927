// Entry point of every worker thread. A thread imports only the modules of the tasks that it runs.
import type { CompressionJob } from '../../core/pipeline/types.ts';
import type { Retrieval } from '../../core/retrieve/schema.ts';
import { createSerialQueue } from '../../core/util/async.ts';
import { captureTaskResult, type TaskResult } from '../../core/util/task-result.ts';

const TASK_LOADERS = {
  audit: async () => (await import('./tasks/audit.ts')).runAuditTask,
  checkpointWal: async () => (await import('../../core/db/sqlite.ts')).checkpointWal,
  compressMessages: async () => (await import('./tasks/compress-messages.ts')).compressRequestBody,
  ledger: async () => (await import('./tasks/ledger.ts')).runLedgerTask,
  memory: async () => (await import('./tasks/memory.ts')).runMemoryOperation,
  optimize: async () => (await import('./tasks/optimize.ts')).runOptimizeTask,
  originals: async () => (await import('./tasks/originals.ts')).runCatalogOperation,
  saveToStore: async () => (await import('./tasks/save.ts')).saveToStore,
  async compressToolResult() {
    const { compressToolResult } = await import('../../core/pipeline/compress-result.ts');
    return (job: CompressionJob) => compressToolResult(job);
  },
  async queryOriginal() {
    const { queryOriginal } = await import('../../core/retrieve/index.ts');
    return ({ original, retrieval }: { original: string; retrieval: Retrieval }) => queryOriginal(original, retrieval);
  },
};

export type WorkerTaskName = keyof typeof TASK_LOADERS;
type TaskHandler<Name extends WorkerTaskName> = Awaited<ReturnType<(typeof TASK_LOADERS)[Name]>>;
export type WorkerTaskInput<Name extends WorkerTaskName> = Parameters<TaskHandler<Name>>[0];
export type WorkerTaskOutput<Name extends WorkerTaskName> = Awaited<ReturnType<TaskHandler<Name>>>;

const enqueue = createSerialQueue();

/** Runs the task `name` after all tasks that this thread received earlier. */
export default function runWorkerTask({
  name,
  input,
}: {
  name: WorkerTaskName;
  input: unknown;
}): Promise<TaskResult<unknown>> {
  return enqueue(() => captureTaskResult<unknown>(async () => (await TASK_LOADERS[name]())(input as never)));
}
