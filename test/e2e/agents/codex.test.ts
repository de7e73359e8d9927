import { describe, expect, test } from 'vitest';
import { codex } from './support/agents.ts';
import { createRetrievalScript, expectCompressedThenRetrieved, isAgentMissing, setUpAgent } from './support/harness.ts';

function createMockLogin() {
  const account = { chatgpt_plan_type: 'plus', chatgpt_account_id: 'synthetic' };
  const claims = { exp: 4_102_444_800, email: 'someone@example.invalid', 'https://api.openai.com/auth': account };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.bm9uZQ`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'synthetic', account_id: 'synthetic' };
  return { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() };
}

const configureCodex = (config) => ({
  ...codex,
  files: (url) => ({ '.codex/config.toml': `check_for_update_on_startup = false\n${config(url)}\n` }),
});

describe.skipIf(isAgentMissing('codex'))('Codex', () => {
  test('uses its WebSocket transport through the proxy', async () => {
    const { runSession } = await setUpAgent(configureCodex(() => ''));
    const turns = await runSession(createRetrievalScript(codex), ['wrap', 'codex']);
    expectCompressedThenRetrieved(turns);
    expect(turns.map(({ isWebSocket }) => isWebSocket)).toEqual([true, true, true]);
  });

  test('with a ChatGPT login, falls back to HTTP with zstd', async () => {
    const agent = { ...configureCodex((url) => `chatgpt_base_url = "${url}/backend-api/"`), env: () => ({}) };
    const { sandbox, runSession } = await setUpAgent(agent, { webSocket: false });
    sandbox.write({ '.codex/auth.json': createMockLogin() });
    const turns = await runSession(createRetrievalScript(codex), ['wrap', 'codex']);
    expectCompressedThenRetrieved(turns);
    expect(turns[0].headers).toMatchObject({ 'content-encoding': 'zstd', 'chatgpt-account-id': 'synthetic' });
    // If Codex starts to send its workspace's routing header to a proxy, `chatgpt-workspace.ts` needs a review.
    expect(turns[0].headers).not.toHaveProperty('x-openai-account-routing-override');
  });

  test("forwards requests for a custom provider to that provider's path", async () => {
    const formatProviderConfig = (url) => `name = "Work"\nbase_url = "${url}/team/v1"\nenv_key = "CODEX_API_KEY"`;
    const { runSession } = await setUpAgent(
      configureCodex((url) => `model_provider = "work"\n[model_providers.work]\n${formatProviderConfig(url)}`),
    );
    const turns = await runSession(createRetrievalScript(codex), ['wrap', 'codex']);
    expectCompressedThenRetrieved(turns);
    expect(turns[0].url).toBe('/team/v1/responses');
  });
});
