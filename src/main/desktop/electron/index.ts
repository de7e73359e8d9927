import { mkdirSync } from 'node:fs';
import { app } from 'electron';
import { type CliProgram, CURRENT_CLI_PROGRAM } from '../../platform/build-info.ts';
import { resolveDataPaths } from '../../platform/data-paths.ts';
import { readEnvironmentOverrides } from '../../settings/index.ts';
import { DesktopApp } from '../app.ts';
import { copyAppImageFiles } from '../appimage.ts';
import { parseDesktopArguments } from '../arguments.ts';
import { ServiceController } from '../service-controller.ts';
import { APP_ID, createElectronDesktop, ensurePermanentLocation, wasOpenedAtLogin } from './desktop.ts';
import { createTrayRenderer } from './tray.ts';

const paths = resolveDataPaths();
const desktopArguments = parseDesktopArguments(process.argv.slice(1));
const { hidden, offline, node, serviceFlags } = desktopArguments;

async function resolveProgram(): Promise<CliProgram> {
  if (app.isPackaged && process.env.APPIMAGE) return copyAppImageFiles(CURRENT_CLI_PROGRAM, paths.appImage);
  return { ...CURRENT_CLI_PROGRAM, node: node ?? CURRENT_CLI_PROGRAM.node };
}

async function startApp(): Promise<void> {
  if (!(await ensurePermanentLocation())) return;
  app.dock?.hide();
  const allowUpdates = app.isPackaged && !offline && !readEnvironmentOverrides(process.env).offline;
  const startedAtLogin = hidden || wasOpenedAtLogin();
  const desktopApp: DesktopApp = new DesktopApp({
    paths,
    startedAtLogin,
    service: new ServiceController(paths, serviceFlags, resolveProgram),
    desktop: createElectronDesktop(desktopArguments, () => desktopApp.handleAction({ type: 'quit' })),
    showTray: createTrayRenderer((action) => desktopApp.handleAction(action)),
    loadUpdater: allowUpdates ? async () => (await import('electron-updater')).default.autoUpdater : undefined,
  });
  const openDashboard = (): Promise<void> => desktopApp.handleAction({ type: 'open' });
  app.on('second-instance', openDashboard);
  app.on('activate', openDashboard);
  // Without a listener, closing the window would quit.
  app.on('window-all-closed', () => {});
  app.on('before-quit', () => desktopApp.detach());
  desktopApp.start();
  // Some desktop environments have no tray, so a launch without a window would be invisible.
  if (!startedAtLogin) void openDashboard();
}

app.setName('Headroom');
// Chromium's files live in the data directory, which also scopes the single-instance lock to it.
mkdirSync(paths.chromium, { recursive: true, mode: 0o700 });
app.setPath('userData', paths.chromium);
// Windows shows notifications only for an ID with a Start Menu shortcut, or for the executable's path.
if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);

// The spell checker of every session, including the updater's, would download dictionaries from Google.
app.on('session-created', (session) => {
  session.setSpellCheckerEnabled(false);
  session.setSpellCheckerLanguages([]);
});
// Not awaited: Electron becomes ready only once this module has finished loading.
if (app.requestSingleInstanceLock()) void app.whenReady().then(startApp);
else app.exit();
