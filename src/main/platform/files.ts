import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';

/** Returns the text of `path`, or `undefined` if it does not exist. */
export const readFileIfExists = (path: string): string | undefined =>
  existsSync(path) ? readFileSync(path, 'utf8') : undefined;

const resolveSymlink = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** The temporary file that process `pid` leaves if it is killed during `writeFileAtomically`. */
export const getTemporaryFilePath = (path: string, pid: number): string => `${resolveSymlink(path)}.${pid}.tmp`;

/** Replaces `path` atomically, following symlinks and preserving permissions. A new file gets mode 0600. */
export function writeFileAtomically(path: string, text: string): void {
  // `realpath` requires the link's target to exist.
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) appendFileSync(path, '', { mode: 0o600 });
  const exists = existsSync(path);
  const targetPath = resolveSymlink(path);
  const temporaryPath = getTemporaryFilePath(path, process.pid);
  mkdirSync(dirname(targetPath), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporaryPath, text, { mode: 0o600, flush: true });
    // A separate call, because the umask would restrict the mode of `writeFileSync`.
    if (exists) chmodSync(temporaryPath, statSync(targetPath).mode);
    renameSync(temporaryPath, targetPath);
  } finally {
    rmSync(temporaryPath, { force: true });
  }
}

/** Removes the deepest directories first, since that may leave their parents empty. */
export function removeEmptyDirectories(directories: readonly string[]): void {
  for (const directory of directories.toSorted((a, b) => b.length - a.length)) {
    try {
      rmdirSync(directory);
    } catch {
      // The directory is not empty, or no longer exists.
    }
  }
}
