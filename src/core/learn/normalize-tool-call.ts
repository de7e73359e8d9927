import type { ToolCallInfo } from '../tool-call/types.ts';

const EXTERNAL_PATH = /^([/~]|\.\.|\w:)/;

/** Makes the paths in `text` that are inside `directory` relative to it. */
const relativizePaths = (directory: string, text: string): string =>
  directory.length > 1 ? text.replaceAll(`${directory}/`, '').replaceAll(`${directory}\\`, '') : text;

/** Returns the call's files inside `directory`. Caches and other checkouts do not belong in project instructions. */
export const getProjectFiles = ({ files }: ToolCallInfo, directory: string): string[] =>
  files.map((file) => relativizePaths(directory, file)).filter((file) => !EXTERNAL_PATH.test(file));

/** Removes output redirection, pipes and a redundant `cd` to `directory` from `command`. */
export function normalizeCommand(command: string, directory: string): string {
  const [baseCommand = ''] = command.replace(`cd ${directory} && `, '').split(/ 2>| \| /);
  return relativizePaths(directory, baseCommand).trim();
}
