import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quoteShellArgument } from '../platform/cli-command.ts';

const SETUID_BIT = 0o4000;

/** What Chromium's Linux sandbox depends on. It needs either user namespaces or a setuid root helper. */
export interface SandboxSupport {
  isRoot: boolean;
  hasUserNamespaces: boolean;
  helperPath: string;
  isHelperSetuidRoot: boolean;
}

export function probeSandboxSupport(electronBinary: string): SandboxSupport {
  const helperPath = join(dirname(electronBinary), 'chrome-sandbox');
  const helper = statSync(helperPath, { throwIfNoEntry: false });
  return {
    isRoot: process.getuid?.() === 0,
    hasUserNamespaces: spawnSync('unshare', ['-Ur', 'true'], { stdio: 'ignore' }).status === 0,
    helperPath,
    isHelperSetuidRoot: helper?.uid === 0 && (helper.mode & SETUID_BIT) !== 0,
  };
}

/** Returns why the sandbox cannot start and how to fix that, or `undefined` if it can. */
export function formatSandboxFix(support: SandboxSupport): string | undefined {
  if (support.isRoot) return "Chromium's sandbox does not run as root. Start Headroom as a regular user.";
  if (support.hasUserNamespaces || support.isHelperSetuidRoot) return undefined;
  const helper = quoteShellArgument(support.helperPath);
  return (
    "Chromium's sandbox needs user namespaces, which this system restricts (Ubuntu does since 24.04). " +
    `To use its setuid helper instead, run:\n  sudo chown root ${helper} && sudo chmod 4755 ${helper}`
  );
}
