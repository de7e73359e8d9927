import { getErrorMessage } from '../../core/errors.ts';
import type { WorkerTaskInput, WorkerTaskOutput } from './entry.ts';
import { createWorkerThread } from './thread.ts';

/** A scan needs one conversation in memory at a time. The limit makes V8 collect the others before the heap grows. */
const SCAN_RESOURCE_LIMITS = { maxOldGenerationSizeMb: 512, maxYoungGenerationSizeMb: 12 };

export type ScanTaskName = 'audit' | 'optimize';
export type ScanInput<Name extends ScanTaskName> = Omit<WorkerTaskInput<Name>, 'progress'>;

type ScanOutcome<Report> = { state: 'done'; at: number; report: Report } | { state: 'failed'; message: string };

/** Runs the task `name`, which reads transcripts, in a worker thread, for the CLI and the service. */
export function createScanRunner<Name extends ScanTaskName>(name: Name) {
  const worker = createWorkerThread({ resourceLimits: SCAN_RESOURCE_LIMITS });
  const progress = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT));
  return {
    run: (input: ScanInput<Name>): Promise<ScanOutcome<WorkerTaskOutput<Name>>> =>
      worker.run(name, { ...input, progress: progress.fill(0) } as WorkerTaskInput<Name>).then(
        (report) => ({ state: 'done', at: Date.now(), report }),
        (error) => ({ state: 'failed', message: getErrorMessage(error) }),
      ),
    /** Returns a ratio from 0 to 1. */
    getProgress: (): number => progress[0] ?? 0,
    close: worker.close,
  };
}
