import { constants } from 'node:fs';
import { open, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, sep } from 'node:path';

const MAX_SAVED_OUTPUT_BYTES = 8 * 2 ** 20;

/** Each agent's directory, and the paths within it that hold nothing but tool output. */
function listOutputLocations(env: NodeJS.ProcessEnv, userHome: string): [directory: string, pattern: RegExp][] {
  return [
    [join(env.CLAUDE_CONFIG_DIR || join(userHome, '.claude'), 'projects'), /^[^/]+\/[^/]+\/tool-results\/[^/]+$/],
    [join(env.GEMINI_CLI_HOME || userHome, '.gemini', 'tmp'), /^[^/]+\/tool-outputs\/(?:[^/]+\/)?[^/]+$/],
    [join(env.XDG_DATA_HOME || join(userHome, '.local', 'share'), 'opencode', 'tool-output'), /^[^/]+$/],
  ];
}

/**
 * Reads the file in which an agent saved a tool's complete output. `path` comes from the tool result and is untrusted,
 * so the result is `undefined` unless it resolves to a regular file in an agent's output directory.
 */
export async function readSavedOutput(
  path: string,
  env = process.env,
  userHome = homedir(),
): Promise<string | undefined> {
  // On Windows, resolving a network path would contact its host.
  if (!isAbsolute(path) || /^[/\\]{2}/.test(path)) return undefined;
  try {
    const realPath = await realpath(path);
    const matches = await Promise.all(
      listOutputLocations(env, userHome).map(async ([directory, pattern]) => {
        const relativePath = relative(await realpath(directory).catch(() => directory), realPath);
        return (
          !isAbsolute(relativePath) && !relativePath.startsWith('..') && pattern.test(relativePath.replaceAll(sep, '/'))
        );
      }),
    );
    if (!matches.includes(true)) return undefined;
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    await using file = await open(realPath, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = await file.stat();
    // A hard link could name any file on the same volume.
    const isOwnFile = stats.isFile() && stats.nlink === 1;
    return isOwnFile && stats.size <= MAX_SAVED_OUTPUT_BYTES ? await file.readFile('utf8') : undefined;
  } catch {
    return undefined;
  }
}
