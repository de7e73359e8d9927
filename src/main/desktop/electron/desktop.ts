import { app, dialog, Notification, shell } from 'electron';
import { getErrorMessage } from '../../../core/errors.ts';
import { setAutostart } from '../../platform/autostart.ts';
import { resolveDistPath } from '../../platform/build-info.ts';
import { rewriteCliCommands } from '../../platform/cli-command.ts';
import { isTemporaryMacPath } from '../../platform/executable.ts';
import { type DesktopArguments, formatLoginArguments } from '../arguments.ts';
import type { ConfirmationDialog, DesktopShell } from '../types.ts';
import { createDashboardOpener } from './window.ts';

/** The `appId` of electron-builder.yml. */
export const APP_ID = 'org.headroom-ts.app';

export function createElectronDesktop(desktopArguments: DesktopArguments, onQuit: () => void): DesktopShell {
  return {
    confirm: showConfirmation,
    showError,
    notify: showNotification,
    // An AppImage's launcher adds this switch where user namespaces are restricted.
    showPage: app.commandLine.hasSwitch('no-sandbox') ? showPageInBrowser : createDashboardOpener(onQuit),
    async showFile(path) {
      const errorMessage = await shell.openPath(path);
      if (errorMessage) throw new Error(`${path} could not be opened. ${errorMessage}`);
    },
    setStartAtLogin(enabled) {
      const args = formatLoginArguments(
        desktopArguments,
        app.isPackaged ? undefined : resolveDistPath('desktop/index.js'),
      );
      const { platform, env, execPath } = process;
      if (platform === 'linux') return setAutostart(enabled, [env.APPIMAGE ?? execPath, ...args], env);
      // macOS ignores `args`, so it would open Electron's default app.
      if (platform === 'darwin' && enabled && !app.isPackaged) throw new Error('On macOS it needs the packaged app.');
      app.setLoginItemSettings({ openAtLogin: enabled, args, name: APP_ID });
    },
    exit: () => app.exit(),
  };
}

const showError = (message: string): void => dialog.showErrorBox('Headroom', rewriteCliCommands(message));

async function showConfirmation({ message, detail, confirmLabel }: ConfirmationDialog): Promise<boolean> {
  // Without a Dock icon, the dialog would open behind other windows.
  app.focus({ steal: true });
  const buttons = [confirmLabel, 'Cancel'];
  const { response } = await dialog.showMessageBox({ type: 'question', message, detail, buttons, cancelId: 1 });
  return response === 0;
}

/** Falls back to a dialog, because macOS rejects the notifications of an unsigned app. */
function showNotification(title: string, body: string): void {
  const notification = new Notification({ title, body });
  notification.on('failed', () => dialog.showMessageBox({ type: 'info', message: title, detail: body }));
  notification.show();
}

/** The page displays untrusted tool output, so it is never loaded without a sandbox. */
async function showPageInBrowser(url: string): Promise<void> {
  const explanation = "Headroom opens no window without Chromium's sandbox. The deb package sets the sandbox up.";
  showNotification('The dashboard opens in your browser', explanation);
  const { openInBrowser } = await import('../../platform/browser.ts');
  if (!(await openInBrowser(url))) showError(`No browser opened. Run \`headroom dashboard\`. ${explanation}`);
}

/** Agents' settings contain the app's path. Returns `false` if that path is temporary, and the app moves or exits. */
export async function ensurePermanentLocation(): Promise<boolean> {
  const isTemporary = process.platform === 'darwin' && app.isPackaged && isTemporaryMacPath(process.execPath);
  if (!isTemporary || app.isInApplicationsFolder()) return true;
  const isConfirmed = await showConfirmation({
    message: 'Move Headroom to Applications?',
    detail: 'Your agents start Headroom by its path, and the current path is temporary.',
    confirmLabel: 'Move',
  });
  try {
    // Relaunches the app on success.
    if (isConfirmed && app.moveToApplicationsFolder()) return false;
  } catch (error) {
    showError(`Drag Headroom to Applications, and open it there. ${getErrorMessage(error)}`);
  }
  app.exit();
  return false;
}

/** macOS passes no arguments to a login item, so `--hidden` is not available there. */
export const wasOpenedAtLogin = (): boolean =>
  process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
