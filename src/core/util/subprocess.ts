import { type ChildProcess, type ForkOptions, fork, type SpawnOptions } from 'node:child_process';
import { captureTaskResult, type TaskResult, unwrapTaskResult } from './task-result.ts';

/** Runs tasks in a child process, so that a crash in native code cannot end this one. It starts on first use. */
export class Subprocess<Input extends object, Output> {
  readonly #script: string | URL;
  #child?: ChildProcess;

  /** `script` must call `handleSubprocessTasks`. */
  constructor(script: string | URL) {
    this.#script = script;
  }

  /** Calls must not overlap. If the task fails or exceeds `timeoutMs`, the process is killed and the next call restarts it. */
  async run(input: Input, timeoutMs: number): Promise<Output> {
    const child = this.#child?.connected ? this.#child : startChild(this.#script);
    this.#child = child;
    const { promise, resolve, reject } = Promise.withResolvers<TaskResult<Output>>();
    const handleDisconnect = (): void => reject(new Error('the subprocess exited before it returned a result'));
    // Only this timer keeps the parent alive, so an idle subprocess never does.
    const timer = setTimeout(() => reject(new Error(`the subprocess timed out after ${timeoutMs} ms`)), timeoutMs);
    child.on('message', resolve).on('error', reject).on('disconnect', handleDisconnect);
    try {
      child.send(input);
      return unwrapTaskResult(await promise);
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
      child.off('message', resolve).off('error', reject).off('disconnect', handleDisconnect);
    }
  }

  close(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}

/** In the child process: passes each input of `Subprocess.run` to `handleTask`, and exits when the parent does. */
export function handleSubprocessTasks<Input>(handleTask: (input: Input) => Promise<unknown>): void {
  process.on('message', async (input: Input) => process.send?.(await captureTaskResult(() => handleTask(input))));
  process.on('disconnect', () => process.exit());
}

function startChild(script: string | URL): ChildProcess {
  // `fork` passes `windowsHide` on to `spawn`. Without it, each child of a service with no console opens a window.
  const options: ForkOptions & SpawnOptions = {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  };
  const child = fork(script, options);
  // An error between tasks needs no handling: the next task starts a new process.
  child.on('error', () => {}).unref();
  child.channel?.unref();
  return child;
}
