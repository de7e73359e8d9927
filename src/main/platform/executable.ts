import { existsSync, realpathSync } from 'node:fs';

/** Versioned install directories, each with the link that its package manager repoints on an upgrade. */
const STABLE_LINK_RULES: [versionedPath: RegExp, link: string][] = [
  // Homebrew
  [/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/'],
  [/\/snap\/([^/]+)\/x?\d+\//, '/snap/$1/current/'],
  [/\/mise\/installs\/node\/(\d+)\.[^/]+\//, '/mise/installs/node/$1/'],
  [/([\\/]scoop[\\/]apps[\\/][^\\/]+[\\/])[^\\/]+/i, '$1current'],
];

/** Returns a path to `executable` that outlasts an upgrade, for agents' settings and login entries. */
export function resolveStableExecutable(executable: string): string {
  // The Windows package's console copy would open a console window when an agent starts it.
  if (/[\\/]headroom-cli\.exe$/i.test(executable)) return executable.replace(/[^\\/]+$/, 'Headroom.exe');
  const isSameFile = (path: string): boolean => existsSync(path) && realpathSync(path) === realpathSync(executable);
  const links = STABLE_LINK_RULES.flatMap(([pattern, link]) =>
    pattern.test(executable) ? executable.replace(pattern, link) : [],
  );
  return links.find(isSameFile) ?? executable;
}

/** Whether macOS runs `executable` from a mounted volume or a translocated copy, which disappear later. */
export const isTemporaryMacPath = (executable: string): boolean => /^\/Volumes\/|\/AppTranslocation\//.test(executable);
