import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { formatCompactNumber, formatUsd } from '../../../src/core/util/format.ts';
import { countRunningAgents } from '../../../src/main/agents/process-markers.ts';
import { findServiceUrl } from '../../../src/main/client/index.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { spawnProxy } from '../../support/cli.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { launchApp, readServicePid, setUpUserEnvironment } from '../../support/desktop.ts';

/** A mock service of an earlier version. It writes its discovery file, and exits after a shutdown request. */
const OLD_SERVICE_SCRIPT = `
const { pid } = process;
const server = require('node:http').createServer(({ url }, response) => {
  if (url === '/control/retirement') response.on('finish', () => process.exit(0));
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify({ pid, version: '0.0.1', retiring: true }));
});
server.listen(0, '127.0.0.1', () => {
  const url = 'http://127.0.0.1:' + server.address().port;
  require('node:fs').writeFileSync(process.argv[1], JSON.stringify({ url, pid }));
  console.log(url);
});`;

const sendRequest = async (home, seed = 1) =>
  fetch(`${await findServiceUrl(home)}/v1/messages`, {
    method: 'POST',
    headers: { 'user-agent': 'claude-cli/2.1.0', authorization: 'Bearer sk-ant-oat-fake' },
    body: JSON.stringify(REQUEST_FORMATS.anthropic.request([createLogStep(seed)])),
  });

const createResponder = (headers) => (_request, response) =>
  response
    .writeHead(200, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify({ type: 'message', usage: { input_tokens: 900, output_tokens: 5 } }));

describe('startup', () => {
  it('starts the service, hides the Dock icon, and opens the dashboard signed in', async () => {
    const { home } = await setUpUserEnvironment();
    const { app, trays, windows, waitForMenuItem } = await launchApp();
    await waitForMenuItem('Headroom is on');
    expect(app.dock.hide).toHaveBeenCalled();
    expect(existsSync(trays[0].image)).toBe(true);
    expect(windows.map(({ url }) => url)).toEqual([
      `${await findServiceUrl(home)}/dashboard#token=${readOrCreateToken(home)}`,
    ]);
  });

  it('attaches to a running service, opens no window at login, and reuses one window for later launches', async () => {
    const { home } = await setUpUserEnvironment();
    const { child } = await spawnProxy(home, []);
    const { app, windows, waitForMenuItem } = await launchApp({ args: ['--hidden'] });
    await waitForMenuItem('Headroom is on');
    expect([readServicePid(home), windows.length]).toEqual([child.pid, 0]);
    app.emit('second-instance');
    app.emit('second-instance');
    expect(windows).toHaveLength(1);
  });

  it('replaces a service that another version left running', async () => {
    const { home } = await setUpUserEnvironment();
    const child = spawn(process.execPath, ['-e', OLD_SERVICE_SCRIPT, home.discoveryFile]);
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    await (await launchApp()).waitForMenuItem('Headroom is on');
    expect(child.exitCode).toBe(0);
  });

  it('exits immediately as a second instance', async () => {
    await setUpUserEnvironment();
    const { app, trays } = await launchApp({ app: { requestSingleInstanceLock: () => false } });
    expect(app.exit).toHaveBeenCalled();
    expect(trays).toEqual([]);
  });

  it('restarts the service after a crash', async () => {
    const { home } = await setUpUserEnvironment();
    const { waitForMenuItem } = await launchApp();
    await waitForMenuItem('Headroom is on');
    const crashedPid = readServicePid(home);
    process.kill(crashedPid, 'SIGKILL');
    await expect.poll(() => readServicePid(home)).not.toBe(crashedPid);
    await waitForMenuItem('Headroom is on');
  });

  it.skipIf(process.platform === 'win32')('reports a stopped service, and reattaches when it continues', async () => {
    const { home } = await setUpUserEnvironment();
    const { waitForMenuItem } = await launchApp();
    await waitForMenuItem('Headroom is on');
    const pid = readServicePid(home);
    process.kill(pid, 'SIGSTOP');
    await waitForMenuItem(`The service (process ${pid}) is not responding`).finally(() => process.kill(pid, 'SIGCONT'));
    await waitForMenuItem('Headroom is on');
    expect(readServicePid(home)).toBe(pid);
  });

  it('reports the startup error and recovers when its cause is removed', async () => {
    const { home, provider } = await setUpUserEnvironment();
    writeFileSync(home.settings, JSON.stringify({ port: provider.server.address().port }));
    const { waitForMenuItem, click, findMenuItem } = await launchApp({ args: ['--hidden'] });
    await waitForMenuItem('The service did not start. Port');
    const retry = findMenuItem('Try again');
    writeFileSync(home.settings, JSON.stringify({ port: 0 }));
    retry.click();
    await click('Pause');
    await waitForMenuItem('Headroom is paused');
  });
});

