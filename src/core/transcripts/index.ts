import { getErrorCode, HeadroomError } from '../errors.ts';
import { sumBy } from '../util/collections.ts';
import { sumPromptTokens } from '../wire/token-usage.ts';
import type { TranscriptDiscovery } from './discovery.ts';
import type {
  ScanProgress,
  SkippedInputCounts,
  TranscriptReader,
  TranscriptRequest,
  TranscriptSession,
  TranscriptTurn,
} from './types.ts';

export type ScanProgressCallback = (bytesRead: number, bytes: number) => void;

/** A single read-only pass over transcripts. Only the current turn is kept in memory. */
export class TranscriptScanner {
  readonly skipped: SkippedInputCounts;
  readonly bytes: number;
  readonly #discovery: TranscriptDiscovery;
  readonly #progress: ScanProgress;
  readonly #seenRequestKeys = new Set<string>();

  constructor(discovery: TranscriptDiscovery, onProgress?: ScanProgressCallback) {
    if (discovery.transcripts.length === 0) throw createNotFoundError(discovery);
    this.#discovery = discovery;
    this.bytes = sumBy(discovery.transcripts, ({ bytes }) => bytes);
    this.skipped = { brokenRows: 0, otherRows: 0, duplicateUsage: 0, unreadableFiles: discovery.unreadableCount };
    let bytesRead = 0;
    this.#progress = {
      skipped: this.skipped,
      advance: (bytes) => {
        bytesRead = Math.min(bytesRead + bytes, this.bytes);
        onProgress?.(bytesRead, this.bytes);
      },
    };
  }

  /** Calls `visit` for each session. A file that fails with a system or SQLite error is counted and skipped. */
  async forEachSession(visit: (session: TranscriptSession) => Promise<void>): Promise<void> {
    for (const { path, reader } of this.#discovery.transcripts) {
      try {
        for await (const turns of reader.read(path, this.#progress)) {
          await visit({ agent: reader.agent, turns: this.#markCopies(turns, reader) });
        }
      } catch (error) {
        if (!getErrorCode(error)) throw error;
        this.skipped.unreadableFiles++;
      }
    }
  }

  async *#markCopies(turns: TranscriptSession['turns'], reader: TranscriptReader): AsyncIterable<TranscriptTurn> {
    for await (const turn of turns) {
      const isDuplicate = turn.request !== undefined && this.#isCopy(turn.request, reader);
      if (isDuplicate) this.skipped.duplicateUsage++;
      yield { ...turn, isDuplicate };
    }
  }

  #isCopy({ id, at, usage, isCopy = false }: TranscriptRequest, { rewritesTimestamps }: TranscriptReader): boolean {
    if (isCopy || !usage) return isCopy;
    // Gateways and local servers use sequential response ids, so the id alone is not unique.
    const key = `${id} ${rewritesTimestamps ? '' : at} ${sumPromptTokens(usage)}`;
    const isDuplicate = this.#seenRequestKeys.has(key);
    this.#seenRequestKeys.add(key);
    return isDuplicate;
  }
}

function createNotFoundError({ searchPaths, since, unreadableCount }: TranscriptDiscovery): HeadroomError {
  const periodNote = since > 0 ? ' from this period' : '';
  const unreadableNote = unreadableCount > 0 ? ` Unreadable paths: ${unreadableCount}.` : '';
  return new HeadroomError(
    'not_found',
    `Found no transcript of Claude Code, Codex, Gemini CLI or OpenCode${periodNote}. Looked in ${searchPaths.join(', ')}.${unreadableNote}`,
  );
}
