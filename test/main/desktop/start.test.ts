import { spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { copyAppImageFiles } from '../../../src/main/desktop/appimage.ts';
import { parseDesktopArguments } from '../../../src/main/desktop/arguments.ts';
import { getLaunchBlocker } from '../../../src/main/desktop/launch-check.ts';
import { setAutostart } from '../../../src/main/platform/autostart.ts';
import { CLI_SCRIPT_PATH, resolveDistPath } from '../../../src/main/platform/build-info.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { createCliEnvironment, spawnProxy } from '../../support/cli.ts';
import { killService, readServicePid } from '../../support/desktop.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

describe('npm start', () => {
  const desktop = { platform: 'linux', env: { DISPLAY: ':0' }, electron: 'package' };
  const START_SCRIPT = resolveDistPath('main/start.js');
  const NO_DISPLAY = { SSH_CONNECTION: 'remote' };

  it.each([
    [{}, undefined],
    [{ env: { WAYLAND_DISPLAY: 'wayland-0' } }, undefined],
    [{ platform: 'darwin', env: {} }, undefined],
    [{ electron: 'binary', offline: true }, undefined],
    [{ env: {} }, 'there is no display'],
    [{ platform: 'darwin', env: NO_DISPLAY }, 'there is no display'],
    [{ offline: true }, 'offline mode prevents downloading Electron'],
    [{ electron: 'missing' }, 'the development dependencies are not installed'],
  ])('with %j reports the launch blocker %s', (overrides, blocker) => {
    expect(getLaunchBlocker({ ...desktop, ...overrides })).toBe(blocker);
  });

  it('without a display prints one notice, runs the service, and prints a signed-in URL', async () => {
    const home = createTempDataPaths();
    const child = spawn(process.execPath, [START_SCRIPT, '--port', '0'], {
      env: createCliEnvironment(home, NO_DISPLAY),
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    const stderrChunks = child.stderr.toArray();
    await expect.poll(() => output).toMatch(/Dashboard: .*\n/);
    const url = new URL(/Dashboard: (\S+)/.exec(output)[1]);
    const headers = { authorization: `Bearer ${url.hash.replace('#token=', '')}` };
    expect((await fetch(url)).status).toBe(200);
    expect((await fetch(`${url.origin}/control/settings`, { headers })).status).toBe(200);
    child.kill();
    expect((await stderrChunks).join('')).toBe(
      'headroom: No tray app, as there is no display. Running the service here.\n',
    );
  });

  it('prints the URL of a service that is already running', async () => {
    const home = createTempDataPaths();
    const { url } = await spawnProxy(home, []);
    const { stdout, status } = spawnSync(process.execPath, [START_SCRIPT], {
      env: createCliEnvironment(home, NO_DISPLAY),
    });
    expect([status, `${stdout}`]).toEqual([0, `Dashboard: ${url}/dashboard#token=${readOrCreateToken(home)}\n`]);
  });

  /**
   * Runs `npm start` in a checkout where `script` replaces the Electron binary and the build does nothing.
   * With `installer`, the binary is found only after that script has written `path.txt`.
   */
  function startWithElectron(script, home, { installer, nodeFlags = [] } = {}) {
    const root = createTempDirectory();
    const files = {
      'package.json': '{"type":"module"}',
      'node_modules/electron-vite/bin/electron-vite.js': '',
      ...(installer
        ? { 'node_modules/electron/install.js': installer }
        : { 'node_modules/electron/path.txt': 'electron' }),
      'node_modules/electron/dist/electron': `#!/bin/sh\n${script}`,
    };
    cpSync(resolveDistPath('main'), join(root, 'dist/main'), { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text, { mode: 0o755 });
    }
    const env = createCliEnvironment(home, { DISPLAY: ':0', ELECTRON_RUN_AS_NODE: '1' });
    const args = [...nodeFlags, join(root, 'dist/main/start.js'), ...(installer ? [] : ['--offline'])];
    return spawnSync(process.execPath, args, { env, encoding: 'utf8' });
  }

  /** Makes every subprocess timeout expire after 1 ms. */
  const EXPIRE_TIMEOUTS = `data:text/javascript,import cp from 'node:child_process'; import Module from 'node:module';
    for (const name of ['spawn', 'spawnSync', 'execFileSync']) {
      const run = cp[name];
      cp[name] = (file, args, options) => run(file, args, { ...options, ...(options?.timeout && { timeout: 1 }) });
    }
    Module.syncBuiltinESMExports();`;

  it.skipIf(process.platform === 'win32')("shows the progress of Electron's download, and lets it finish", () => {
    const installer = `console.log('Downloading: 50%');
      setTimeout(() => require('node:fs').writeFileSync(__dirname + '/path.txt', 'electron'), 100);`;
    const options = { installer, nodeFlags: ['--import', EXPIRE_TIMEOUTS] };
    const { stdout } = startWithElectron('echo started', createTempDataPaths(), options);
    expect(stdout).toBe('Downloading: 50%\nstarted\n');
  });

  it.skipIf(process.platform === 'win32')("shows the error of Electron's download, and falls back", async () => {
    const home = createTempDataPaths();
    await spawnProxy(home, []);
    const { stdout, stderr } = startWithElectron('', home, { installer: "console.error('No route'); process.exit(1)" });
    expect(stderr).toMatch(/No route\n.*No tray app, as Electron could not be downloaded/);
    expect(stdout).toMatch(/^Dashboard: http/);
  });

  it.skipIf(process.platform === 'win32')('passes the app, the Node path and the flags to Electron', () => {
    const { stdout, stderr } = startWithElectron('echo "$ELECTRON_RUN_AS_NODE[$*]"', createTempDataPaths());
    expect(stdout).toMatch(/^\[.*dist\/desktop\/index.js --node=.*node -- --offline\]\n$/);
    expect(stderr).toBe('');
  });

  it.skipIf(process.platform === 'win32')('treats Ctrl-C as a quit, even if Electron exits with an error', async () => {
    const home = createTempDataPaths();
    onTestFinished(() => killService(home));
    // The same start as that of the Windows login entry, which must leave a service that can be stopped.
    const env = createCliEnvironment(home);
    spawnSync(process.execPath, [CLI_SCRIPT_PATH, 'proxy', '--detach', '--port', '0'], { env });
    expect(readFileSync(home.log, 'utf8')).toContain('Headroom is listening');
    expect(startWithElectron('kill -INT $PPID; exit 58', home)).toMatchObject({ status: 0, stderr: '' });
    await expect.poll(() => readServicePid(home)).toBeUndefined();
  });

  it.skipIf(process.platform === 'win32')('falls back when Electron fails to start', async () => {
    const home = createTempDataPaths();
    await spawnProxy(home, []);
    const { stdout, stderr } = startWithElectron('exit 127', home);
    expect(stderr).toMatch(/No tray app, as Electron failed to start \(exit status 127\)/);
    expect(stdout).toMatch(/^Dashboard: http/);
  });
});

it.each([
  [['--no-sandbox', '--hidden'], { hidden: true, offline: false, serviceFlags: [] }],
  [['--offline'], { hidden: false, offline: true, serviceFlags: ['--offline'] }],
  [
    ['app.js', '--node=/my node', '--', '--port', '0', '--offline'],
    { hidden: false, offline: true, node: '/my node', serviceFlags: ['--port', '0', '--offline'] },
  ],
])('the app parses the arguments %j', (argv, expected) => {
  expect(parseDesktopArguments(argv)).toEqual(expected);
});

it('escapes special characters in the Linux autostart entry, and removes it when disabled', () => {
  const env = { XDG_CONFIG_HOME: createTempDirectory() };
  const file = join(env.XDG_CONFIG_HOME, 'autostart', 'headroom.desktop');
  setAutostart(true, ['/my apps/100% "$x"', '--hidden'], env);
  expect(readFileSync(file, 'utf8')).toContain(String.raw`Exec="/my apps/100%% \\"\\$x\\"" "--hidden"`);
  setAutostart(false, [], env);
  expect(existsSync(file)).toBe(false);
});

it("copies an AppImage's command to a stable path that outlives the mount", async () => {
  const directory = join(createTempDirectory(), 'appimage');
  const copies = [];
  for (const mount of [createTempDirectory(), createTempDirectory()]) {
    const program = { node: join(mount, 'headroom-app'), cli: join(mount, 'cli.js') };
    for (const file of Object.values(program)) writeFileSync(file, 'content');
    copies.push(await copyAppImageFiles(program, directory));
    rmSync(mount, { recursive: true });
  }
  expect(copies[1]).toEqual(copies[0]);
  expect(Object.values(copies[0]).map((file) => readFileSync(file, 'utf8'))).toEqual(['content', 'content']);
});
