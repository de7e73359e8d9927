import { expect, test } from 'vitest';
import { formatSavingsReport } from '../../../src/main/reports/savings.ts';
import { REQUEST_FORMATS, RETRIEVE_TOOL_NAME } from '../../support/conversations.ts';
import { OPENCODE_HEADERS, TRACKER_TOOLS } from '../../support/extras.ts';
import { startProxy } from '../../support/service.ts';

const TOOLS = [
  ...['bash', 'read', 'edit', RETRIEVE_TOOL_NAME].map((name) => ({ name, input_schema: { type: 'object' } })),
  ...TRACKER_TOOLS.map(({ name, description, inputSchema }) => ({
    name: `tracker_${name}`,
    description,
    input_schema: inputSchema,
  })),
];
const USED_TOOL_NAME = 'tracker_create_issue';
const createStep = (name) => ({ id: name, name, input: {}, result: 'ok' });
const usage = { input_tokens: 5, cache_read_input_tokens: 20_000, output_tokens: 10 };
const searchBlock = {
  type: 'server_tool_use',
  id: 'srvtoolu_1',
  name: 'tool_search_tool_bm25',
  input: { query: 'issue' },
};

async function startDeferralProxy(toolDeferral, content = []) {
  const respond = (_request, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ type: 'message', role: 'assistant', content, usage }));
  const proxy = await startProxy({ respond });
  proxy.settings.set('toolDeferral', toolDeferral);
  async function sendRequest(question, steps = [], { headers = OPENCODE_HEADERS, ...changes } = {}) {
    const body = { ...REQUEST_FORMATS.anthropic.request(steps, { question }), tools: TOOLS, ...changes };
    return (await proxy.forwardRequest('/v1/messages', body, headers)).json;
  }
  async function waitForSavings(requestCount) {
    const getSavings = () => proxy.tenantContext.ledger.callWorker('savings', 'today');
    await expect.poll(async () => (await getSavings()).totals.requests, { timeout: 20_000 }).toBe(requestCount);
    return getSavings();
  }
  return { proxy, sendRequest, waitForSavings };
}

const listLoadedToolNames = ({ tools }) => tools.filter((tool) => !tool.defer_loading).map(({ name }) => name);
const CORE_TOOL_NAMES = ['tool_search_tool_bm25', 'bash', 'read', 'edit', RETRIEVE_TOOL_NAME];

test('defers rarely called tools, and keeps that set for the rest of the conversation', async () => {
  const { proxy, sendRequest, waitForSavings } = await startDeferralProxy(true);
  const first = await sendRequest('One');
  expect(listLoadedToolNames(first)).toEqual(CORE_TOOL_NAMES);
  expect(first.tools.slice(1).map(({ defer_loading, ...tool }) => tool)).toEqual(TOOLS);
  expect(first.system[0].text).toContain(USED_TOOL_NAME);

  for (const question of ['Two', 'Three']) await sendRequest(question, [createStep(USED_TOOL_NAME)]);
  await waitForSavings(3);
  expect(listLoadedToolNames(await sendRequest('Four'))).toEqual([...CORE_TOOL_NAMES, USED_TOOL_NAME]);

  proxy.settings.set('toolDeferral', false);
  expect(await sendRequest('One', [createStep(USED_TOOL_NAME)])).toMatchObject({
    tools: first.tools,
    system: first.system,
  });
  expect((await sendRequest('Five')).tools).toEqual(TOOLS);
});

test('restores the search blocks that the client drops, only in the same conversation', async () => {
  const searchResult = {
    type: 'tool_search_tool_search_result',
    tool_references: [{ type: 'tool_reference', tool_name: USED_TOOL_NAME }],
  };
  const content = [
    { type: 'thinking', thinking: 'I need a tool', signature: 'c2ln' },
    searchBlock,
    { type: 'tool_search_tool_result', tool_use_id: searchBlock.id, content: searchResult },
    { type: 'tool_use', id: USED_TOOL_NAME, name: USED_TOOL_NAME, input: {} },
  ];
  const { sendRequest } = await startDeferralProxy(true, content);
  await sendRequest('One');
  expect((await sendRequest('One', [createStep(USED_TOOL_NAME)])).messages[1]).toEqual({ role: 'assistant', content });
  expect((await sendRequest('Another', [createStep(USED_TOOL_NAME)])).messages[1].content).toEqual(content.slice(-1));
});

test.for([
  ['a client that may not support search blocks', { headers: { ...OPENCODE_HEADERS, 'user-agent': 'my-app/1.0' } }],
  ['another provider', { headers: { ...OPENCODE_HEADERS, 'x-api-key': 'sk-or-made-up' } }],
  ['an old model', { model: 'claude-3-5-haiku-20241022' }],
  ['few tools', { tools: TOOLS.slice(0, 12) }],
  ['a client that defers tools itself', { tools: [...TOOLS, { name: 'late', defer_loading: true }] }],
])('defers nothing for %s', async ([, changes]) => {
  const sent = await (await startDeferralProxy(true)).sendRequest('One', [], changes);
  expect([sent.tools, sent.system]).toEqual([changes.tools ?? TOOLS, undefined]);
});

test('never defers a tool that has a cache breakpoint or is forced by tool_choice', async () => {
  const tools = TOOLS.with(-1, { ...TOOLS.at(-1), cache_control: { type: 'ephemeral' } });
  const sent = await (await startDeferralProxy(true)).sendRequest('One', [], {
    tools,
    tool_choice: { type: 'tool', name: USED_TOOL_NAME },
  });
  expect(listLoadedToolNames(sent)).toEqual([...CORE_TOOL_NAMES, USED_TOOL_NAME, TOOLS.at(-1).name]);
});

test('reports potential savings outside the net when disabled, and searches as a cost when enabled', async () => {
  const disabled = await startDeferralProxy(false);
  await disabled.sendRequest('One');
  const disabledReport = await disabled.waitForSavings(1);
  expect(disabledReport.totals.tokens.extras).toBe(0);
  expect(formatSavingsReport(disabledReport)).toContain('Tool deferral would have saved about $0.00');

  const enabled = await startDeferralProxy(true, [searchBlock]);
  await enabled.sendRequest('One');
  const { extras, totals } = await enabled.waitForSavings(1);
  expect(extras.deferred.tokens).toBe(disabledReport.extras.deferrable.tokens);
  expect(extras.searches).toMatchObject({ count: 1, tokens: -20_065 });
  expect(totals.usd.extras).toBeCloseTo(extras.deferred.usd + extras.searches.usd, 8);
  expect(extras.deferrable.tokens).toBe(0);
});