it('restricts the window to the dashboard origin, and keeps running when it is closed', async () => {
  const { home } = await setUpUserEnvironment();
  const { app, windows, session, waitForMenuItem } = await launchApp();
  await waitForMenuItem('Headroom is on');
  const [{ options, webContents, url }] = windows;
  expect(options.webPreferences).toEqual({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    spellcheck: false,
  });
  expect(webContents.setWindowOpenHandler.mock.calls[0][0]()).toEqual({ action: 'deny' });
  const { origin } = new URL(url);
  const [[filter]] = session.defaultSession.webRequest.onBeforeRequest.mock.calls;
  for (const [target, isBlocked] of [
    [url, false],
    [`blob:${origin}/download`, false],
    [`${origin}@elsewhere.example/`, true],
    ['file:///notes.txt', true],
  ]) {
    const [preventDefault, callback] = [vi.fn(), vi.fn()];
    webContents.emit('will-navigate', { url: target, preventDefault });
    filter({ url: target }, callback);
    expect([preventDefault.mock.calls.length > 0, callback.mock.calls[0][0].cancel]).toEqual([isBlocked, isBlocked]);
  }
  const created = { setSpellCheckerEnabled: vi.fn(), setSpellCheckerLanguages: vi.fn() };
  app.emit('session-created', created);
  expect(created.setSpellCheckerLanguages).toHaveBeenCalledWith([]);
  expect(app.emit('window-all-closed')).toBe(true);
  expect(app.exit).not.toHaveBeenCalled();
  expect(await findServiceUrl(home)).toBe(origin);
});

describe('the menu', () => {
  it("updates after each request, with the ledger's savings and a quota notice", async () => {
    const quota = {
      'anthropic-ratelimit-unified-5h-utilization': '0.9',
      'anthropic-ratelimit-unified-5h-reset': `${Math.round(Date.now() / 1000) + 3600}`,
    };
    const { home, callControl } = await setUpUserEnvironment({
      respond: createResponder(quota),
      settings: { quotaNotices: true },
    });
    const { waitForMenuItem, findMenuItem, click, notifications, windows } = await launchApp();
    await waitForMenuItem('No requests yet');
    await sendRequest(home);
    await click('Claude 5h: 90% used');
    const { usd, tokens } = (await callControl('savings?period=today')).totals;
    expect(tokens.net).toBeGreaterThan(0);
    expect(findMenuItem('Net saved').label).toBe(
      `Net saved today: ${formatUsd(usd.net)} at API prices, ${formatCompactNumber(tokens.net)} tokens`,
    );
    expect(notifications).toMatchObject([{ title: 'The Claude 5h limit is near' }]);
    expect(windows[0].url).toMatch(/&page=subscription$/);
  });

  it('disables telemetry with one click', async () => {
    const { callControl } = await setUpUserEnvironment({ settings: { telemetry: { enabled: true } } });
    const { click, findMenuItem, dialog } = await launchApp();
    await click('Telemetry');
    await expect.poll(() => findMenuItem('Telemetry').checked).toBe(false);
    expect((await callControl('telemetry')).state).toBe('off');
    expect(dialog.showMessageBox).not.toHaveBeenCalled();
  });

  it.runIf(process.platform === 'linux')('enables start at login', async () => {
    const { userHome } = await setUpUserEnvironment();
    const { click } = await launchApp({ app: { isPackaged: true } });
    await click('Start at login');
    await expect.poll(() => existsSync(join(userHome, 'autostart', 'headroom.desktop'))).toBe(true);
  });
});

