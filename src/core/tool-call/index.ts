import type { LineNumbering } from '../text/numbered-lines.ts';
import { isRecord, tryParseJson } from '../util/json.ts';
import { parseDownloadPath } from './file-class.ts';
import { classifyShellCommand } from './shell-command.ts';
import {
  COMMAND_KEYS,
  EDITOR_TOOL,
  INNER_INPUT_KEYS,
  INNER_NAME_KEYS,
  PATH_KEYS,
  RANGE_KEYS,
  RETRIEVE_TOOL_NAME,
  TOOL_ACTIONS,
} from './tool-patterns.ts';
import type { ToolAction, ToolCall, ToolCallInfo } from './types.ts';
import { inferProvenance, inferReadFiles } from './unknown-tool.ts';

/** In Codex's code mode, the model writes a script that contains its commands as string literals. */
const SCRIPTED_COMMAND = /\bcmd["']?\s*:\s*(?:("(?:\\.|[^"\\])*")|'((?:\\.|[^'\\])*)'|`([^`]*)`)/g;
/** Longer commands are scripts or contain a file in a here-document. Their start is enough to classify them. */
const MAX_COMMAND_CHARS = 20_000;

const NUMBERING_BY_ACTION: Partial<Record<ToolAction, LineNumbering>> = { read: 'tool', edit: 'tool', search: 'grep' };

const createCallInfo = (tool: string, action: ToolAction): ToolCallInfo => ({
  tool,
  actions: [action],
  programs: [],
  files: [],
  provenance: action === 'fetch' ? 'lookup' : undefined,
  hasExplicitLimit: false,
});

export const serializeToolInput = ({ input }: ToolCall): string =>
  typeof input === 'string' ? input : (JSON.stringify(input) ?? '');

/** Returns the call's arguments as an object. Input that is not a JSON object is returned as `{ input }`. */
export function parseToolArguments({ input }: ToolCall): Record<string, unknown> {
  const value = typeof input === 'string' ? tryParseJson(input) : input;
  return isRecord(value) ? value : { input };
}

/** Several stages classify the call of a new result in turn, and parsing a shell command is slow. */
const callInfoCache = new WeakMap<ToolCall, ToolCallInfo>();

/** Classifies `call` by its tool name and arguments. A missing call has the action `unknown`. */
export function classifyToolCall(call: ToolCall | undefined): ToolCallInfo {
  if (!call) return createCallInfo('', 'unknown');
  const callInfo = callInfoCache.get(call) ?? classifyUntrustedCall(call);
  callInfoCache.set(call, callInfo);
  // A copy, because each compression caches its own data under this object.
  return { ...callInfo };
}

function classifyUntrustedCall(call: ToolCall): ToolCallInfo {
  try {
    return classifyByNameAndArguments(call);
  } catch {
    // Every request classifies its earlier calls, so one with malformed arguments must not fail the others.
    // No compressor handles `instruct`.
    return createCallInfo(call.name, 'instruct');
  }
}

function classifyByNameAndArguments(call: ToolCall): ToolCallInfo {
  if (call.producer) {
    const { numbering, hasExplicitLimit } = classifyToolCall({ ...call, producer: undefined });
    return { ...classifyToolCall(call.producer), numbering, hasExplicitLimit };
  }
  const tool = call.name;
  const name = tool
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase();
  const args = parseToolArguments(call);
  if (EDITOR_TOOL.test(name)) return classifyKnownTool(tool, args.command === 'view' ? 'read' : 'edit', args);

  const action = TOOL_ACTIONS.find(([, pattern]) => pattern.test(name))?.[0];
  const downloadPath =
    (action ?? 'fetch') === 'fetch' && typeof args.url === 'string' ? parseDownloadPath(args.url) : undefined;
  if (downloadPath) return { ...createCallInfo(tool, 'read'), files: [downloadPath] };
  if (action) return classifyKnownTool(tool, action, args);
  if (name === 'exec' && typeof args.input === 'string') return classifyScript(tool, args.input);
  const command = extractCommand(args);
  return command
    ? classifyShellCommand(tool, command.slice(0, MAX_COMMAND_CHARS))
    : classifyUnknownTool(tool, name, args);
}

/** Classifies a tool with an unrecognized name by its arguments. */
function classifyUnknownTool(tool: string, name: string, args: Record<string, unknown>): ToolCallInfo {
  const innerToolName = findStringArgument(INNER_NAME_KEYS, args);
  if (innerToolName)
    return classifyToolCall({ name: innerToolName, input: INNER_INPUT_KEYS.map((key) => args[key]).find(Boolean) });
  const files = inferReadFiles(name, args);
  if (files.length > 0) return { ...classifyKnownTool(tool, 'read', args), files };
  return { ...createCallInfo(tool, 'unknown'), provenance: inferProvenance(name, args) };
}

/** Returns the value of the first of `keys` that is a string in `args`. */
export const findStringArgument = (keys: readonly string[], args: Record<string, unknown>): string | undefined =>
  keys.map((key) => args[key]).find((value) => typeof value === 'string');

function classifyKnownTool(tool: string, action: ToolAction, args: Record<string, unknown>): ToolCallInfo {
  const path = findStringArgument(PATH_KEYS, args);
  return {
    ...createCallInfo(tool, action),
    files: path && (action === 'read' || action === 'edit') ? [path] : [],
    // The first column of a tab-separated file can look like line numbers.
    numbering: path?.endsWith('.tsv') ? undefined : NUMBERING_BY_ACTION[action],
    pattern: action === 'search' && typeof args.pattern === 'string' ? args.pattern : undefined,
    hasExplicitLimit: RANGE_KEYS.some((key) => args[key] != null),
  };
}

function classifyScript(tool: string, script: string): ToolCallInfo {
  if (script.includes(RETRIEVE_TOOL_NAME)) return createCallInfo(tool, 'retrieve');
  const commands = [...script.slice(0, MAX_COMMAND_CHARS).matchAll(SCRIPTED_COMMAND)].map(
    ([, doubleQuoted, singleQuoted, template]) =>
      doubleQuoted ? String(tryParseJson(doubleQuoted)) : (singleQuoted?.replace(/\\(.)/g, '$1') ?? template),
  );
  if (commands.length > 0) return classifyShellCommand(tool, commands.join('\n'));
  return createCallInfo(tool, script.includes('apply_patch') ? 'edit' : 'run');
}

function extractCommand(args: Record<string, unknown>): string | undefined {
  const command = COMMAND_KEYS.map((key) => args[key]).find(Boolean);
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  if (command === args.commands) return command.join('\n');
  return /^-\w*c$/.test(String(command[1])) ? String(command[2]) : command.join(' ');
}
