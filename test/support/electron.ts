import { EventEmitter } from 'node:events';
import { statSync } from 'node:fs';
import { vi } from 'vitest';

/** Mocks the `electron` module, whose import starts a download under plain Node. Records the calls that it receives. */
export function createElectronMock() {
  const trays = [];
  const windows = [];
  const notifications = [];
  const createSpies = (...names) => Object.fromEntries(names.map((name) => [name, vi.fn()]));

  class Tray extends EventEmitter {
    constructor() {
      super();
      trays.push(this);
    }
    setImage = (image) => Object.assign(this, { image });
    setToolTip = (tooltip) => Object.assign(this, { tooltip });
    setContextMenu = (items) => Object.assign(this, { items });
  }

  class BrowserWindow {
    webContents = Object.assign(new EventEmitter(), createSpies('setWindowOpenHandler'));
    constructor(options) {
      windows.push(Object.assign(this, { options }, createSpies('isDestroyed', 'isMinimized', 'show')));
    }
    loadURL = async (url) => Object.assign(this, { url });
  }

  class Notification extends EventEmitter {
    constructor(options) {
      super();
      this.show = () => notifications.push(Object.assign(this, options));
    }
  }

  const app = Object.assign(new EventEmitter(), {
    ...createSpies('setName', 'setAppUserModelId', 'setLoginItemSettings', 'focus', 'exit'),
    // Electron throws for a directory that does not exist.
    setPath: (_name, directory) => statSync(directory),
    dock: createSpies('hide'),
    isPackaged: false,
    commandLine: { hasSwitch: (name) => process.argv.includes(`--${name}`) },
    getLoginItemSettings: () => ({}),
    requestSingleInstanceLock: () => true,
    whenReady: async () => {},
  });
  const defaultSession = {
    ...createSpies('setPermissionCheckHandler', 'setPermissionRequestHandler'),
    webRequest: createSpies('onBeforeRequest'),
  };
  const module = {
    app,
    Tray,
    BrowserWindow,
    Notification,
    Menu: { buildFromTemplate: (items) => items, ...createSpies('setApplicationMenu') },
    dialog: { showMessageBox: vi.fn(async () => ({ response: 0 })), ...createSpies('showErrorBox') },
    session: { defaultSession },
    shell: createSpies('openPath'),
  };
  return { ...module, module, trays, windows, notifications };
}
