import { type ErrorCode, HeadroomError } from '../errors.ts';

/** The outcome of a task in a worker thread or subprocess. Structured cloning drops a custom error's class and code. */
export type TaskResult<Value> =
  { value: Value } | { headroomError: { code: ErrorCode; message: string } } | { error: unknown };

/** Runs `task` and returns its value or error in a form that survives structured cloning. */
export async function captureTaskResult<Value>(task: () => Promise<Value>): Promise<TaskResult<Value>> {
  try {
    return { value: await task() };
  } catch (error) {
    return error instanceof HeadroomError ? { headroomError: { code: error.code, message: error.message } } : { error };
  }
}

/** Returns the value of `result`, or rethrows its error. */
export function unwrapTaskResult<Value>(result: TaskResult<Value>): Value {
  if ('value' in result) return result.value;
  if ('error' in result) throw result.error;
  throw new HeadroomError(result.headroomError.code, result.headroomError.message);
}
