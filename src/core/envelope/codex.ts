import { isRecord, tryParseJson } from '../util/json.ts';
import { shortenCodexHeader } from './codex-header.ts';
import type { Envelope, UnwrappedPayload } from './types.ts';

export const codexEnvelope: Envelope = {
  prefixes: [
    /^(Command: [\s\S]{0,20000}?\n)?(Chunk ID|Exit code|Wall time|Script \w+)\b[^\n]*\n([^\n]*\n){0,5}?Output:\n/,
    /^Warning: truncated output[^\n]*\n/,
    /^Total output lines: \d+\n\n/,
  ],
  notices: [/…\d+ (tokens|chars) truncated…/g, /\[\.\.\. omitted \d+ of \d+ lines \.\.\.\]/g],
  unwrap: unwrapExecResult,
  shortenHeader: shortenCodexHeader,
};

const OUTPUT_START = /(?<=[{,] ?"output": ?")/;

/** Unwraps output embedded in one line of JSON, as printed by code-mode scripts and older Codex tools. */
function unwrapExecResult(payload: string): UnwrappedPayload | undefined {
  const result = /^\{"(chunk_id|wall_time_seconds|exit_code|session_id|output)"/.test(payload)
    ? tryParseJson(payload)
    : undefined;
  if (!isRecord(result) || !('wall_time_seconds' in result || 'exit_code' in result || 'metadata' in result))
    return undefined;
  const { output, ...fields } = result;
  if (typeof output !== 'string') return undefined;
  const start = payload.search(OUTPUT_START);
  return start === -1
    ? undefined
    : { fields: JSON.stringify(fields), output, outputSpan: [start, findStringEnd(payload, start)] };
}

function findStringEnd(json: string, start: number): number {
  let offset = start;
  while (offset < json.length && json[offset] !== '"') offset += json[offset] === '\\' ? 2 : 1;
  return offset;
}
