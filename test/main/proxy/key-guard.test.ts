import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { expect, onTestFinished, test } from 'vitest';
import { prepareLaunch } from '../../../src/main/agents/launch.ts';
import { applyConfigPlan, planConfigChanges } from '../../../src/main/agents/persistent-wrap.ts';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { createUpstreamWriter } from '../../../src/main/client/connect.ts';
import { parseRoute } from '../../../src/main/service/proxy/route.ts';
import { resolveUpstream } from '../../../src/main/service/proxy/upstream.ts';
import { computeGatewayName } from '../../../src/main/settings/gateways.ts';
import { SettingsFile } from '../../../src/main/settings/index.ts';
import { startMockProvider } from '../../support/provider.ts';
import { openWebSocket } from '../../support/proxy.ts';
import { createSandboxHome } from '../../support/sandbox.ts';
import { startProxy } from '../../support/service.ts';

const GATEWAY_URL = 'https://gateway.example';
const GATEWAY_NAME = computeGatewayName(GATEWAY_URL);
const GATEWAY_VARIABLE = { ANTHROPIC_BASE_URL: GATEWAY_URL };
const LOGIN_FILES = { '.claude.json': { oauthAccount: {} } };
const createJwt = (iss, exp) =>
  `eyJhbGciOiJub25lIn0.${Buffer.from(JSON.stringify({ iss, exp })).toString('base64url')}.sig`;

function isKeyForwarded(sandbox, key, name = GATEWAY_NAME) {
  const route = parseRoute({ url: `/u/${name}/v1/messages`, headers: { authorization: `Bearer ${key}` } });
  try {
    return resolveUpstream(route, new SettingsFile(sandbox.home).current, 8787).origin === GATEWAY_URL;
  } catch (error) {
    expect(error.message).toContain('headroom wrap AGENT --lasting');
    expect(error.message).not.toContain(key);
    return false;
  }
}

function wrapAgent(sandbox, id, env, change = { wrap: 'proxy' }) {
  const installation = sandbox.createInstallation({ env });
  const plan = planConfigChanges(installation, getAgentProfile(id), change);
  return applyConfigPlan(installation, plan, createUpstreamWriter(sandbox.home));
}

test.for([
  {
    name: "variables with the gateway's key",
    env: { ...GATEWAY_VARIABLE, ANTHROPIC_AUTH_TOKEN: 'of-gateway', OPENAI_API_KEY: 'sk-proj-other' },
    files: { '.claude.json': { oauthAccount: {}, primaryApiKey: 'sk-ant-api03-stored' } },
    accepted: ['of-gateway'],
    rejected: ['sk-ant-api03-stored', 'sk-ant-oat01-login', 'of-later-gateway', 'sk-proj-other'],
  },
  {
    name: "variables with the provider's key",
    env: { ...GATEWAY_VARIABLE, ANTHROPIC_API_KEY: 'sk-ant-api03-first' },
    accepted: ['sk-ant-api03-first'],
    rejected: ['sk-ant-api03-second'],
  },
  {
    name: 'a variable with a login',
    env: GATEWAY_VARIABLE,
    files: LOGIN_FILES,
    accepted: ['sk-ant-oat01-refreshed'],
    rejected: ['sk-ant-api03-later', 'of-later-gateway'],
  },
  {
    name: 'variables with a short-lived token',
    env: { ...GATEWAY_VARIABLE, ANTHROPIC_AUTH_TOKEN: createJwt('https://sso.example', 1) },
    accepted: [createJwt('https://sso.example', 2)],
    rejected: [createJwt('https://other.example', 2)],
  },
  {
    name: 'settings with a key helper',
    files: { ...LOGIN_FILES, '.claude/settings.json': { apiKeyHelper: 'get-key', env: GATEWAY_VARIABLE } },
    accepted: ['of-gateway', 'rotated'],
    rejected: ['sk-ant-api03-later', 'sk-ant-oat01-login'],
  },
  {
    name: 'a provider that names its key variable',
    id: 'codex',
    env: { WORK_KEY: 'sk-proj-work' },
    files: {
      '.codex/config.toml': `model_provider = "work"\n[model_providers.work]\nbase_url = "${GATEWAY_URL}"\nenv_key = "WORK_KEY"\n`,
    },
    accepted: ['sk-proj-work'],
    rejected: ['sk-proj-personal'],
  },
  {
    name: 'a stored key',
    id: 'codex',
    files: {
      '.codex/config.toml': `openai_base_url = "${GATEWAY_URL}"\n`,
      '.codex/auth.json': { OPENAI_API_KEY: 'sk-proj-stored' },
    },
    accepted: ['sk-proj-stored'],
    rejected: ['sk-proj-later'],
  },
])(
  'a gateway wrapped from $name receives only its keys',
  async ({ id = 'claude', env, files = {}, accepted, rejected }) => {
    const sandbox = createSandboxHome();
    sandbox.write(files);
    await wrapAgent(sandbox, id, env);
    // The service reapplies a wrap without the shell's keys.
    await wrapAgent(sandbox, id, {}, {});
    expect([...accepted, ...rejected].filter((key) => isKeyForwarded(sandbox, key))).toEqual(accepted);
    const storedText = [sandbox.home.settings, `${sandbox.home.journals}/${id}.json`]
      .map((file) => readFileSync(file))
      .join();
    expect(accepted.filter((key) => storedText.includes(key))).toEqual([]);
  },
);

