import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readEnvironmentOverrides, SettingsFile } from '../../../src/main/settings/index.ts';
import { callServiceUrl, createTempDataPaths, startProxy } from '../../support/service.ts';

it.each(['level', 'retention.formDays', 'upstreams.anthropic'])(
  'resetting the unset key %s leaves the file unchanged',
  (key) => {
    const home = createTempDataPaths();
    const text = '// Mine\n{ "paused": true }\n';
    writeFileSync(home.settings, text);
    new SettingsFile(home).set(key, undefined);
    expect(readFileSync(home.settings, 'utf8')).toBe(text);
  },
);

it('lists each key that a variable overrides, including nested keys', () => {
  const overrides = readEnvironmentOverrides({ HEADROOM_LEVEL: 'lossless', HEADROOM_UPDATE_CHECK: 'off' });
  expect(new SettingsFile(createTempDataPaths(), overrides).overriddenKeys).toEqual(['updates.check', 'level']);
});

describe.each([
  ['a syntax error', '// Mine\n{ "telemetry": { "enabled": true } "level": "lossless" }\n'],
  ['an invalid value', '// Mine\n{ "telemetry": { "enabled": true }, "level": "loseless" }\n'],
])('while the file has %s', (_name, invalidText) => {
  const validText = '// Mine\n{ "telemetry": { "enabled": true }, "level": "lossless" }\n';
  const switchedOff = { paused: true, telemetry: { enabled: false }, level: 'lossless' };

  async function startWithInvalidFile() {
    const home = createTempDataPaths();
    writeFileSync(home.settings, validText);
    const proxy = await startProxy({ home });
    writeFileSync(home.settings, invalidText);
    return proxy;
  }

  it('the routes pause and disable telemetry, and both are saved once the file is valid', async () => {
    const { home, url, settings } = await startWithInvalidFile();
    const setThroughRoute = (key, value) => callServiceUrl(home, `${url}/control/settings`, 'PATCH', { key, value });
    const listProblems = async () => (await callServiceUrl(home, `${url}/health`)).problems;
    await expect.poll(listProblems).toHaveLength(1);
    await callServiceUrl(home, `${url}/control/telemetry`, 'PATCH', { enabled: false });
    expect((await setThroughRoute('paused', true)).settings).toMatchObject(switchedOff);
    expect(await listProblems()).toHaveLength(1);
    await expect(setThroughRoute('telemetry.enabled', true)).rejects.toThrow(/valid/);
    expect(readFileSync(home.settings, 'utf8')).toBe(invalidText);

    writeFileSync(home.settings, validText);
    await expect
      .poll(() => readFileSync(home.settings, 'utf8'))
      .toMatch(/^\/\/ Mine.*"enabled": false.*"paused": true/s);
    expect(settings.current).toMatchObject(switchedOff);
    settings.set('paused', false);
    expect(settings.current.paused).toBe(false);
  });

  it('a change by another process reaches the service, and outlasts it', async () => {
    const { home, settings, close } = await startWithInvalidFile();
    new SettingsFile(home).set('telemetry.enabled', false);
    new SettingsFile(home).set('paused', true);
    await expect.poll(() => settings.current).toMatchObject(switchedOff);
    await close();
    writeFileSync(home.settings, validText);
    expect(new SettingsFile(home).current).toMatchObject(switchedOff);
  });
});
