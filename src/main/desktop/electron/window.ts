import { app, BrowserWindow, Menu, type MenuItemConstructorOptions, session } from 'electron';
import { APP_ICON_PATH } from './icons.ts';

/** For the dashboard's copy buttons. */
const CLIPBOARD_PERMISSION = 'clipboard-sanitized-write';

/** The menu provides the window's keyboard shortcuts. The default menu would also link to Electron's website. */
const buildApplicationMenu = (onQuit: () => void): MenuItemConstructorOptions[] => [
  // The `quit` role would skip the confirmation, and could not be told from a logout.
  {
    label: 'File',
    submenu: [{ role: 'close' }, { id: 'quit', label: 'Quit Headroom', accelerator: 'CmdOrCtrl+Q', click: onQuit }],
  },
  { role: 'editMenu' },
  { label: 'View', submenu: [{ role: 'reload' }, { role: 'resetZoom' }, { role: 'zoomIn' }, { role: 'zoomOut' }] },
  { role: 'windowMenu' },
];

/**
 * Returns a function that opens the dashboard window. The page displays untrusted tool output, so it has no Node
 * integration, no preload script and no origin other than the service's. The service sends the CSP header.
 */
export function createDashboardOpener(onQuit: () => void): (url: string) => void {
  let window: BrowserWindow | undefined;
  let origin: string | undefined;
  const isServiceUrl = (url: string): boolean => URL.canParse(url) && new URL(url).origin === origin;

  const { defaultSession } = session;
  defaultSession.setPermissionCheckHandler((_contents, permission) => permission === CLIPBOARD_PERMISSION);
  defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(permission === CLIPBOARD_PERMISSION),
  );
  defaultSession.webRequest.onBeforeRequest(({ url }, callback) => callback({ cancel: !isServiceUrl(url) }));
  Menu.setApplicationMenu(Menu.buildFromTemplate(buildApplicationMenu(onQuit)));

  function createWindow(): BrowserWindow {
    const newWindow = new BrowserWindow({
      title: 'Headroom',
      icon: APP_ICON_PATH,
      width: 1180,
      height: 800,
      minWidth: 420,
      minHeight: 420,
      autoHideMenuBar: true,
      webPreferences: { sandbox: true, contextIsolation: true, nodeIntegration: false, spellcheck: false },
    });
    newWindow.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
    newWindow.webContents.on('will-navigate', (event) => isServiceUrl(event.url) || event.preventDefault());
    return newWindow;
  }

  return (url) => {
    origin = new URL(url).origin;
    if (!window || window.isDestroyed()) window = createWindow();
    // The page removes the token from its URL, which Electron can report as an aborted load.
    window.loadURL(url).catch(() => {});
    if (window.isMinimized()) window.restore();
    window.show();
    app.focus({ steal: true });
  };
}
