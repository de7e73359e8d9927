import { type FSWatcher, statSync, watch } from 'node:fs';
import { basename, dirname } from 'node:path';

/** Polling covers what events miss: a link's target, a network or container mount, a directory that was replaced. */
const POLL_INTERVAL_MS = 5000;
/** An editor saves in several steps, and the file is incomplete between them. */
const SETTLE_DELAY_MS = 30;
/** The databases share the directory, and each request writes to them dozens of times. */
const PAUSE_MS = 100;

/**
 * Calls `onChange` after any of `paths`, which share a directory, is created, changed or deleted. Returns a function
 * that stops watching. `fs.watchFile` would need a short interval, which keeps a laptop's CPU awake.
 */
export function watchFiles(paths: readonly [string, ...string[]], onChange: () => void): () => void {
  const names = paths.map((path) => basename(path));
  const readVersion = (): string => paths.map(readFileVersion).join();
  let version = readVersion();
  let settleTimer: NodeJS.Timeout | undefined;
  function checkVersion(): void {
    const previousVersion = version;
    version = readVersion();
    if (version !== previousVersion) onChange();
  }

  function scheduleCheck(): void {
    clearTimeout(settleTimer);
    settleTimer = setTimeout(checkVersion, SETTLE_DELAY_MS).unref();
  }

  let watcher: FSWatcher | undefined;
  let resumeTimer: NodeJS.Timeout | undefined;
  function startWatcher(): void {
    try {
      watcher = watch(dirname(paths[0]), { persistent: false }, (_event, name) =>
        !name || names.includes(name) ? scheduleCheck() : pauseWatcher(),
      ).on('error', () => {});
    } catch {
      // The directory is missing, or the system is out of watches. Polling still works.
    }
    if (readVersion() !== version) scheduleCheck();
  }
  function pauseWatcher(): void {
    watcher?.close();
    clearTimeout(resumeTimer);
    resumeTimer = setTimeout(startWatcher, PAUSE_MS).unref();
  }

  const pollTimer = setInterval(checkVersion, POLL_INTERVAL_MS).unref();
  startWatcher();
  return () => {
    watcher?.close();
    clearTimeout(resumeTimer);
    clearInterval(pollTimer);
    clearTimeout(settleTimer);
  };
}

function readFileVersion(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return '';
  }
}
