import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import { extractContentText } from '../wire/content.ts';
import { geminiWireFormat } from '../wire/gemini.ts';
import type { TokenUsage } from '../wire/types.ts';
import { parseRowTimestamp, readJsonRows } from './json-lines.ts';
import { buildTurns, type RowHandler, type TurnBuilder } from './turn-builder.ts';
import type { ScanProgress, TranscriptEntry, TranscriptReader } from './types.ts';

/** Gemini CLI writes one file per session: a log of message updates, or in earlier versions one JSON document. */
export const geminiCliReader: TranscriptReader = {
  agent: 'gemini',
  getDirectories: (home, { GEMINI_CLI_HOME }) => [join(GEMINI_CLI_HOME || home, '.gemini', 'tmp')],
  matchesFile: (_name, [header]) => Boolean(header?.sessionId && header.projectHash),
  read: (path, progress) => [
    buildTurns(readFinalMessages(readJsonRows(path, progress), progress), progress, (builder) =>
      createRowHandler(builder, readProjectRoot(path)),
    ),
  ],
};

/** Yields the final version of each message once. The log repeats a message on each update and at checkpoints. */
async function* readFinalMessages(
  rows: AsyncIterable<JsonObject>,
  { skipped }: ScanProgress,
): AsyncIterable<JsonObject> {
  const seenIds = new Set<unknown>();
  let pending: JsonObject | undefined;
  for await (const row of rows) {
    const messages = extractMessages(row);
    if (!messages) skipped.otherRows++;
    for (const message of messages ?? []) {
      const isDuplicate = message.id !== undefined && seenIds.has(message.id);
      if (isDuplicate && message.tokens) skipped.duplicateUsage++;
      if (isDuplicate && message.id !== pending?.id) continue;
      if (pending && !isDuplicate) yield pending;
      pending = message;
      seenIds.add(message.id);
    }
  }
  if (pending) yield pending;
}

/** A rewind counts as a message. Returns `undefined` for a row of another type. */
function extractMessages(row: JsonObject): JsonObject[] | undefined {
  const listed = row.messages ?? toObject(row.$set).messages;
  if (listed) return toObjectArray(listed);
  return row.id || row.$rewindTo ? [row] : undefined;
}

function createRowHandler(builder: TurnBuilder, directory: string): RowHandler {
  const entryCountBefore = new Map<unknown, number>();
  builder.directory = directory;
  return ({ id, type, timestamp, content, model, tokens, toolCalls, $rewindTo }) => {
    entryCountBefore.set(id, builder.entryCount);
    if ($rewindTo) builder.rewind(entryCountBefore.get($rewindTo) ?? 0);
    else if (type === 'user') builder.addInput([{ type, text: extractContentText(content) }]);
    else if (type === 'gemini') {
      const entries = toObjectArray(toolCalls).flatMap(parseToolCall);
      builder.addResponse(
        {
          id: toStringOrEmpty(id),
          at: parseRowTimestamp(timestamp),
          model: toStringOrEmpty(model),
          usage: parseUsage(tokens),
        },
        [{ type: 'assistant', text: extractContentText(content) }, ...entries.filter((entry) => entry.type === 'call')],
      );
      builder.addInput(entries.filter((entry) => entry.type === 'result'));
    } else return false;
    return true;
  };
}

function parseToolCall({ id, name, args, result, status }: JsonObject): TranscriptEntry[] {
  // The transcript prefixes the wire id with the tool name.
  const callId = toStringOrEmpty(id).replace(`${name}__`, '');
  const results = geminiWireFormat.parseRequest({ contents: [{ parts: result }] })?.entries ?? [];
  return [
    { type: 'call', id: callId, name: toStringOrEmpty(name), input: args },
    ...results.flatMap((entry) => (entry.type === 'result' ? { ...entry, callId, failed: status === 'error' } : [])),
  ];
}

function parseUsage(tokens: unknown): TokenUsage | undefined {
  if (!tokens) return undefined;
  const { input = 0, cached, tool, output, thoughts } = toObject(tokens);
  const usageMetadata = {
    promptTokenCount: input,
    cachedContentTokenCount: cached,
    toolUsePromptTokenCount: tool,
    candidatesTokenCount: output,
    thoughtsTokenCount: thoughts,
  };
  return geminiWireFormat.parseUsage({ usageMetadata }, undefined);
}

/** Reads the project path from `.project_root` in the parent directory of `chats`. */
function readProjectRoot(path: string): string {
  const markerPath = path.replace(/(.*[/\\])chats[/\\].*/, '$1.project_root');
  return markerPath !== path && existsSync(markerPath) ? readFileSync(markerPath, 'utf8').trim() : '';
}