test('a wrap by version 0.1 forwards unidentified keys, and either stated fix restores the others', async () => {
  const sandbox = createSandboxHome();
  const settings = new SettingsFile(sandbox.home);
  settings.set('upstreams.gateway-example-7ba7f8', GATEWAY_URL);
  const listForwardedKeys = () =>
    ['sk-of-gateway', 'sk-ant-a', 'sk-ant-b'].filter((key) => isKeyForwarded(sandbox, key));
  expect(listForwardedKeys()).toEqual(['sk-of-gateway']);
  await wrapAgent(sandbox, 'claude', { ...GATEWAY_VARIABLE, ANTHROPIC_API_KEY: 'sk-ant-a' });
  expect(listForwardedKeys()).toEqual(['sk-ant-a']);
  settings.set(`gateways.${GATEWAY_NAME}.accept`, 'any');
  expect(listForwardedKeys()).toHaveLength(3);
});

test("one launch forwards any key, without affecting a persistent wrap's gateway", async () => {
  const sandbox = createSandboxHome();
  await wrapAgent(sandbox, 'claude', { ...GATEWAY_VARIABLE, ANTHROPIC_AUTH_TOKEN: 'of-gateway' });
  const installation = sandbox.createInstallation({ env: GATEWAY_VARIABLE });
  const { upstreams } = prepareLaunch(installation, getAgentProfile('aider'), {
    args: [],
    tempDirectory: sandbox.env.TMPDIR,
  });
  await createUpstreamWriter(sandbox.home)(upstreams);
  expect(isKeyForwarded(sandbox, 'sk-ant-key', Object.keys(upstreams)[0])).toBe(true);
  expect(isKeyForwarded(sandbox, 'sk-ant-key')).toBe(false);
});

test('HTTP/1.1, HTTP/2 and WebSocket requests are rejected without a connection to the gateway', async () => {
  const provider = await startMockProvider();
  let connectionCount = 0;
  provider.server.on('connection', () => connectionCount++);
  const name = computeGatewayName(provider.url);
  const proxy = await startProxy({ provider, overrides: { upstreams: { [name]: provider.url } } });
  const [path, headers] = [`/u/${name}/v1/responses`, { authorization: 'Bearer sk-proj-key' }];

  const response = await proxy.post(path, {}, headers);
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringContaining(`gateways.${name}.accept`),
  ]);
  await expect(openWebSocket(proxy, { path, headers })).rejects.toThrow('400');
  const session = connect(proxy.url);
  onTestFinished(() => session.destroy());
  const [responseHeaders] = await once(session.request({ ':path': path, ...headers }).end(), 'response');
  expect([responseHeaders[':status'], connectionCount]).toEqual([400, 0]);
});
