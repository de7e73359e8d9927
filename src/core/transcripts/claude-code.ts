import { join } from 'node:path';
import type { JsonObject } from '../util/json.ts';
import { toObject, toObjectArray, toStringOrEmpty } from '../util/json.ts';
import { anthropicWireFormat } from '../wire/anthropic/index.ts';
import { parseToolDeclarations } from '../wire/content.ts';
import { parseRowTimestamp, readJsonRows } from './json-lines.ts';
import { buildTurns, type RowHandler, type TurnBuilder } from './turn-builder.ts';
import type { ScanProgress, TranscriptEntry, TranscriptReader } from './types.ts';

/** The model name of messages that Claude Code generates locally, such as API error reports. */
const SYNTHETIC_MODEL = '<synthetic>';
/** Bedrock and Vertex. */
const CLOUD_RESPONSE_ID = /^msg_(bdrk|vrtx)_/;

/** Claude Code writes one file per session or subagent, with one row per response block. */
export const claudeCodeReader: TranscriptReader = {
  agent: 'claude',
  getDirectories: (home, { CLAUDE_CONFIG_DIR }) => [join(CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects')],
  matchesFile: (_name, rows) => rows.some(({ type, message }) => type && toObject(message).role === type),
  read: (path, progress) => [buildTurns(readJsonRows(path, progress), progress, createRowHandler)],
};

function createRowHandler(builder: TurnBuilder, { skipped }: ScanProgress): RowHandler {
  /** The history length after each row. Rows form a tree, and a prompt may branch from an earlier row. */
  const entryCountByRow = new Map<unknown, number>();

  function handleUserRow(row: JsonObject): void {
    const entries = parseMessageEntries(row);
    if (!entries.some(({ type }) => type === 'result') && !row.isMeta && !row.isSidechain) {
      builder.rewind(entryCountByRow.get(row.parentUuid ?? '') ?? Infinity);
    }
    builder.addInput(entries);
  }

  function handleAssistantRow(row: JsonObject): void {
    const message = toObject(row.message);
    const id = toStringOrEmpty(message.id ?? row.uuid) || String(builder.entryCount);
    builder.client.isSubagent = row.isSidechain === true;
    builder.client.version = toStringOrEmpty(row.version) || undefined;
    if (CLOUD_RESPONSE_ID.test(id)) builder.client.usesApiKey = false;
    const continued = builder.request?.id === id ? builder.request : undefined;
    // Each block repeats the usage, and only the last has the final output count.
    const usage = anthropicWireFormat.parseUsage(message, continued?.usage);
    if (continued?.usage) skipped.duplicateUsage++;
    const at = continued?.at ?? parseRowTimestamp(row.timestamp);
    builder.addResponse({ id, at, model: toStringOrEmpty(message.model), usage }, parseMessageEntries(row));
  }

  function handleRequestShapeRow({ shape }: JsonObject): void {
    const tools = parseToolDeclarations(toObject(shape).tools);
    // A side request, such as for a title, declares no tools.
    if (tools.length > 0) builder.tools = tools;
  }

  function handleRow(row: JsonObject): boolean {
    builder.directory ||= toStringOrEmpty(row.cwd);
    if (row.type === 'user') handleUserRow(row);
    else if (row.type === 'assistant' && toObject(row.message).model !== SYNTHETIC_MODEL) handleAssistantRow(row);
    else if (row.type === 'api-request-shape') handleRequestShapeRow(row);
    else if (row.type === 'api-request-route') builder.client.usesApiKey = row.credential === 'key';
    else if (row.type === 'attachment') builder.addInput(parseAttachment(row));
    else if (row.subtype === 'compact_boundary') builder.rewind(0);
    else return false;
    return true;
  }

  return (row) => {
    const isHandled = handleRow(row);
    entryCountByRow.set(row.uuid, builder.entryCount);
    return isHandled;
  };
}

const parseAttachment = ({ rendered }: JsonObject): TranscriptEntry[] =>
  toObjectArray(rendered).map(({ content }) => ({ type: 'system', text: toStringOrEmpty(content) }));

function parseMessageEntries({ message }: JsonObject): TranscriptEntry[] {
  const failed = toObjectArray(toObject(message).content).flatMap((block) =>
    block.is_error ? [block.tool_use_id] : [],
  );
  const entries = anthropicWireFormat.parseRequest({ messages: [message] })?.entries ?? [];
  return entries.map((entry) =>
    entry.type === 'result' ? { ...entry, failed: failed.includes(entry.callId) } : entry,
  );
}
