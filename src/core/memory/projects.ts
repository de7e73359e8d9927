import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { IN_MEMORY_PATH, openSqliteConnection, type SqliteConnection } from '../db/sqlite.ts';
import { HeadroomError } from '../errors.ts';
import { hashText } from '../util/hash.ts';
import { MEMORY_MIGRATIONS } from './schema.ts';
import type { MemoryProject } from './types.ts';

/** Returns the root of the Git repository that contains `directory`, or else `directory` itself. */
export function resolveProjectRoot(directory: string): string {
  const start = realpathSync.native(directory);
  const home = existsSync(homedir()) ? realpathSync.native(homedir()) : undefined;
  // Some MCP hosts start every server in one of these directories, where all projects would share one database.
  const isHomeOrRoot = (path: string): boolean => path === home || path === dirname(path);
  if (isHomeOrRoot(start)) {
    throw new HeadroomError(
      'invalid_request',
      `${start} is a home or root directory, not a project. Use a project's directory, which commands take as --project.`,
    );
  }
  for (let path = start; !isHomeOrRoot(path); path = dirname(path)) {
    if (existsSync(join(path, '.git'))) return resolveMainWorktree(path);
  }
  return start;
}

/** In a linked worktree, `.git` is a file that points to the shared repository. */
function resolveMainWorktree(checkout: string): string {
  const gitPath = join(checkout, '.git');
  if (statSync(gitPath).isDirectory()) return checkout;
  const gitDirectory = resolve(checkout, readFileSync(gitPath, 'utf8').replace('gitdir:', '').trim());
  if (!existsSync(join(gitDirectory, 'commondir'))) return checkout;
  const commonDirectory = realpathSync.native(
    resolve(gitDirectory, readFileSync(join(gitDirectory, 'commondir'), 'utf8').trim()),
  );
  return basename(commonDirectory) === '.git' ? dirname(commonDirectory) : commonDirectory;
}

export const getProjectId = (projectRoot: string): string => hashText(projectRoot);

/** Each project has its own database file, so queries cannot cross projects. Only `write` access creates it. */
export function openMemoryDatabase(
  memoryDirectory: string,
  project: string,
  access: 'read' | 'write',
): SqliteConnection {
  const path = join(memoryDirectory, `${getProjectId(project)}.db`);
  const database = openSqliteConnection(
    access === 'write' || existsSync(path) ? path : IN_MEMORY_PATH,
    MEMORY_MIGRATIONS,
  );
  if (access === 'write') database.prepare('INSERT OR IGNORE INTO project VALUES (?)').run(project);
  return database;
}

export function listMemoryProjects(memoryDirectory: string): MemoryProject[] {
  const files = existsSync(memoryDirectory) ? readdirSync(memoryDirectory).filter((name) => name.endsWith('.db')) : [];
  const projects = files.flatMap((name) => {
    const database = openSqliteConnection(join(memoryDirectory, name), MEMORY_MIGRATIONS);
    const select = 'SELECT ? AS id, folder, (SELECT count(*) FROM memories) AS count FROM project';
    const rows = database.prepare<[string], MemoryProject>(select).all(basename(name, '.db'));
    database.close();
    return rows;
  });
  return projects.sort((a, b) => a.folder.localeCompare(b.folder));
}
