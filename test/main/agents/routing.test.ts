import { describe, expect, test } from 'vitest';
import { prepareLaunch } from '../../../src/main/agents/launch.ts';
import { applyConfigPlan, planConfigChanges } from '../../../src/main/agents/persistent-wrap.ts';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

const TENANT_API_URL = 'https://copilot-api.shop.ghe.com';

function setUpAgent(id, { files = {}, env, platform = 'linux' }) {
  const sandbox = createSandboxHome();
  sandbox.write(files);
  const [installation, profile] = [{ ...sandbox.createInstallation({ env }), platform }, getAgentProfile(id)];
  return {
    installation,
    launch: (args = []) => prepareLaunch(installation, profile, { args, tempDirectory: sandbox.env.TMPDIR }),
    planWrap: () => planConfigChanges(installation, profile, { wrap: 'proxy' }),
  };
}

test.for([
  [{ '.codex/auth.json': { tokens: { access_token: 'fake' } } }, '/backend-api/codex'],
  [{ '.codex/config.toml': 'cli_auth_credentials_store = "keyring"\n' }, '/backend-api/codex'],
  [{ '.codex/config.toml': 'openai_base_url = "https://gateway.example/backend-api/codex"\n' }, '/backend-api/codex'],
  [{ '.codex/auth.json': { OPENAI_API_KEY: 'sk-proj-fake' } }, '/v1'],
])("with %j, Codex's base URL ends in %s", ([files, suffix]) => {
  const { launch, planWrap } = setUpAgent('codex', { files });
  // The built-in provider keeps Codex's remote compaction, which a custom provider would lose.
  expect(launch().args[1]).toMatch(new RegExp(`^openai_base_url=".*${suffix}"$`));
  expect(planWrap().after.changes.at(-1)).toMatchObject({
    path: ['openai_base_url'],
    value: expect.stringMatching(`${suffix}$`),
  });
});

test.for([
  ['copilot', {}, ['https://api.githubcopilot.com']],
  ['copilot', { env: { GH_HOST: 'shop.ghe.com' } }, [TENANT_API_URL]],
  [
    'copilot',
    { files: { '.copilot/config.json': { lastLoggedInUser: { host: 'https://shop.ghe.com' } } } },
    [TENANT_API_URL],
  ],
  ['copilot', { env: { GH_HOST: 'github.corp.example' } }, []],
  ...[
    [{ 'github.copilot.advanced': { authProvider: 'github-enterprise' } }, [TENANT_API_URL]],
    [{}, []],
  ].map(([settings, expected]) => [
    'vscode-copilot',
    { files: { '.config/Code/User/settings.json': { ...settings, 'github-enterprise.uri': 'https://shop.ghe.com/' } } },
    expected,
  ]),
])('%s with %j is routed to %j', ([id, options, expected]) => {
  const { upstreams, manualSteps } = setUpAgent(id, options).planWrap();
  expect(Object.values(upstreams)).toEqual(expected);
  expect(manualSteps.join().includes('Nothing is routed')).toBe(expected.length === 0);
});

describe("Gemini CLI's sandbox", () => {
  const setUpGemini = ({ sandbox, ...options }) => {
    const settings = { security: { auth: { selectedType: 'gemini-api-key' } }, tools: { sandbox } };
    return setUpAgent('gemini', { ...options, files: { '.gemini/settings.json': settings } });
  };

  test.for([
    [{}, ['-s'], false],
    [{ sandbox: 'podman' }, [], false],
    [{ sandbox: { enabled: true } }, [], false],
    [{ env: { GEMINI_SANDBOX: 'docker' }, platform: 'darwin' }, [], false],
    [{ platform: 'darwin' }, ['--sandbox'], true],
    [{ sandbox: true }, ['--sandbox=false'], true],
    [{ sandbox: true, env: { GEMINI_SANDBOX: '0' } }, [], true],
  ])('with %j and %j, a launch is routed: %s', ([options, args, isRouted]) => {
    const { env, notes } = setUpGemini(options).launch(args);
    expect(['GOOGLE_GEMINI_BASE_URL' in env, notes.join().includes('container')]).toEqual([isRouted, !isRouted]);
  });

  test('a persistent wrap sets no base URL', () => {
    const { after, manualSteps } = setUpGemini({ sandbox: true }).planWrap();
    expect(after.changes.filter(({ file }) => file.endsWith('.env'))).toEqual([]);
    expect(manualSteps).toEqual([expect.stringContaining('container sandbox cannot reach')]);
  });

  test('a sandboxed launch under a persistent wrap is rejected', async () => {
    const { installation, launch, planWrap } = setUpGemini({});
    await applyConfigPlan(installation, planWrap());
    expect(() => launch(['-s'])).toThrow('headroom unwrap gemini');
  });
});