describe.skipIf(process.platform === 'win32')('agents', () => {
  const USER_SETTINGS = '{\n  "model": "opus"\n}\n';
  async function setUpClaudeUser(options) {
    const user = await setUpUserEnvironment(options);
    const file = join(user.userHome, '.claude', 'settings.json');
    mkdirSync(join(user.userHome, '.claude'));
    writeFileSync(file, USER_SETTINGS);
    return { ...user, file, readSettings: () => readFileSync(file, 'utf8') };
  }

  it('are wrapped only after the user confirms the listed changes', async () => {
    const { file, readSettings } = await setUpClaudeUser();
    const { click, findMenuItem, dialog } = await launchApp();
    dialog.showMessageBox.mockResolvedValueOnce({ response: 1 });
    await click('Claude Code');
    await expect.poll(() => dialog.showMessageBox).toHaveBeenCalled();
    expect(dialog.showMessageBox.mock.calls[0][0].detail).toContain(`edit ${file}`);
    // The service handles agent requests in order, so a change made despite the cancellation precedes this dialog.
    let settingsAfterCancel;
    dialog.showMessageBox.mockImplementationOnce(async () => {
      settingsAfterCancel = readSettings();
      return { response: 0 };
    });
    await click('Claude Code');
    await expect.poll(() => findMenuItem('Claude Code').checked).toBe(true);
    expect(settingsAfterCancel).toBe(USER_SETTINGS);
    expect(readSettings()).toContain('ANTHROPIC_BASE_URL');
  });

  it('stay wrapped at logout, with the service active', async () => {
    const { callControl, readSettings } = await setUpClaudeUser();
    const { waitForMenuItem, signalQuit } = await launchApp();
    await waitForMenuItem('Claude Code');
    await callControl('agents/claude', 'PUT', { wrapped: true });
    const wrappedSettings = readSettings();
    await signalQuit();
    expect([readSettings(), (await callControl('status')).paused]).toEqual([wrappedSettings, false]);
  });

  it('are suspended on quit, and resumed at the next start', async () => {
    const { home, callControl, readSettings } = await setUpClaudeUser();
    const first = await launchApp();
    await first.waitForMenuItem('Claude Code');
    await callControl('agents/claude', 'PUT', { wrapped: true });
    await first.click('Quit');
    await first.waitForExit();
    expect(readSettings()).toBe(USER_SETTINGS);
    await expect.poll(() => readServicePid(home)).toBeUndefined();
    await (await launchApp()).waitForMenuItem('Headroom is on');
    expect(readSettings()).toContain(await findServiceUrl(home));
  });

  it('that are running keep the service alive after a quit, until the last one exits', async () => {
    const { home } = await setUpClaudeUser();
    const { waitForMenuItem, Menu, waitForExit } = await launchApp();
    await waitForMenuItem('Headroom is on');
    const server = spawn(process.execPath, [CLI_SCRIPT_PATH, 'mcp', 'serve']);
    onTestFinished(() => void server.kill());
    await expect.poll(() => countRunningAgents(home)).toBe(1);
    Menu.setApplicationMenu.mock.calls[0][0][0].submenu
      .find(({ accelerator }) => accelerator === 'CmdOrCtrl+Q')
      .click();
    await waitForExit();
    // shutdown.test.ts advances the clock to show that the service does not exit later.
    const health = await (await fetch(`${await findServiceUrl(home)}/health`)).json();
    expect(health.config.paused).toBe(true);
    server.stdin.end();
    await expect.poll(() => readServicePid(home)).toBeUndefined();
  });

  it('with a recent conversation trigger a quit warning, and are replayed byte for byte afterwards', async () => {
    const { home, callControl, provider } = await setUpClaudeUser({ respond: createResponder() });
    const { waitForMenuItem, click, waitForExit, dialog } = await launchApp();
    await waitForMenuItem('Claude Code');
    await callControl('agents/claude', 'PUT', { wrapped: true });
    await sendRequest(home);
    await waitForMenuItem('Net saved');
    await click('Quit');
    await waitForExit();
    expect(dialog.showMessageBox.mock.calls).toMatchObject([[{ message: 'Quit Headroom?' }]]);
    await sendRequest(home);
    await sendRequest(home, 2);
    const [before, after, newResult] = provider.received.map(({ json }) => REQUEST_FORMATS.anthropic.results(json)[0]);
    expect(before).toContain('«');
    expect([after, newResult]).toEqual([before, createLogStep(2).result]);
    await (await launchApp()).waitForMenuItem('Headroom is on');
  });
});

it('installs an update only after the stream in flight has completed', async () => {
  const responses = [];
  const respond = (_request, response) => {
    responses.push(response);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
  };
  const { home } = await setUpUserEnvironment({ respond, settings: { updates: { feed: 'https://updates.example/' } } });
  let pidAtInstall = 'not installed';
  const updater = Object.assign(new EventEmitter(), {
    setFeedURL() {},
    checkForUpdates: async () => ({ isUpdateAvailable: true, updateInfo: { version: '9.0.0' } }),
    downloadUpdate() {},
    quitAndInstall: vi.fn(() => {
      pidAtInstall = readServicePid(home);
    }),
  });
  const { waitForMenuItem, click } = await launchApp({ app: { isPackaged: true }, updater });
  await waitForMenuItem('Restart to update');
  const stream = await sendRequest(home);
  const fetchSpy = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => fetchSpy.mockRestore());
  await click('Restart to update');
  await expect
    .poll(() => fetchSpy.mock.settledResults.some(({ value }) => value?.url?.endsWith('/retirement')))
    .toBe(true);
  expect(updater.quitAndInstall).not.toHaveBeenCalled();
  responses[0].end('data: 2\n\n');
  expect(await stream.text()).toBe('data: 1\n\ndata: 2\n\n');
  await expect.poll(() => updater.quitAndInstall).toHaveBeenCalled();
  expect(pidAtInstall).toBeUndefined();
  expect(await findServiceUrl(home)).toBeUndefined();
});
