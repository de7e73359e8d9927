import { enableCompileCache } from 'node:module';
import { resolveDistPath, SERVICE_NODE_FLAGS } from './build-info.ts';

/**
 * Caches the bundle's bytecode, which saves a fifth of each later start. The cache is inside the installation, because
 * Node's default is a temporary directory that other users can write. A signed app bundle must not change.
 */
export function enableBytecodeCache(): void {
  if (!process.versions.electron) enableCompileCache(resolveDistPath('../node_modules/.cache/headroom-ts'));
}

/** Replaces this process with one that has `SERVICE_NODE_FLAGS`, unless a launcher passed them or the system cannot. */
export function restartWithServiceFlags(): void {
  const { execPath, execArgv, argv, env, platform, channel, versions } = process;
  const currentFlags = `${execArgv.join(' ')} ${env.NODE_OPTIONS}`;
  const missingFlags = SERVICE_NODE_FLAGS.filter((flag) => !currentFlags.includes(flag.replace(/=.*/, '')));
  // An IPC channel would not survive.
  if (missingFlags.length === 0 || platform === 'win32' || channel || versions.electron) return;
  process.execve?.(execPath, [execPath, ...missingFlags, ...execArgv, ...argv.slice(1)], env);
}
