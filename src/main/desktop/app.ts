import { setTimeout as sleep } from 'node:timers/promises';
import type { AppUpdater } from 'electron-updater';
import { getErrorMessage } from '../../core/errors.ts';
import { buildDashboardUrl } from '../client/index.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { confirmAndToggleAgent, confirmQuit } from './confirmations.ts';
import { createPreferenceApplier } from './preferences.ts';
import type { ServiceController } from './service-controller.ts';
import { ServiceSupervisor } from './supervisor.ts';
import { buildTrayModel, type DashboardPageId, type TrayAction, type TrayModel } from './tray-menu.ts';
import type { DesktopShell, RunningServiceState, ServiceState } from './types.ts';
import { getUpdateFeedUrl, UpdateManager } from './updates.ts';

const QUIT_TIMEOUT_MS = 20_000;

interface DesktopAppDependencies {
  paths: DataPaths;
  service: ServiceController;
  desktop: DesktopShell;
  startedAtLogin: boolean;
  showTray(model: TrayModel): void;
  /** Absent if self-update is not allowed: in a source checkout, and with `--offline`. */
  loadUpdater?: () => Promise<AppUpdater>;
}

/** The desktop app's logic, with no dependency on Electron. */
export class DesktopApp {
  readonly #dependencies: DesktopAppDependencies;
  readonly #supervisor: ServiceSupervisor;
  readonly #updates?: UpdateManager;
  readonly #applyPreferences: (state: RunningServiceState) => void;
  /** A page that was requested before the service was ready. */
  #pendingPage?: { page?: DashboardPageId };
  #quitPromise?: Promise<void>;

  constructor(dependencies: DesktopAppDependencies) {
    const { paths, service, loadUpdater } = dependencies;
    this.#dependencies = dependencies;
    this.#applyPreferences = createPreferenceApplier(dependencies.desktop, dependencies.startedAtLogin);
    this.#supervisor = new ServiceSupervisor({
      paths,
      connect: () => this.#connect(),
      onChange: (state) => this.#handleStateChange(state),
    });
    this.#updates =
      loadUpdater &&
      new UpdateManager({
        loadUpdater,
        stopService: () => this.#supervisor.stop().then(() => service.stop()),
        startService: () => this.start(),
        onChange: () => this.#renderTray(),
      });
  }

  start(): void {
    this.#supervisor.start();
    this.#renderTray();
  }

  async handleAction(action: TrayAction): Promise<void> {
    try {
      await this.#performAction(action);
    } catch (error) {
      this.#dependencies.desktop.showError(getErrorMessage(error));
    }
    // The OS toggles a checkbox on click even if the action fails or is canceled.
    this.#renderTray();
  }

  /** For a logout, a signal or an update. The wraps and the service stay, because the user has not asked to quit. */
  detach(): Promise<void> {
    return this.#supervisor.stop();
  }

  /** Releases the service and exits. Idempotent. */
  #quit(): Promise<void> {
    const { service, desktop } = this.#dependencies;
    this.#quitPromise ??= Promise.race([
      this.#supervisor.stop().then(() => service.release()),
      rejectAfterQuitTimeout(),
    ])
      .catch((error) =>
        desktop.showError(
          `Agents may still point at Headroom: run \`headroom unwrap --all\`. ${getErrorMessage(error)}`,
        ),
      )
      .then(desktop.exit);
    return this.#quitPromise;
  }

  async #performAction(action: TrayAction): Promise<unknown> {
    const { paths, service, desktop } = this.#dependencies;
    switch (action.type) {
      case 'open':
        this.#pendingPage = action;
        return this.#openPendingPage();
      case 'set':
        return service.call('PATCH /control/settings', { key: action.key, value: action.value });
      case 'wrap':
        return confirmAndToggleAgent(service, desktop, action);
      case 'show-log':
        return desktop.showFile(paths.log);
      case 'retry':
        return this.start();
      case 'check-update':
        return this.#updates?.check();
      case 'install-update':
        return this.#updates?.install();
      case 'quit':
        if (this.#supervisor.state.phase === 'running' && !(await confirmQuit(service, desktop))) return;
        return this.#quit();
    }
  }

  async #connect(): Promise<string> {
    const { service, desktop } = this.#dependencies;
    const url = await service.connect();
    await service
      .call('POST /control/agents/restore')
      .catch((error) => desktop.notify('Some agents bypass Headroom', getErrorMessage(error)));
    return url;
  }

  #handleStateChange(state: ServiceState): void {
    if (state.phase === 'running') {
      this.#updates?.setFeedUrl(getUpdateFeedUrl(state.settings));
      this.#applyPreferences(state);
    }
    this.#openPendingPage();
    this.#renderTray();
  }

  #openPendingPage(): void {
    const { paths, desktop } = this.#dependencies;
    const { state } = this.#supervisor;
    const pendingPage = this.#pendingPage;
    if (!pendingPage || state.phase === 'starting') return;
    this.#pendingPage = undefined;
    if (state.phase === 'down') desktop.showError(state.reason);
    else desktop.showPage(buildDashboardUrl(paths, state.url) + (pendingPage.page ? `&page=${pendingPage.page}` : ''));
  }

  #renderTray(): void {
    this.#dependencies.showTray(
      buildTrayModel(this.#supervisor.state, this.#updates?.state ?? { step: 'disabled' }, Date.now()),
    );
  }
}

async function rejectAfterQuitTimeout(): Promise<never> {
  await sleep(QUIT_TIMEOUT_MS, undefined, { ref: false });
  throw new Error(`The service did not respond within ${QUIT_TIMEOUT_MS / 1000} seconds.`);
}
