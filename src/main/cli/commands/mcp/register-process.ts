import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage } from '../../../../core/errors.ts';
import { readServiceFlags } from '../../../agents/headroom-installation.ts';
import { hasPersistentWraps } from '../../../agents/journal.ts';
import { createProcessMarkerDirectory } from '../../../agents/process-markers.ts';
import { connectToService } from '../../../client/connect.ts';
import type { DataPaths } from '../../../platform/data-paths.ts';
import { printNotice } from '../../output.ts';
import { loadCliSettings } from '../../settings.ts';

/** Counted from the start of this process. */
const CLAUDE_CODE_MAX_WAIT_MS = 1000;

/**
 * Marks the parent agent as running, and starts the service if a persistent wrap needs it.
 * An agent starts its MCP servers before its first request, so the service is ready in time.
 */
export async function registerAgentProcess(paths: DataPaths): Promise<void> {
  const registration = markAgentAndStartService(paths);
  // Claude Code retries a refused connection, but leaves a slow server's tools out of its first request.
  if (process.env.CLAUDECODE)
    await Promise.race([registration, sleep(Math.max(0, CLAUDE_CODE_MAX_WAIT_MS - performance.now()))]);
  else await registration;
}

async function markAgentAndStartService(paths: DataPaths): Promise<void> {
  try {
    createProcessMarkerDirectory(paths);
    if (hasPersistentWraps(paths))
      await connectToService(paths, await loadCliSettings(paths), printNotice, readServiceFlags(paths));
  } catch (error) {
    // Retrieval works without the service.
    printNotice(getErrorMessage(error));
  }
}
