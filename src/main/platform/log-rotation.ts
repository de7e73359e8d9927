import { copyFileSync, existsSync, renameSync, statSync, truncateSync } from 'node:fs';

interface LogRotationLimits {
  maxMegabytes: number;
  files: number;
}

/** Limits for the stdout and stderr of a detached service. */
export const OUTPUT_LOG_LIMITS: LogRotationLimits = { maxMegabytes: 1, files: 2 };

/** If `appendedBytes` would exceed the size limit, rotates `path` to `path.1`, `path.1` to `path.2`, and so on. */
export function rotateLogIfFull(path: string, { maxMegabytes, files }: LogRotationLimits, appendedBytes = 0): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (!size || size + appendedBytes <= maxMegabytes * 2 ** 20) return;
  for (let generation = files - 2; generation > 0; generation--) {
    if (existsSync(`${path}.${generation}`)) renameSync(`${path}.${generation}`, `${path}.${generation + 1}`);
  }
  // Copy and truncate, because a process's open descriptor would follow a rename.
  copyFileSync(path, `${path}.1`);
  truncateSync(path);
}
