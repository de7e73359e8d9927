import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { buildAgentActivity } from '../../../src/core/ledger/reports/agent-activity.ts';
import { AgentController } from '../../../src/main/agents/controller.ts';
import { checkAgents } from '../../../src/main/agents/doctor/agents.ts';
import { readServiceFlags } from '../../../src/main/agents/headroom-installation.ts';
import { assertWrapUpstreamsRetained } from '../../../src/main/agents/wrap-upstreams.ts';
import { SettingsFile } from '../../../src/main/settings/index.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

const SERVICE_URL = 'http://127.0.0.1:8787';
const GATEWAY_URL = 'https://gateway.example';
const selectAuthType = (selectedType) => ({ security: { auth: { selectedType } } });

/** Creates a controller over a sandbox with `files`, and a ledger that contains what `addRequest` adds. */
function setUpController(files, overrides = {}) {
  const sandbox = createSandboxHome();
  sandbox.write(files);
  vi.stubEnv('HOME', sandbox.userHome);
  onTestFinished(() => void vi.unstubAllEnvs());
  const requests = [];
  const ledger = {
    listRequests: async () => requests.toReversed(),
    getLastRequestTimes: async () => Object.fromEntries(requests.map(({ agent, at }) => [agent, at])),
  };
  const getActivity = () => buildAgentActivity({ ledger });
  const settings = new SettingsFile(sandbox.home, overrides);
  const controller = new AgentController({ paths: sandbox.home, settings, getActivity }, SERVICE_URL, sandbox.env);
  const addRequest = (agent, status, purpose = 'model') => requests.push({ agent, status, purpose, at: Date.now() });
  /** Also checks that `doctor` reports the same state. */
  async function getDiagnosis(id) {
    const { name, diagnosis } = (await controller.buildReport()).agents.find((agent) => agent.id === id);
    const evidence = { activity: await getActivity(), upstreams: settings.current.upstreams };
    const finding = checkAgents(sandbox.createInstallation(), evidence).find(({ subject }) => subject === name);
    expect(finding).toMatchObject({ state: diagnosis.state, fix: diagnosis.repair?.instruction });
    return diagnosis;
  }
  const getState = async (id) => (await getDiagnosis(id)).state;
  const editJson = (name, change) => sandbox.write({ [name]: { ...JSON.parse(sandbox.read(name)), ...change } });
  return { sandbox, settings, controller, addRequest, getDiagnosis, getState, editJson };
}

