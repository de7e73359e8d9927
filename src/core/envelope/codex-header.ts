// Codex starts each command's result with about 35 tokens, of which the model needs the exit code or the session ID.
import { parseToolArguments } from '../tool-call/index.ts';
import type { ToolCall } from '../tool-call/types.ts';
import { tryParseJson } from '../util/json.ts';
import type { HeaderRewrite } from './types.ts';

const COMMAND_HEADER =
  /^(?<echo>Command: [\s\S]{0,20000}?\n)?Chunk ID: \w+\nWall time: (?<seconds>\d+\.\d+) seconds\n(?:Process exited with code (?<exitCode>-?\d+)\n)?(?<session>Process running with session ID \d+\n)?(?<size>Original token count: \d+\n)?Output:\n/;
/** The same fields as a script in code mode prints them. */
const SCRIPT_HEADER =
  /^\{"chunk_id":"\w+","wall_time_seconds":(?<seconds>\d+(?:\.\d+)?(?:e-\d+)?)(?<status>(?:,"(?:exit_code|session_id)":-?\d+)+)(?<size>,"original_token_count":\d+)?/;
/** "Success" implies the exit code. */
const PATCH_HEADER = /^Exit code: 0\nWall time: [\d.]+ seconds\nOutput:\n(?=Success\. )/;
const PATCH_JSON =
  /^\{"output":("Success\. (?:[^"\\]|\\.){0,5000}"),"metadata":\{"exit_code":0,"duration_seconds":[\d.]+\}\}$/;
const TRUNCATION_NOTICE = /\d (?:tokens|chars) truncated…/;
const SHELL_PREFIX = /^Command: \S+ -l?c /;

/**
 * Removes the chunk ID, which no tool accepts, the echo of the call's own command, and the token count of output that
 * is complete. Rounds the wall time to a tenth of a second.
 */
export function shortenCodexHeader(result: string, call: ToolCall): HeaderRewrite | undefined {
  if (call.name === 'exec_command' || call.name === 'write_stdin') return shortenCommandHeader(result, call);
  if (call.name === 'exec') return shortenScriptHeader(result);
  return call.name === 'apply_patch' ? shortenPatchHeader(result) : undefined;
}

function shortenCommandHeader(result: string, call: ToolCall): HeaderRewrite | undefined {
  const match = COMMAND_HEADER.exec(result);
  if (!match?.groups) return undefined;
  const { echo, seconds, exitCode, session, size } = match.groups;
  const wallTime = roundSeconds(seconds);
  const fields = [
    echo && !isEchoOfCommand(echo, call) && echo,
    (wallTime > 0 || !exitCode) && `Wall time: ${wallTime} seconds\n`,
    exitCode && `Exit code: ${exitCode}\n`,
    session,
    TRUNCATION_NOTICE.test(result) && size,
  ];
  return { header: match[0], replacement: `${fields.filter(Boolean).join('')}Output:\n` };
}

function shortenScriptHeader(result: string): HeaderRewrite | undefined {
  const match = SCRIPT_HEADER.exec(result);
  if (!match?.groups) return undefined;
  const { seconds, status = '', size } = match.groups;
  const wallTime = roundSeconds(seconds);
  const fields = [wallTime > 0 && `,"wall_time_seconds":${wallTime}`, status, TRUNCATION_NOTICE.test(result) && size];
  return { header: match[0], replacement: `{${fields.filter(Boolean).join('').slice(1)}` };
}

function shortenPatchHeader(result: string): HeaderRewrite | undefined {
  const output = tryParseJson(PATCH_JSON.exec(result)?.[1] ?? '');
  if (typeof output === 'string') return { header: result, replacement: output };
  const header = PATCH_HEADER.exec(result)?.[0];
  return header ? { header, replacement: '' } : undefined;
}

const roundSeconds = (seconds: string | undefined): number => Math.round(Number(seconds) * 10) / 10;

/** The echo is the command in shell quoting. That of `write_stdin` names the session's command, and stays. */
function isEchoOfCommand(echo: string, call: ToolCall): boolean {
  const { cmd } = parseToolArguments(call);
  const removeQuoting = (command: string): string => command.replace(/['"\\]/g, '').trim();
  return typeof cmd === 'string' && removeQuoting(echo.replace(SHELL_PREFIX, '')) === removeQuoting(cmd);
}
