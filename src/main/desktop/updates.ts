import type { AppUpdater } from 'electron-updater';
import { getErrorMessage } from '../../core/errors.ts';
import { HOUR_MS } from '../../core/util/time.ts';
import type { Settings } from '../settings/schema.ts';
import type { UpdateState } from './types.ts';

const CHECK_INTERVAL_MS = 6 * HOUR_MS;

/** Returns `undefined` if no feed is set, checks are disabled, or offline mode is on. */
export const getUpdateFeedUrl = ({ updates, offline }: Settings): string | undefined =>
  updates.check && !offline ? updates.feed : undefined;

interface UpdateManagerDependencies {
  /** Called only after a feed URL is set. */
  loadUpdater(): Promise<AppUpdater>;
  /** Resolves when no request is in flight and the service has exited. */
  stopService(): Promise<void>;
  startService(): void;
  onChange(): void;
}

/** Downloads updates in the background, and installs one only on user request while the service is idle. */
export class UpdateManager {
  state: UpdateState = { step: 'disabled' };
  readonly #dependencies: UpdateManagerDependencies;
  #feedUrl?: string;
  #timer?: NodeJS.Timeout;
  #abortController = new AbortController();

  constructor(dependencies: UpdateManagerDependencies) {
    this.#dependencies = dependencies;
  }

  /** Changing `feedUrl` cancels any check or download from the previous feed. */
  setFeedUrl(feedUrl: string | undefined): void {
    if (feedUrl === this.#feedUrl || this.state.step === 'installing') return;
    this.#feedUrl = feedUrl;
    this.#abortController.abort();
    clearInterval(this.#timer);
    this.#setState({ step: feedUrl ? 'idle' : 'disabled' });
    if (!feedUrl) return;
    this.#timer = setInterval(() => this.check(), CHECK_INTERVAL_MS).unref();
    void this.check();
  }

  async check(): Promise<void> {
    const url = this.#feedUrl;
    if (!url || !['idle', 'current', 'failed'].includes(this.state.step)) return;
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    this.#setState({ step: 'checking' });
    const outcome = await this.#download(url, signal).catch(createFailedState);
    if (!signal.aborted) this.#setState(outcome);
  }

  async install(): Promise<void> {
    if (this.state.step !== 'ready') return;
    const { loadUpdater, stopService, startService } = this.#dependencies;
    const handleFailure = (error: unknown): void => {
      this.#setState(createFailedState(error));
      startService();
    };
    this.#setState({ step: 'installing', version: this.state.version });
    try {
      const updater = await loadUpdater();
      await stopService();
      updater.once('error', handleFailure);
      updater.quitAndInstall(true, true);
    } catch (error) {
      handleFailure(error);
    }
  }

  async #download(url: string, signal: AbortSignal): Promise<UpdateState> {
    const updater = await this.#dependencies.loadUpdater();
    signal.throwIfAborted();
    updater.autoDownload = false;
    // The service can outlive the app for running agents, and the installer would terminate it.
    updater.autoInstallOnAppQuit = false;
    // By default this header contains a persistent ID of the installation.
    updater.requestHeaders = { 'x-user-staging-id': 'none' };
    updater.setFeedURL({ provider: 'generic', url });
    const checkResult = await updater.checkForUpdates();
    signal.throwIfAborted();
    if (!checkResult) throw new Error('This copy cannot update itself.');
    if (!checkResult.isUpdateAvailable) return { step: 'current' };
    const { version } = checkResult.updateInfo;
    this.#setState({ step: 'downloading', version });
    signal.addEventListener('abort', () => checkResult.cancellationToken?.cancel());
    await updater.downloadUpdate(checkResult.cancellationToken);
    return { step: 'ready', version };
  }

  #setState(state: UpdateState): void {
    this.state = state;
    this.#dependencies.onChange();
  }
}

const createFailedState = (error: unknown): UpdateState => ({ step: 'failed', reason: getErrorMessage(error) });
