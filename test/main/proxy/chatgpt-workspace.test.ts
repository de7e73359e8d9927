import { randomUUID } from 'node:crypto';
import { MockAgent } from 'undici';
import { expect, test } from 'vitest';
import { applyWorkspaceRouting } from '../../../src/main/service/proxy/chatgpt-workspace.ts';

const ROUTING_HEADER = 'x-openai-account-routing-override';
const createRouting = (workspace_backend_origin, account_routing_override) => ({
  workspace_backend_origin,
  account_routing_override,
});

/** Returns a function that routes a request. The in-memory ChatGPT answers one lookup, and no socket is opened. */
function createRouter(plan, status, accounts) {
  const claims = { jti: randomUUID(), 'https://api.openai.com/auth': { chatgpt_plan_type: plan } };
  const authorization = `Bearer eyJ9.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.sig`;
  const headers = { authorization, 'chatgpt-account-id': 'work' };
  const agent = new MockAgent();
  agent.disableNetConnect();
  agent
    .get('https://chatgpt.com')
    .intercept({ path: '/backend-api/wham/accounts/check', headers })
    .reply(status, { accounts });
  const request = { origin: 'https://chatgpt.com', path: '/backend-api/codex/responses', headers };
  return async () => {
    const routed = await applyWorkspaceRouting(request, () => agent);
    return [routed.origin, routed.headers[ROUTING_HEADER]];
  };
}

test.each([
  [
    [
      { id: 'other', ...createRouting('NO_CONSTRAINT', 'NO_CONSTRAINT') },
      { id: 'work', ...createRouting('https://us.chatgpt.com', 'us_cr') },
    ],
    ['https://us.chatgpt.com', 'us_cr'],
  ],
  [
    { work: { account: { account_id: 'work', ...createRouting('https://gov.chatgpt.com/', 'NO_CONSTRAINT') } } },
    ['https://gov.chatgpt.com', undefined],
  ],
  [[{ id: 'work', ...createRouting('NO_CONSTRAINT', 'NO_CONSTRAINT') }], ['https://chatgpt.com', undefined]],
])("a workspace's requests go to its own host, after one lookup: %j", async (accounts, expected) => {
  const routeRequest = createRouter('enterprise', 200, accounts);
  expect([await routeRequest(), await routeRequest()]).toEqual([expected, expected]);
});

test('a personal plan needs no lookup', async () => {
  expect(await createRouter('plus', 500)()).toEqual(['https://chatgpt.com', undefined]);
});

test.each([
  [503, undefined, 'status 503'],
  [401, undefined, 'rejected the login token'],
  [200, [], 'region is unknown'],
  [200, [{ id: 'work', ...createRouting('https://chatgpt.com.example', 'us') }], 'chatgpt.com.example'],
])('a request is not sent after a lookup with status %d and %j', async (status, accounts, message) => {
  await expect(createRouter('business', status, accounts)()).rejects.toThrow(message);
});
