import { HeadroomError } from '../../../core/errors.ts';
import { compressToolResult } from '../../../core/pipeline/compress-result.ts';
import type { CompressFunction, CompressionJob } from '../../../core/pipeline/types.ts';
import type { CompressionRecord } from '../../../core/store/types.ts';
import { createSerialQueue } from '../../../core/util/async.ts';
import { sumBy } from '../../../core/util/collections.ts';
import type { WorkerTaskInput, WorkerTaskName, WorkerTaskOutput } from '../../workers/entry.ts';
import type { SaveTaskInput } from '../../workers/tasks/save.ts';
import { createWorkerThread } from '../../workers/thread.ts';
import { yieldToEventLoop } from '../scheduler.ts';

/** Larger jobs would stall running streams on the main thread. */
const MAX_INLINE_COMPRESSION_CHARS = 150_000;
const MAX_INLINE_DEDUPE_SOURCE_CHARS = 500_000;
/** A provider rejects a result of many megabytes, so compressing it is worth a longer wait. */
const TASK_TIMEOUT_MS = { base: 20_000, perMillionChars: 5000 };
/** V8's default would add 50 MB to the peak. */
const WORKER_RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12 };
/** After a larger task the thread is replaced, which frees its heap before the next task allocates. */
const MAX_REUSED_THREAD_CHARS = 8_000_000;

const canRunInline = ({ text, level, sources = [] }: CompressionJob): boolean =>
  text.length <= MAX_INLINE_COMPRESSION_CHARS &&
  level !== 'aggressive' &&
  sources.every((source) => source.text.length <= MAX_INLINE_DEDUPE_SOURCE_CHARS);

/** The worker thread for large compression jobs and saves. */
export class CompressionScheduler {
  readonly #worker = createWorkerThread({ resourceLimits: WORKER_RESOURCE_LIMITS });
  readonly #enqueue = createSerialQueue();
  #isClosed = false;

  /** Small jobs run inline on the main thread. */
  readonly compress: CompressFunction = async (job) => {
    await yieldToEventLoop();
    return canRunInline(job)
      ? compressToolResult(job, yieldToEventLoop)
      : this.#runTask('compressToolResult', job, job.text.length);
  };

  save(input: SaveTaskInput): Promise<CompressionRecord[]> {
    return this.#runTask(
      'saveToStore',
      input,
      sumBy(input.originals, ({ text }) => text.length),
    );
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#worker.close();
  }

  #runTask<Name extends WorkerTaskName>(
    name: Name,
    input: WorkerTaskInput<Name>,
    charCount: number,
  ): Promise<WorkerTaskOutput<Name>> {
    return this.#enqueue(async (): Promise<WorkerTaskOutput<Name>> => {
      if (this.#isClosed) throw new HeadroomError('service', 'The service is stopping.');
      // The timeout starts when the task does, so that queueing during a burst does not count.
      const timeoutMs = TASK_TIMEOUT_MS.base + Math.floor(charCount / 1e6) * TASK_TIMEOUT_MS.perMillionChars;
      try {
        return await this.#worker.run(name, input, AbortSignal.timeout(timeoutMs));
      } finally {
        if (charCount > MAX_REUSED_THREAD_CHARS) await this.#worker.close();
      }
    });
  }
}
