import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { _electron } from 'playwright-core';
import { expect, it, onTestFinished } from 'vitest';
import { findServiceUrl } from '../../src/main/client/index.ts';
import { findElectronBinary } from '../../src/main/desktop/launch-check.ts';
import { resolveDistPath } from '../../src/main/platform/build-info.ts';
import { createCliEnvironment } from '../support/cli.ts';
import { killService } from '../support/desktop.ts';
import { runPackagedSmokeTest } from '../support/packaged.ts';
import { createTempDataPaths } from '../support/service.ts';

/** The executable of an installed desktop package. */
const PACKAGED_EXECUTABLE = process.env.HEADROOM_APP;
const executablePath = PACKAGED_EXECUTABLE ?? findElectronBinary();
/** The variables that a window requires. No others are inherited, so that no agent's settings are found. */
const DESKTOP_VARIABLES = ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'XDG_RUNTIME_DIR', 'SystemRoot', 'TEMP'];

const SKIP_MESSAGE = 'NOT TESTED under a real Electron: run `npx install-electron`, or set HEADROOM_APP.';
if (!executablePath) process.stderr.write(`\n${SKIP_MESSAGE}\n\n`);

it('under a real Electron, shows the dashboard, keeps running without a window, and stops its service on quit', async ({
  skip,
}) => {
  skip(!executablePath, SKIP_MESSAGE);
  if (!PACKAGED_EXECUTABLE) execSync('npm run build:desktop');
  const home = createTempDataPaths();
  writeFileSync(home.settings, JSON.stringify({ port: 0 }));
  onTestFinished(() => killService(home));
  const desktop = DESKTOP_VARIABLES.filter((name) => process.env[name]).map((name) => [name, process.env[name]]);
  const app = await _electron.launch({
    executablePath,
    // Playwright otherwise passes --no-sandbox on Linux.
    chromiumSandbox: true,
    args: PACKAGED_EXECUTABLE ? [] : [resolveDistPath('desktop/index.js'), `--node=${process.execPath}`],
    env: createCliEnvironment(home, Object.fromEntries(desktop)),
  });

  const page = await app.firstWindow();
  await page.getByRole('link', { name: 'Savings' }).waitFor();
  expect(await page.evaluate(() => typeof require)).toBe('undefined');
  await page.close();
  expect(await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(0);
  expect(await findServiceUrl(home)).toBeDefined();
  // Quit in the application menu. `app.close()` is a quit by the system, which leaves the service running.
  await app.evaluate(({ Menu }) => Menu.getApplicationMenu().getMenuItemById('quit').click());
  await expect.poll(() => findServiceUrl(home)).toBeUndefined();
});

it('under a real Electron, runs the packaged CLI', ({ skip }) => {
  skip(!PACKAGED_EXECUTABLE, 'NOT TESTED: set HEADROOM_APP to the executable of an installed package.');
  const resources = process.platform === 'darwin' ? '../Resources' : 'resources';
  runPackagedSmokeTest(
    join(dirname(PACKAGED_EXECUTABLE), resources, 'bin', process.platform === 'win32' ? 'headroom.cmd' : 'headroom'),
  );
});
