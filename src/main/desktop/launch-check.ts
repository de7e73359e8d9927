import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { resolveDistPath } from '../platform/build-info.ts';
import { readFileIfExists } from '../platform/files.ts';

export const ELECTRON_PACKAGE_DIRECTORY = resolveDistPath('../node_modules/electron');

/** Reads the path from the package's files, because importing the package would start a download. */
export function findElectronBinary(): string | undefined {
  const name = readFileIfExists(join(ELECTRON_PACKAGE_DIRECTORY, 'path.txt'));
  const binary = name && join(ELECTRON_PACKAGE_DIRECTORY, 'dist', name);
  return binary && existsSync(binary) ? binary : undefined;
}

/** The inputs that determine whether `npm start` can launch the tray app. */
export interface LaunchEnvironment {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  /** `package` until its binary has been downloaded. */
  electron: 'missing' | 'package' | 'binary';
  offline: boolean;
}

/** Returns the reason that the tray app cannot run, or `undefined` if none is known in advance. */
export function getLaunchBlocker({ platform, env, electron, offline }: LaunchEnvironment): string | undefined {
  const hasDisplay =
    platform === 'darwin' || platform === 'win32' ? !env.SSH_CONNECTION : env.DISPLAY || env.WAYLAND_DISPLAY;
  if (!hasDisplay) return 'there is no display';
  if (electron === 'missing') return 'the development dependencies are not installed';
  if (electron === 'binary') return undefined;
  if (offline) return 'offline mode prevents downloading Electron';
  return undefined;
}
