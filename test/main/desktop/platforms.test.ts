import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import addConsoleExecutable from '../../../packaging/after-pack.mjs';
import { getSigningConfig } from '../../../scripts/package-app.mjs';
import { createHostEnvironment } from '../../../src/main/agents/headroom-installation.ts';
import { buildLoginEntry } from '../../../src/main/agents/login-entry.ts';
import { readLoginShellEnvironment } from '../../../src/main/agents/login-shell.ts';
import { parseDesktopArguments } from '../../../src/main/desktop/arguments.ts';
import { formatSandboxFix } from '../../../src/main/desktop/sandbox.ts';
import { resolveStableExecutable } from '../../../src/main/platform/executable.ts';
import { createElectronMock } from '../../support/electron.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

function writeFile(path, content = '') {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
}

/** Loads the Electron adapter with `processOverrides` applied to `process`, until the test ends. */
async function loadDesktop(processOverrides, app) {
  for (const [name, value] of Object.entries(processOverrides)) {
    const descriptor = Object.getOwnPropertyDescriptor(process, name);
    Object.defineProperty(process, name, { value, configurable: true });
    onTestFinished(() => void Object.defineProperty(process, name, descriptor));
  }
  const electron = createElectronMock();
  Object.assign(electron.app, app);
  const openInBrowser = vi.fn(async () => true);
  vi.resetModules();
  vi.doMock('electron', () => electron.module);
  vi.doMock('../../../src/main/platform/browser.ts', () => ({ openInBrowser }));
  const adapter = await import('../../../src/main/desktop/electron/desktop.ts');
  const desktop = adapter.createElectronDesktop(parseDesktopArguments(['--', '--port', '9000']));
  return { ...electron, ...adapter, desktop, openInBrowser };
}

describe('the Linux sandbox', () => {
  const restricted = { hasUserNamespaces: false, helperPath: '/my app/chrome-sandbox', isHelperSetuidRoot: false };

  it('has a named fix only where it cannot start', () => {
    expect(formatSandboxFix(restricted)).toContain("sudo chmod 4755 '/my app/chrome-sandbox'");
    expect(formatSandboxFix({ ...restricted, isRoot: true })).toContain('regular user');
    expect(formatSandboxFix({ ...restricted, hasUserNamespaces: true })).toBeUndefined();
    expect(formatSandboxFix({ ...restricted, isHelperSetuidRoot: true })).toBeUndefined();
  });

  it('when disabled, sends the dashboard to the browser and creates no window', async () => {
    const { desktop, windows, openInBrowser } = await loadDesktop({ argv: ['app', '--no-sandbox'] });
    await desktop.showPage('http://127.0.0.1:1/dashboard');
    expect([openInBrowser.mock.calls, windows]).toEqual([[['http://127.0.0.1:1/dashboard']], []]);
  });
});

describe('start at login', () => {
  it('passes unquoted arguments on Windows, with the service flags', async () => {
    const { desktop, app } = await loadDesktop({ platform: 'win32' }, { isPackaged: true });
    desktop.setStartAtLogin(true);
    const [[{ args, name }]] = app.setLoginItemSettings.mock.calls;
    expect(parseDesktopArguments(args)).toMatchObject({ hidden: true, serviceFlags: ['--port', '9000'] });
    // The uninstaller deletes the registry value of this name.
    expect(name).toBe(parse(readFileSync('electron-builder.yml', 'utf8')).appId);
  });

  it('is rejected in a checkout on macOS', async () => {
    const { desktop, app } = await loadDesktop({ platform: 'darwin' });
    expect(() => desktop.setStartAtLogin(true)).toThrow('needs the packaged app');
    expect(app.setLoginItemSettings).not.toHaveBeenCalled();
  });

  it("detaches the service from the Windows entry's console", () => {
    const host = createHostEnvironment({ env: { USERPROFILE: '/user' }, platform: 'win32' });
    expect(buildLoginEntry(createTempDataPaths(), host).text).toContain('"proxy" "--detach"');
  });
});

it('shows a notification that the OS rejects as a dialog', async () => {
  const { desktop, notifications, dialog } = await loadDesktop({});
  desktop.notify('Title', 'Body');
  notifications[0].emit('failed');
  expect(dialog.showMessageBox.mock.calls).toMatchObject([[{ message: 'Title', detail: 'Body' }]]);
});

it.each([
  [false, process.execPath],
  [true, parse(readFileSync('electron-builder.yml', 'utf8')).appId],
])('on Windows, packaged: %s, notifies under the ID that its shortcut has', async (isPackaged, expectedId) => {
  vi.stubEnv('HEADROOM_HOME', createTempDirectory());
  onTestFinished(() => void vi.unstubAllEnvs());
  const { app } = await loadDesktop({ platform: 'win32' }, { isPackaged, requestSingleInstanceLock: () => false });
  await import('../../../src/main/desktop/electron/index.ts');
  expect(app.setAppUserModelId.mock.calls).toEqual([[expectedId]]);
});

