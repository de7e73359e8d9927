// `npm start`: launches the tray app if Electron can run, and otherwise runs the service in the foreground.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

import { buildDashboardUrl, findServiceUrl } from '../client/index.ts';
import { ELECTRON_PACKAGE_DIRECTORY, findElectronBinary, getLaunchBlocker } from '../desktop/launch-check.ts';
import { formatSandboxFix, probeSandboxSupport } from '../desktop/sandbox.ts';
import { CLI_SCRIPT_PATH, CURRENT_CLI_PROGRAM, resolveDistPath } from '../platform/build-info.ts';
import { resolveDataPaths } from '../platform/data-paths.ts';
import { restartWithServiceFlags } from '../platform/startup.ts';
import { readEnvironmentOverrides, SettingsFile } from '../settings/index.ts';
import { printLine, printNotice, reportCliError } from './output.ts';

const PACKAGE_ROOT = resolveDistPath('..');
const SIGNAL_DELAY_MS = 100;
/** An earlier exit counts as a failed start, such as a missing library or a denied sandbox. */
const STARTUP_WINDOW_MS = 15_000;

const paths = resolveDataPaths();
const flags = process.argv.slice(2);

const runNodeScript = (args: string[], stdio: 'ignore' | 'inherit' = 'ignore'): boolean =>
  spawnSync(process.execPath, args, { cwd: PACKAGE_ROOT, stdio }).status === 0;

/** Runs the app until it quits. Returns the reason if it cannot run. */
async function runApp(): Promise<string | undefined> {
  const blocker = getLaunchBlocker({
    platform: process.platform,
    env: process.env,
    electron: findElectronBinary() ? 'binary' : existsSync(ELECTRON_PACKAGE_DIRECTORY) ? 'package' : 'missing',
    offline:
      flags.includes('--offline') || new SettingsFile(paths, readEnvironmentOverrides(process.env)).current.offline,
  });
  if (blocker) return blocker;
  if (!findElectronBinary()) {
    printNotice('Downloading Electron, which happens once. `npm run headroom -- dashboard` works without it.');
    // The installer prints its own progress and errors. It has no timeout, so that a slow link can finish.
    runNodeScript([join(ELECTRON_PACKAGE_DIRECTORY, 'install.js')], 'inherit');
  }
  const binary = findElectronBinary();
  if (!binary) return 'Electron could not be downloaded';
  if (!runNodeScript(['node_modules/electron-vite/bin/electron-vite.js', 'build', '--ignoreConfigWarning']))
    return 'it could not be built (`npm run build:desktop` shows why)';

  // The terminal also sends Ctrl-C to the app, which then exits without changing anything.
  const interrupt = new AbortController();
  const signalHandlers = { SIGINT: () => interrupt.abort(), SIGTERM: () => app.kill() };
  for (const [signal, listener] of Object.entries(signalHandlers)) process.on(signal, listener);
  const startedAt = Date.now();
  const app = spawn(binary, [resolveDistPath('desktop/index.js'), `--node=${process.execPath}`, '--', ...flags], {
    // Electron-based editors set this variable in their terminals.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    stdio: 'inherit',
  });
  const [status, signal] = await once(app, 'exit').catch(() => [1]);
  // The app's exit can be reported before this process's own signal.
  await sleep(SIGNAL_DELAY_MS);
  for (const [signal, listener] of Object.entries(signalHandlers)) process.off(signal, listener);
  if (interrupt.signal.aborted) {
    // Ctrl-C is an explicit quit, unlike a logout or a closed terminal.
    const { ServiceController } = await import('../desktop/service-controller.ts');
    await new ServiceController(paths, flags, async () => CURRENT_CLI_PROGRAM).release();
    return undefined;
  }
  if (status !== 0 && !app.killed && Date.now() - startedAt < STARTUP_WINDOW_MS) {
    // Probed only after a failure, because an AppArmor profile can allow Electron what it denies to `unshare`.
    const sandboxFix = process.platform === 'linux' && formatSandboxFix(probeSandboxSupport(binary));
    if (sandboxFix) printNotice(sandboxFix);
    return `Electron failed to start (${signal ?? `exit status ${status}`})`;
  }
  process.exitCode = status ?? 1;
  return undefined;
}

async function startHeadroom(): Promise<void> {
  const blocker = await runApp();
  if (!blocker) return;
  const runningUrl = await findServiceUrl(paths);
  printNotice(
    `No tray app, as ${blocker}. ${runningUrl ? 'The service is already running.' : 'Running the service here.'}`,
  );
  // Runs in this process, because a second Node process would use tens of megabytes for the service's lifetime.
  process.argv.splice(2, 0, 'proxy');
  if (!runningUrl) await import(pathToFileURL(CLI_SCRIPT_PATH).href);
  const url = runningUrl ?? (await findServiceUrl(paths));
  if (url) printLine(`Dashboard: ${buildDashboardUrl(paths, url)}`);
}

restartWithServiceFlags();
await startHeadroom().catch(reportCliError);
