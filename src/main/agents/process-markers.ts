import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import type { DataPaths } from '../platform/data-paths.ts';
import { isProcessAlive } from '../platform/processes.ts';

/** Matches a marker directory and captures its PID. Other entries do not belong to Headroom. */
export const PROCESS_MARKER_PATTERN = /^headroom-(\d+)$/;

/**
 * Marks an agent as running until this process exits: `wrap` is the agent's parent, and the MCP server is its child.
 * Returns the marker, a private directory that can hold temporary files.
 */
export function createProcessMarkerDirectory(paths: DataPaths): string {
  pruneProcessMarkers(paths);
  const directory = join(paths.running, `headroom-${process.pid}`);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export const countRunningAgents = (paths: DataPaths): number => pruneProcessMarkers(paths).length;

/** Removes the markers of dead processes, and returns the names of the remaining ones. */
export function pruneProcessMarkers({ running }: DataPaths): string[] {
  const bootedAt = Date.now() - uptime() * 1000;
  return (existsSync(running) ? readdirSync(running) : []).filter((name) => {
    const pid = Number(PROCESS_MARKER_PATTERN.exec(name)?.[1]);
    if (!pid) return false;
    const directory = join(running, name);
    // A marker older than the last boot is stale even if its PID has been reused.
    const isRunning = (statSync(directory, { throwIfNoEntry: false })?.mtimeMs ?? 0) > bootedAt && isProcessAlive(pid);
    if (!isRunning) rmSync(directory, { recursive: true, force: true });
    return isRunning;
  });
}
