import { setFlagsFromString } from 'node:v8';

/** Only the collector's flags are safe to change in a running process. `--no-regexp-tier-up`, for one, crashes it. */
const SERVICE_V8_FLAGS = [
  // By default a heap may grow fourfold between full collections.
  '--heap-growing-percent=25',
  // The command line's value has sized this thread's heap, and would override each worker's `resourceLimits`.
  '--max-semi-space-size=0',
  // Otherwise rarely used code is recompiled after each collection.
  '--no-flush-bytecode',
];

/** Applies to every thread of the process. */
export function configureV8(): void {
  for (const flag of SERVICE_V8_FLAGS) setFlagsFromString(flag);
}
