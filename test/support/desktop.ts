import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { findServiceUrl } from '../../src/main/client/index.ts';
import { readFileIfExists } from '../../src/main/platform/files.ts';
import { createCliEnvironment } from './cli.ts';
import { createElectronMock } from './electron.ts';
import { startMockProvider } from './provider.ts';
import { callServiceUrl, createTempDataPaths, createTempDirectory } from './service.ts';

export const readServicePid = (home) => JSON.parse(readFileIfExists(home.discoveryFile) ?? '{}').pid;

export async function killService(home) {
  if (await findServiceUrl(home)) process.kill(readServicePid(home), 'SIGKILL');
}

/** Replaces `process.env` with a temporary user that has Claude Code installed, until the test ends. */
export async function setUpUserEnvironment({ respond, settings } = {}) {
  const [home, userHome, provider] = [createTempDataPaths(), createTempDirectory(), await startMockProvider(respond)];
  writeFileSync(home.settings, JSON.stringify({ port: 0, upstream: provider.url, ...settings }));
  writeFileSync(join(userHome, 'claude'), '#!/bin/sh\n', { mode: 0o755 });
  const { env, argv } = process;
  process.env = createCliEnvironment(home, {
    HOME: userHome,
    USERPROFILE: userHome,
    XDG_CONFIG_HOME: userHome,
    PATH: userHome,
  });
  onTestFinished(() => {
    Object.assign(process, { env, argv });
    return killService(home);
  });
  const callControl = async (path, ...rest) =>
    callServiceUrl(home, `${await findServiceUrl(home)}/control/${path}`, ...rest);
  return { home, userHome, provider, callControl };
}

/** Runs the app's entry file with a real service and a mocked `electron` module. */
export async function launchApp({ args = [], app, updater } = {}) {
  const electron = createElectronMock();
  Object.assign(electron.app, app);
  process.argv = ['electron', ...args];
  vi.resetModules();
  vi.doMock('electron', () => electron.module);
  vi.doMock('electron-updater', () => ({ default: { autoUpdater: updater } }));
  await import('../../src/main/desktop/electron/index.ts');

  const findMenuItem = (labelPrefix) => electron.trays[0]?.items.find(({ label }) => label?.startsWith(labelPrefix));
  const waitForMenuItem = (labelPrefix) => expect.poll(() => findMenuItem(labelPrefix)).toBeDefined();
  const click = (labelPrefix) => waitForMenuItem(labelPrefix).then(() => findMenuItem(labelPrefix).click());
  const waitForExit = () => expect.poll(() => electron.app.exit).toHaveBeenCalled();
  /** Runs the `before-quit` listeners, as at logout. */
  const signalQuit = () => Promise.all(electron.app.listeners('before-quit').map((listener) => listener()));
  onTestFinished(signalQuit);
  return { ...electron, findMenuItem, waitForMenuItem, click, waitForExit, signalQuit };
}
