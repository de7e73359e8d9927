import { classifyToolCall, findStringArgument, parseToolArguments } from './index.ts';
import { parseShellCommand } from './shell-parser.ts';
import { PATH_KEYS } from './tool-patterns.ts';
import type { ToolCall } from './types.ts';

const EXCLUSION = /^(?:(command|path): *)?(.*)$/is;

/**
 * Whether one of `exclusions` covers `call`. Each is a tool name, `command:TEXT` or `path:TEXT`, in any letter case and
 * with `*` for any text. Output that was saved to a file stays excluded when the file is read.
 */
export function isExcludedCall(call: ToolCall, exclusions: readonly string[] = []): boolean {
  if (call.producer && isExcludedCall(call.producer, exclusions)) return true;
  return exclusions.some((exclusion) => {
    const [, type, pattern = ''] = EXCLUSION.exec(normalizeText(exclusion)) ?? [];
    if (!type) return matchesWildcard(call.name.toLowerCase(), pattern);
    if (type === 'command') return listCommands(call).some((command) => matchesWildcard(`${command} `, `${pattern} *`));
    const pathPattern = `*/${normalizePath(pattern).replaceAll('**/', '*')}/*`;
    return listPaths(call).some((path) => matchesWildcard(`/${normalizePath(path)}/`, pathPattern));
  });
}

/** Returns the command line, and each program in it with its arguments. */
function listCommands(call: ToolCall): string[] {
  const { command, programs } = classifyToolCall(call);
  if (!command) return [];
  const stages = parseShellCommand(command).flatMap((pipeline) => pipeline.map((stage) => stage.join(' ')));
  return [command, ...stages, ...programs].map(normalizeText);
}

/** Any word of a command may be a path. */
function listPaths(call: ToolCall): string[] {
  const { command = '', files } = classifyToolCall(call);
  const words = parseShellCommand(command).flatMap((pipeline) => pipeline.flatMap((stage) => stage.slice(1)));
  return [...files, ...words, findStringArgument(PATH_KEYS, parseToolArguments(call)) ?? []].flat().map(normalizeText);
}

const normalizeText = (text: string): string => text.trim().replace(/\s+/g, ' ').toLowerCase();
const normalizePath = (path: string): string => path.replaceAll('\\', '/').replace(/^[.~]?\/|\/$/g, '');

/** Takes linear time, unlike a regular expression with several `.*`. */
function matchesWildcard(text: string, pattern: string): boolean {
  const [prefix = '', ...parts] = pattern.split('*');
  const suffix = parts.pop();
  if (suffix === undefined) return text === prefix;
  if (!text.startsWith(prefix)) return false;
  let offset = prefix.length;
  for (const part of parts) {
    const index = text.indexOf(part, offset);
    if (index === -1) return false;
    offset = index + part.length;
  }
  return text.length - offset >= suffix.length && text.endsWith(suffix);
}
