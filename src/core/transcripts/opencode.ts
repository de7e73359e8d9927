import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import type { JsonObject } from '../util/json.ts';
import { isRecord, toNumber, toObject, toObjectArray, toStringOrEmpty, tryParseJson } from '../util/json.ts';
import { extractContentText } from '../wire/content.ts';
import type { TokenUsage } from '../wire/types.ts';
import { parseRowTimestamp } from './json-lines.ts';
import { buildTurns, type RowHandler, type TurnBuilder } from './turn-builder.ts';
import type { ScanProgress, TranscriptEntry, TranscriptReader } from './types.ts';

/** OpenCode uses one SQLite file for all sessions. An assistant message is one request, with its tool results. */
export const opencodeReader: TranscriptReader = {
  agent: 'opencode',
  getDirectories: (home, { XDG_DATA_HOME }) => [join(XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode')],
  matchesFile: (name) => /^opencode.*\.db$/.test(name),
  async *read(path, progress) {
    const { default: Sqlite } = await import('better-sqlite3');
    const database = new Sqlite(path, { readonly: true });
    try {
      const sessions = database
        .prepare<[], JsonObject>('SELECT id, directory FROM session ORDER BY time_created')
        .all();
      const { size } = statSync(path);
      for (const { id, directory } of sessions) {
        yield buildTurns(readMessages(database, id, progress), progress, (builder) =>
          createRowHandler(builder, toStringOrEmpty(directory)),
        );
        progress.advance(size / sessions.length);
      }
    } finally {
      database.close();
    }
  },
};

function* readMessages(database: Database, session: unknown, { skipped }: ScanProgress): Iterable<JsonObject> {
  const prepareSelect = (sql: string) =>
    database.prepare<[unknown], { id: string; data: string }>(`SELECT id, data ${sql}`);
  const selectParts = prepareSelect('FROM part WHERE message_id = ? ORDER BY id');
  function parseRow({ data }: { data: string }): JsonObject {
    const fields = tryParseJson(data);
    if (!isRecord(fields)) skipped.brokenRows++;
    return toObject(fields);
  }
  for (const row of prepareSelect('FROM message WHERE session_id = ? ORDER BY time_created, id').iterate(session)) {
    yield { ...parseRow(row), id: row.id, parts: selectParts.all(row.id).map(parseRow) };
  }
}

function createRowHandler(builder: TurnBuilder, directory: string): RowHandler {
  builder.directory = directory;
  return ({ id, role, time, providerID, modelID, tokens, summary, parts }) => {
    const text = extractContentText(toObjectArray(parts).filter(({ type }) => type === 'text'));
    if (role === 'user') builder.addInput([{ type: role, text }]);
    if (role !== 'assistant') return role === 'user';

    if (providerID) builder.client.usesApiKey = providerID === 'anthropic';
    const tools = toObjectArray(parts).filter(({ type }) => type === 'tool');
    const at = parseRowTimestamp(toObject(time).created);
    // A fork assigns new ids to copied messages but keeps their timestamps.
    builder.addResponse(
      { id: String(at || id), at, model: toStringOrEmpty(modelID), usage: parseUsage(toObject(tokens)) },
      [{ type: role, text }, ...tools.map(toCallEntry)],
    );
    builder.addInput(tools.map(toResultEntry));
    if (summary === true) {
      builder.rewind(0);
      builder.addInput([{ type: role, text }]);
    }
    return true;
  };
}

const toCallEntry = ({ callID, tool, state }: JsonObject): TranscriptEntry => ({
  type: 'call',
  id: toStringOrEmpty(callID),
  name: toStringOrEmpty(tool),
  input: toObject(state).input,
});

function toResultEntry({ callID, state }: JsonObject): TranscriptEntry {
  const { output, error, status, metadata } = toObject(state);
  const failed = status === 'error' || toNumber(toObject(metadata).exit) !== 0;
  return { type: 'result', callId: toStringOrEmpty(callID), text: toStringOrEmpty(output ?? error), path: [], failed };
}

const parseUsage = ({ input, output, reasoning, cache }: JsonObject): TokenUsage => ({
  input: toNumber(input),
  cacheRead: toNumber(toObject(cache).read),
  cacheWrite: toNumber(toObject(cache).write),
  cacheWriteLong: 0,
  output: toNumber(output) + toNumber(reasoning),
});