it.each([
  { directory: '/Applications', response: 0, expected: [true, 0, 0] },
  { directory: '/Volumes/Headroom', response: 0, expected: [false, 1, 0] },
  { directory: '/private/var/T/AppTranslocation/1A/d', response: 1, expected: [false, 0, 1] },
])('a Mac app in $directory starts, moves or exits', async ({ directory, response, expected }) => {
  const { ensurePermanentLocation, app, dialog } = await loadDesktop(
    { platform: 'darwin', execPath: `${directory}/Headroom.app/Contents/MacOS/Headroom` },
    { isPackaged: true, isInApplicationsFolder: () => false, moveToApplicationsFolder: vi.fn(() => true) },
  );
  dialog.showMessageBox.mockResolvedValue({ response });
  const canStart = await ensurePermanentLocation();
  expect([canStart, app.moveToApplicationsFolder.mock.calls.length, app.exit.mock.calls.length]).toEqual(expected);
});

describe.skipIf(process.platform === 'win32')('executable paths', () => {
  it.each([
    ['Cellar/node@26/26.1.0', 'opt/node@26'],
    ['snap/node/1042', 'snap/node/current'],
    ['mise/installs/node/26.1.0', 'mise/installs/node/26'],
    ['scoop/apps/nodejs/26.1.0', 'scoop/apps/nodejs/current'],
  ])('replace %s with its link, if that exists', (versioned, link) => {
    const root = createTempDirectory();
    const executable = writeFile(join(root, versioned, 'bin/node'));
    expect(resolveStableExecutable(executable)).toBe(executable);
    mkdirSync(dirname(join(root, link)), { recursive: true });
    symlinkSync(join(root, versioned), join(root, link));
    expect(resolveStableExecutable(executable)).toBe(join(root, link, 'bin/node'));
  });

  it("include the login shell's PATH", async () => {
    const HOME = createTempDirectory();
    writeFile(join(HOME, '.profile'), 'export PATH="/agents/bin:$PATH"');
    const { PATH } = await readLoginShellEnvironment({ HOME, SHELL: '/bin/bash', PATH: '/usr/bin:/bin:/service' });
    expect(PATH.split(':')).toEqual(expect.arrayContaining(['/agents/bin', '/service']));
  });
});

describe('packaging', () => {
  it('signs ad hoc on macOS only without a certificate', () => {
    expect([{}, { CSC_LINK: 'a.p12' }].map(getSigningConfig)).toEqual([{ mac: { identity: '-' } }, {}]);
  });

  it('gives the Windows command a console executable, which agents are not configured with', () => {
    const appOutDir = createTempDirectory();
    const image = Buffer.alloc(512);
    image.writeUInt32LE(0x78, 0x3c);
    image.write('PE', 0x78);
    image[0xd4] = 2;
    writeFile(join(appOutDir, 'Headroom.exe'), image);
    addConsoleExecutable({ electronPlatformName: 'win32', appOutDir });
    const [name] = /[\w-]+\.exe/.exec(readFileSync('packaging/bin/headroom.cmd', 'utf8'));
    expect([...readFileSync(join(appOutDir, name))]).toEqual([...image].with(0xd4, 3));
    expect(resolveStableExecutable(join(appOutDir, name))).toBe(join(appOutDir, 'Headroom.exe'));
  });

  it.runIf(process.platform === 'linux')('unwraps the users of the deb on removal, and not on an upgrade', () => {
    const root = createTempDirectory();
    const [bin, log] = [join(root, 'bin'), join(root, 'log')];
    const journalCommands = { ann: '/opt/Headroom/headroom-app', bob: '/usr/bin/node' };
    for (const [user, command] of Object.entries(journalCommands))
      writeFile(join(root, user, '.local/share/headroom-ts/journals/claude.json'), command);
    const entries = ['ann', 'bob', 'eve'].map((user) => `echo '${user}:x:1:1::${root}/${user}:/bin/sh'`);
    writeFile(join(bin, 'getent'), ['#!/bin/sh', ...entries].join('\n'));
    writeFile(join(bin, 'runuser'), `#!/bin/sh\n[ "$4" = grep ] && shift 3 && exec "$@"\necho "$*" >> '${log}'`);
    const runScript = (action) =>
      execFileSync('packaging/before-remove.sh', [action], { env: { PATH: `${bin}:/usr/bin:/bin` } });
    runScript('upgrade');
    expect(existsSync(log)).toBe(false);
    runScript('remove');
    expect(readFileSync(log, 'utf8')).toMatch(/^-u ann -- .*HOME=.+\/ann .*bin\/headroom uninstall\n$/);
  });
});
