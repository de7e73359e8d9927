import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { getErrorCode } from '../errors.ts';
import type { JsonObject } from '../util/json.ts';
import { claudeCodeReader } from './claude-code.ts';
import { codexReader } from './codex.ts';
import { geminiCliReader } from './gemini-cli.ts';
import { readJsonRows } from './json-lines.ts';
import { opencodeReader } from './opencode.ts';
import type { EnvironmentVariables, TranscriptReader } from './types.ts';

const READERS = [claudeCodeReader, codexReader, geminiCliReader, opencodeReader];
const CANDIDATE_FILE_NAME = /\.jsonl(\.zst)?$|^session-.*\.json$|\.db$/;
const SKIPPED_DIRECTORY_NAME = /^(node_modules|\.git|snapshot)$/;
/** Claude Code writes many rows before its first message. */
const MAX_DETECTION_ROWS = 50;

export interface TranscriptFile {
  path: string;
  bytes: number;
  modifiedAt: number;
  reader: TranscriptReader;
}

export interface TranscriptDiscovery {
  /** Oldest first. */
  transcripts: TranscriptFile[];
  searchPaths: readonly string[];
  /** Files last modified before this timestamp were skipped. */
  since: number;
  unreadableCount: number;
}

/** A database has no header rows, and its latest changes may be in its WAL file. */
const isDatabase = (path: string): boolean => path.endsWith('.db');

export const getDefaultTranscriptPaths = (home: string, environment: EnvironmentVariables): string[] =>
  READERS.flatMap((reader) => reader.getDirectories(home, environment));

/** Finds the transcripts of all supported agents in `searchPaths`, which may be files or directories. */
export async function findTranscripts(searchPaths: readonly string[], since = 0): Promise<TranscriptDiscovery> {
  const discovery: TranscriptDiscovery = { transcripts: [], searchPaths, since, unreadableCount: 0 };

  async function visitPath(path: string): Promise<void> {
    const stats = await stat(path);
    if (stats.isDirectory()) {
      for (const entry of await readdir(path, { withFileTypes: true })) {
        const shouldVisit = entry.isDirectory()
          ? !SKIPPED_DIRECTORY_NAME.test(entry.name)
          : CANDIDATE_FILE_NAME.test(entry.name);
        if (shouldVisit) await visitPath(join(path, entry.name)).catch(countUnreadable);
      }
    } else if (stats.isFile() && (stats.mtimeMs >= since || isDatabase(path))) {
      const reader = await detectReader(path);
      if (reader) discovery.transcripts.push({ path, bytes: stats.size, modifiedAt: stats.mtimeMs, reader });
    }
  }

  function countUnreadable(error: unknown): void {
    if (getErrorCode(error) !== 'ENOENT') discovery.unreadableCount++;
  }

  for (const searchPath of searchPaths) await visitPath(searchPath).catch(countUnreadable);
  discovery.transcripts.sort((a, b) => a.modifiedAt - b.modifiedAt);
  return discovery;
}

async function detectReader(path: string): Promise<TranscriptReader | undefined> {
  const rows: JsonObject[] = [];
  const findMatchingReader = () => READERS.find((reader) => reader.matchesFile(basename(path), rows));
  if (isDatabase(path)) return findMatchingReader();
  for await (const row of readJsonRows(path)) {
    rows.push(row);
    if (rows.length === MAX_DETECTION_ROWS || findMatchingReader()) break;
  }
  return findMatchingReader();
}
