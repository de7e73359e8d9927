import { EventEmitter } from 'node:events';
import { expect, it, vi } from 'vitest';
import { getUpdateFeedUrl, UpdateManager } from '../../../src/main/desktop/updates.ts';
import { settingsSchema } from '../../../src/main/settings/schema.ts';

const FEED_URL = 'https://updates.example/headroom';
const neverResolve = () => new Promise(() => {});

function createUpdateManager({ stopService = async () => {}, ...methods } = {}) {
  const cancellationToken = { cancel: vi.fn() };
  const updater = Object.assign(new EventEmitter(), {
    setFeedURL: vi.fn(),
    checkForUpdates: async () => ({ isUpdateAvailable: true, updateInfo: { version: '9.0.0' }, cancellationToken }),
    downloadUpdate: async () => {},
    quitAndInstall: vi.fn(),
    ...methods,
  });
  const dependencies = { loadUpdater: vi.fn(async () => updater), stopService, startService: vi.fn(), onChange() {} };
  const updates = new UpdateManager(dependencies);
  const waitForStep = (step) => expect.poll(() => updates.state.step).toBe(step);
  return { ...dependencies, updates, updater, cancellationToken, waitForStep };
}

it.each([
  [{}, undefined],
  [{ updates: { feed: FEED_URL } }, FEED_URL],
  [{ updates: { feed: FEED_URL, check: false } }, undefined],
  [{ updates: { feed: FEED_URL }, offline: true }, undefined],
])('with the settings %j, the feed URL is %s', (settings, feed) => {
  expect(getUpdateFeedUrl(settingsSchema.parse(settings))).toBe(feed);
});

it('rejects a feed URL without TLS', () => {
  expect(() => settingsSchema.parse({ updates: { feed: 'http://updates.example' } })).toThrow(/https URL/);
});

it('does not load the updater without a feed', async () => {
  const { updates, loadUpdater } = createUpdateManager();
  updates.setFeedUrl(undefined);
  await updates.check();
  expect(loadUpdater).not.toHaveBeenCalled();
});

it('downloads automatically, sends no installation ID, and does not install without a request', async () => {
  const { updates, updater, waitForStep } = createUpdateManager();
  updates.setFeedUrl(FEED_URL);
  await waitForStep('ready');
  expect(updater.setFeedURL).toHaveBeenCalledWith({ provider: 'generic', url: FEED_URL });
  expect(updater).toMatchObject({ autoInstallOnAppQuit: false, requestHeaders: { 'x-user-staging-id': 'none' } });
  expect(updater.quitAndInstall).not.toHaveBeenCalled();
});

it('installs only after the service has exited', async () => {
  const serviceEvents = new EventEmitter();
  const { updates, updater, waitForStep } = createUpdateManager({
    stopService: () => EventEmitter.once(serviceEvents, 'ended'),
  });
  updates.setFeedUrl(FEED_URL);
  await waitForStep('ready');
  const installing = updates.install();
  await expect.poll(() => serviceEvents.listenerCount('ended')).toBe(1);
  expect(updater.quitAndInstall).not.toHaveBeenCalled();
  serviceEvents.emit('ended');
  await installing;
  expect(updater.quitAndInstall).toHaveBeenCalledOnce();
});

it('restarts the service when the installer fails', async () => {
  const { updates, updater, startService, waitForStep } = createUpdateManager();
  updates.setFeedUrl(FEED_URL);
  await waitForStep('ready');
  await updates.install();
  updater.emit('error', new Error('Not authorized'));
  expect(updates).toMatchObject({ state: { step: 'failed', reason: 'Not authorized' } });
  expect(startService).toHaveBeenCalledOnce();
});

it('cancels a download when update checks are disabled', async () => {
  const { updates, cancellationToken, waitForStep } = createUpdateManager({ downloadUpdate: neverResolve });
  updates.setFeedUrl(FEED_URL);
  await waitForStep('downloading');
  updates.setFeedUrl(undefined);
  expect(cancellationToken.cancel).toHaveBeenCalled();
  expect(updates.state.step).toBe('disabled');
});

it('reports a failed check, and can try again', async () => {
  const checkForUpdates = vi
    .fn()
    .mockRejectedValueOnce(new Error('404'))
    .mockResolvedValue({ isUpdateAvailable: false });
  const { updates, waitForStep } = createUpdateManager({ checkForUpdates });
  updates.setFeedUrl(FEED_URL);
  await waitForStep('failed');
  await updates.check();
  expect(updates.state.step).toBe('current');
});