describe("an agent's state", () => {
  test('follows the outcome of its own model requests', async () => {
    const { controller, addRequest, getDiagnosis, getState } = setUpController({ '.claude/settings.json': {} });
    expect(await getState('claude')).toBe('off');
    await controller.setWrapped('claude', true);
    addRequest('curl', 200);
    expect(await getState('claude')).toBe('waiting');

    addRequest('claude', 502);
    const failure = { state: 'failing', cause: expect.stringContaining('502'), repair: { action: 'settings' } };
    expect(await getDiagnosis('claude')).toMatchObject(failure);
    expect((await controller.buildReport()).latestRequest.failure).toMatchObject(failure);

    addRequest('claude', 200);
    addRequest('claude', 404, 'count');
    addRequest('claude', 499);
    expect(await getState('claude')).toBe('routed');
  });

  test('is not routed after another tool replaces the base URL, until it is repaired', async () => {
    const { controller, getDiagnosis, getState, editJson } = setUpController({ '.claude/settings.json': {} });
    await controller.setWrapped('claude', true);
    editJson('.claude/settings.json', { env: { ANTHROPIC_BASE_URL: GATEWAY_URL } });
    expect(await getDiagnosis('claude')).toMatchObject({ state: 'not-routed', repair: { action: 'reapply' } });
    await controller.setWrapped('claude', true);
    expect(await getState('claude')).toBe('waiting');
  });

  test.for(['proxy', 'plugin'])('stays routed by the %s after edits that keep the route', async (mode) => {
    const { sandbox, controller, addRequest, getDiagnosis, editJson } = setUpController({ '.claude.json': {} });
    await controller.setWrapped('claude', true, { mode });
    addRequest('claude', 200);
    const { env } = JSON.parse(sandbox.read('.claude/settings.json'));
    const route = {
      proxy: { ANTHROPIC_BASE_URL: `${SERVICE_URL}/p/shop` },
      plugin: { CLAUDE_CODE_PLUGIN_DIRS: `/mine:${sandbox.home.plugin}` },
    }[mode];
    editJson('.claude/settings.json', { env: { ...env, ...route, BASH_MAX_OUTPUT_LENGTH: '50000' } });
    expect(await getDiagnosis('claude')).toEqual({ state: 'routed', level: 'ok' });

    editJson('.claude.json', { mcpServers: {} });
    expect(await getDiagnosis('claude')).toMatchObject({
      state: 'routed',
      level: 'warning',
      cause: expect.stringMatching(/^mcpServers\.headroom in .* lossless/),
      repair: { action: 'reapply' },
    });

    editJson('.claude/settings.json', { env: {} });
    expect(await getDiagnosis('claude')).toMatchObject({ state: 'not-routed', level: 'failure' });
  });

  test("is failing once Gemini CLI's container sandbox is enabled, until the base URL is removed", async () => {
    const { sandbox, controller, getDiagnosis, editJson } = setUpController({
      '.gemini/settings.json': selectAuthType('gemini-api-key'),
    });
    await controller.setWrapped('gemini', true);
    editJson('.gemini/settings.json', { tools: { sandbox: 'docker' } });
    expect(await getDiagnosis('gemini')).toMatchObject({
      state: 'failing',
      cause: expect.stringMatching(/container sandbox.*every request fails/),
      repair: { action: 'reapply' },
    });
    await controller.setWrapped('gemini', true);
    expect(JSON.stringify(sandbox.readAllFiles())).not.toContain('GOOGLE_GEMINI_BASE_URL');
    expect(await getDiagnosis('gemini')).toMatchObject({
      state: 'not-routed',
      repair: { instruction: expect.stringContaining('container sandbox') },
    });
  });

  test('is not routed until the wrap covers the sign-in that Gemini CLI uses', async () => {
    const { controller, getDiagnosis, getState, editJson } = setUpController({ '.gemini/settings.json': {} });
    await controller.setWrapped('gemini', true);
    expect(await getDiagnosis('gemini')).toMatchObject({
      state: 'not-routed',
      repair: { instruction: expect.stringContaining('how to sign in') },
    });
    for (const authType of ['gemini-api-key', 'oauth-personal']) {
      editJson('.gemini/settings.json', selectAuthType(authType));
      expect(await getState('gemini')).toBe('not-routed');
      await controller.setWrapped('gemini', true);
      expect(await getState('gemini')).toBe('waiting');
    }
  });

  test('is not routed for OpenCode without a provider', async () => {
    const { controller, getState } = setUpController({ '.config/opencode/opencode.json': {} });
    await controller.setWrapped('opencode', true);
    expect(await getState('opencode')).toBe('not-routed');
  });
});

describe("a wrap's upstream", () => {
  const FILES = { '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: GATEWAY_URL } } };

  test('is previewed, cannot be removed while in use, and is removed with the wrap', async () => {
    const { sandbox, settings, controller, getState } = setUpController(FILES);
    const { changes } = await controller.previewToggle('claude', true);
    expect(changes.at(-1)).toMatchObject({ path: sandbox.home.settings, diff: [expect.stringContaining(GATEWAY_URL)] });
    await controller.setWrapped('claude', true);
    const [name] = Object.keys((await controller.buildReport()).upstreamUsers);
    for (const key of [`upstreams.${name}`, 'upstreams'])
      expect(() => assertWrapUpstreamsRetained(sandbox.home, key, undefined)).toThrow('Claude Code uses');

    settings.set(`upstreams.${name}`, undefined);
    expect(await getState('claude')).toBe('failing');
    await controller.setWrapped('claude', true);
    await controller.suspendAll();
    await controller.pruneUpstreams();
    expect(settings.current.upstreams[name]).toBe(GATEWAY_URL);
    await controller.setWrapped('claude', false);
    expect([settings.current.upstreams[name], settings.current.gateways]).toEqual([undefined, {}]);
  });

  test('remains for an agent that was recently active', async () => {
    const { settings, controller, addRequest } = setUpController(FILES);
    await controller.setWrapped('claude', true);
    addRequest('claude', 200);
    await controller.setWrapped('claude', false);
    expect(Object.values(settings.current.upstreams)).toContain(GATEWAY_URL);
  });
});

test("the login entry and the MCP server repeat the service's flags", async () => {
  const overrides = { port: 8787, upstream: GATEWAY_URL, offline: true };
  const { sandbox, controller } = setUpController({ '.claude/settings.json': {} }, overrides);
  await controller.setWrapped('claude', true);
  const flags = ['--port', '8787', '--upstream', GATEWAY_URL, '--offline'];
  const [, entry] = Object.entries(sandbox.readAllFiles()).find(([path]) => /headroom-\w+\.\w+$/.test(path));
  expect(flags.filter((flag) => !entry.includes(flag))).toEqual([]);
  expect(readServiceFlags(sandbox.home)).toEqual(flags);
});
