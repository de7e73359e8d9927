import { statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { deriveLessons, type Lesson, readSessionActivities } from '../../../../core/learn/index.ts';
import type { SessionActivity } from '../../../../core/learn/steps.ts';
import type { ScanProgressCallback } from '../../../../core/transcripts/index.ts';
import type { SkippedInputCounts } from '../../../../core/transcripts/types.ts';
import { getInstructionFileName, writeInstructionBlock } from '../../../platform/instruction-files.ts';
import { findUserTranscripts } from '../../../transcripts.ts';

export interface LearnReport {
  project: string;
  sessions: number;
  calls: number;
  lessons: Lesson[];
  /** The instruction files of the agents that worked on the project. */
  files: string[];
  skipped: SkippedInputCounts;
}

const isSessionInProject = (project: string, { directory }: SessionActivity): boolean =>
  `${directory}${sep}`.startsWith(join(project, sep));

/** `path` contains transcripts, or else is a project directory whose sessions are found in the default locations. */
export async function analyzeSessions(
  path: string | undefined,
  since: number,
  onProgress: ScanProgressCallback,
): Promise<LearnReport> {
  const discovery = path ? await findUserTranscripts(path) : undefined;
  const isProject = !path || (discovery?.transcripts.length === 0 && statSync(path).isDirectory());
  const project = resolve((isProject && path) || '.');
  const { activities, skipped } = await readSessionActivities(
    await findUserTranscripts(isProject ? undefined : path, since),
    onProgress,
  );
  const projectSessions = activities.filter((session) => isSessionInProject(project, session));
  // Transcripts in an explicit `path` may come from another machine, where the project had another path.
  const sessions = isProject || projectSessions.length > 0 ? projectSessions : activities;
  return {
    project,
    sessions: sessions.length,
    calls: sessions.reduce((sum, { steps }) => sum + steps.length, 0),
    lessons: deriveLessons(sessions),
    files: [...new Set(sessions.map(({ agent }) => join(project, getInstructionFileName(agent))))],
    skipped,
  };
}

/** Writes `lessons` to each of `files`, or removes the block if there are none. Returns the files that changed. */
export function writeLessons(lessons: readonly Lesson[], files: readonly string[]): string[] {
  const lines = ['## Lessons from past sessions', '', ...lessons.map(({ advice }) => `- ${advice}`)];
  return files.filter((file) =>
    writeInstructionBlock(file, 'headroom:learn', lessons.length > 0 ? lines.join('\n') : undefined),
  );
}
