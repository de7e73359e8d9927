import { appendToGroup } from '../../util/collections.ts';
import { createNoteSegment } from '../segments.ts';
import type { NoteSegment } from '../types.ts';

const ALIAS_LETTERS = 'ABCDEFGHIJKLMNOP';
/** Shorter directory paths are more readable without an alias. */
const MIN_ALIASED_CHARS = 28;
const MIN_SAVED_CHARS = 100;
/** An alias costs two tokens, about as many as this many path characters. */
const ALIAS_COST_CHARS = 8;
const MAX_ALIAS_DEPTH = 24;
const PATH_SEPARATOR = /[/\\]/g;

/** Returns the parent directory with its trailing separator, or `''`. A trailing slash is part of the base name. */
export const getDirectoryPrefix = (path: string): string =>
  path.slice(0, Math.max(path.lastIndexOf('/', path.length - 2), path.lastIndexOf('\\', path.length - 2)) + 1);

export const getBaseName = (path: string): string => path.slice(getDirectoryPrefix(path).length);

const quoteName = (name: string): string => (/[\s"]/.test(name) ? JSON.stringify(name) : name);

/** Formats `src/app/: a.ts b.ts`, or the plain path if there is only one name. */
export function formatDirectoryLine(directory: string, names: readonly string[]): string {
  if (names.length === 1) return quoteName(directory + names[0]);
  return (directory ? `${directory}: ` : '') + names.map(quoteName).join(' ');
}

/** Groups base names by directory, in order of first appearance. */
export const groupNamesByDirectory = (paths: readonly string[]): [directory: string, names: string[]][] =>
  [...Map.groupBy(paths, getDirectoryPrefix)].map(([directory, pathIndexesByDirectory]) => [
    directory,
    pathIndexesByDirectory.map(getBaseName),
  ]);

export interface DirectoryAliases {
  notes: NoteSegment[];
  applyAlias(path: string): string;
}

/** Creates aliases such as `$A` for long directory prefixes that many `paths` share. */
export function createDirectoryAliases(paths: readonly string[]): DirectoryAliases {
  const directories = paths.some((path) => path.startsWith('$')) ? [] : selectAliasedDirectories(paths);
  const aliases = directories.map((directory, index) => ({ directory, alias: `$${ALIAS_LETTERS[index]}` }));
  const longestFirst = aliases.toSorted((a, b) => b.directory.length - a.directory.length);
  return {
    notes: aliases.map(({ directory, alias }) => createNoteSegment(`${alias} = ${directory.slice(0, -1)}`)),
    applyAlias(path) {
      const match = longestFirst.find(({ directory }) => path.startsWith(directory));
      return match ? match.alias + path.slice(match.directory.length - 1) : path;
    },
  };
}

/** Greedy selection: each round adds the directory that saves the most characters beyond earlier rounds. */
function selectAliasedDirectories(paths: readonly string[]): string[] {
  const pathIndexesByDirectory = new Map<string, number[]>();
  for (const [index, path] of paths.entries()) {
    for (const directory of getLongAncestors(path)) appendToGroup(pathIndexesByDirectory, directory, index);
  }
  const candidates = [...pathIndexesByDirectory].filter(([, indexes]) => indexes.length > 1);
  const aliasedLengths = new Uint32Array(paths.length);
  const selected: string[] = [];
  while (selected.length < ALIAS_LETTERS.length) {
    let best: (typeof candidates)[number] | undefined;
    let maxSavedChars = MIN_SAVED_CHARS;
    for (const candidate of candidates) {
      const { length } = candidate[0];
      let savedChars = -length;
      for (const index of candidate[1]) savedChars += Math.max(0, length - (aliasedLengths[index] || ALIAS_COST_CHARS));
      if (savedChars > maxSavedChars) [best, maxSavedChars] = [candidate, savedChars];
    }
    if (!best) break;
    for (const index of best[1]) aliasedLengths[index] = Math.max(aliasedLengths[index] ?? 0, best[0].length);
    selected.push(best[0]);
  }
  // Deeper aliases may have taken over all paths of a directory.
  return selected.filter((directory) =>
    pathIndexesByDirectory.get(directory)?.some((index) => aliasedLengths[index] === directory.length),
  );
}

function getLongAncestors(path: string): string[] {
  const directories: string[] = [];
  for (const { index } of path.matchAll(PATH_SEPARATOR)) {
    if (index >= MIN_ALIASED_CHARS && directories.push(path.slice(0, index + 1)) === MAX_ALIAS_DEPTH) break;
  }
  return directories;
}
