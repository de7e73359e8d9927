import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { HeadroomError } from '../core/errors.ts';
import { findTranscripts, getDefaultTranscriptPaths, type TranscriptDiscovery } from '../core/transcripts/discovery.ts';

/** Finds the transcripts at `path`, or by default in the directories of the current user's agents. */
export function findUserTranscripts(path?: string, since?: number): Promise<TranscriptDiscovery> {
  if (path && !existsSync(path)) throw new HeadroomError('not_found', `${resolve(path)} does not exist.`);
  return findTranscripts(path ? [resolve(path)] : getDefaultTranscriptPaths(homedir(), process.env), since);
}
