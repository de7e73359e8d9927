import { describe, expect, it } from 'vitest';
import { callService } from '../../../src/main/client/index.ts';
import { findMarkerHash, generateServiceLog } from '../../support/conversations.ts';
import { startProxy } from '../../support/service.ts';

const SOURCE = Array.from(
  { length: 120 },
  (_, index) => `${index + 1}\tconst rate${index} = lookup('${index * 7}');`,
).join('\n');
const READ = { name: 'Read', input: { file_path: '/shop/rates.js' }, text: SOURCE };
const REREAD = { name: 'Bash', input: { command: 'cat -n rates.js' }, text: SOURCE };
const LOG = { name: 'Bash', input: { command: 'kubectl logs shop' }, text: generateServiceLog() };
const USAGE = { model: 'claude-sonnet-5-5', input_tokens: 3, output_tokens: 20, cache_creation_input_tokens: 9000 };

/** Acts as the plugin does: it stores each result as the service returns it. */
async function startSession(fields = {}) {
  const session = { proxy: await startProxy(), messages: [{ role: 'user', content: 'Find the bug.' }] };
  const call = (route, input) => callService(session.proxy.home, session.proxy.url, route, input);
  const post = (name) =>
    call(`POST /control/plugin/${name}`, {
      messages: session.messages,
      sessionId: 'session',
      project: 'shop',
      model: USAGE.model,
      canRetrieve: true,
      usesLongCacheTtl: false,
      ...fields,
    });
  let callCount = 0;
  async function appendResult({ name, input, text }) {
    const id = `toolu_01AbCdEfGh${callCount++}`;
    const block = { type: 'tool_result', tool_use_id: id, content: text };
    session.messages.push(
      { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
      { role: 'user', content: [block] },
    );
    block.content = (await post('results')).edits[0]?.text ?? text;
    return block;
  }
  async function sendRequest(usage = USAGE) {
    const { requestId, notes } = await post('requests');
    await call('POST /control/plugin/responses', { requestId, usage, rateLimits: [] });
    return notes;
  }
  async function restartService() {
    await session.proxy.close();
    session.proxy = await startProxy({ home: session.proxy.home });
  }
  const getSavings = async () => (await call('GET /control/savings', { period: 'today' })).byAgent[0];
  return Object.assign(session, { call, appendResult, sendRequest, restartService, getSavings });
}

describe("the plugin's routes", () => {
  it('records a titled conversation under the id of its session', async () => {
    const { call, appendResult, sendRequest } = await startSession({ canRetrieve: false });
    await appendResult(READ);
    await sendRequest();
    const { id } = await call('GET /control/sessions/:id', { id: 'session' });
    expect(await call('GET /control/conversations/:id', { id })).toMatchObject({
      title: 'Find the bug.',
      role: 'main',
      contextTokens: 9003,
      context: [{ type: 'unseen' }, { tool: 'Read' }, {}, {}],
    });
  });

  it('refers to an earlier result after a restart, and not after a rewind', async () => {
    const { messages, appendResult, restartService } = await startSession();
    await appendResult(READ);
    await restartService();
    expect((await appendResult(REREAD)).content).toContain('same as');
    messages.splice(1);
    expect((await appendResult(REREAD)).content).not.toContain('same as');
  });

  it('returns one note for a back-reference whose source a compaction removed', async () => {
    const { messages, call, appendResult, sendRequest } = await startSession();
    await appendResult(READ);
    await appendResult(REREAD);
    expect(await sendRequest()).toEqual([]);
    messages.splice(0, 3, { role: 'user', content: 'Summary of the conversation.' });
    const [note] = await sendRequest();
    const hash = /hash=(\w+)/.exec(note)[1];
    expect((await call('GET /control/originals/:hash', { hash })).text).toBe(SOURCE);
    messages.push({ role: 'user', content: `<system-reminder>${note}</system-reminder>` });
    expect(await sendRequest()).toEqual([]);
  });

  it('counts a compressed result once, and its saving on every request, also with a reminder appended', async () => {
    const { appendResult, sendRequest, restartService, getSavings } = await startSession();
    const block = await appendResult(LOG);
    await sendRequest();
    const firstSavings = await getSavings();
    block.content += '\n\n<system-reminder>Use the task list.</system-reminder>';
    await restartService();
    await sendRequest({ ...USAGE, cache_read_input_tokens: 9000, cache_creation_input_tokens: 0 });
    const savings = await getSavings();
    expect(savings).toMatchObject({ name: 'claude', requests: 2, shortened: 1 });
    expect(savings.tokens.net / firstSavings.tokens.net).toBeCloseTo(2, 0);
  });

  it('records no saving for a result that was stored before the service answered', async () => {
    const { appendResult, sendRequest, getSavings } = await startSession();
    (await appendResult(LOG)).content = LOG.text;
    await sendRequest();
    const savings = await getSavings();
    expect(savings).toMatchObject({ requests: 1, shortened: 0 });
    expect(savings.tokens.net).toBeLessThanOrEqual(0);
  });

  it('returns the result of a repeated call unchanged', async () => {
    const { appendResult } = await startSession();
    expect(findMarkerHash((await appendResult(LOG)).content)).toBeDefined();
    expect((await appendResult(LOG)).content).toBe(LOG.text);
  });

  it('omits nothing and refers to nothing for a model that cannot retrieve', async () => {
    const { appendResult } = await startSession({ canRetrieve: false });
    for (const step of [LOG, READ, REREAD]) expect((await appendResult(step)).content).not.toMatch(/hash=|same as/);
  });

  it('rejects a body without messages, and a request without the token', async () => {
    const { call, proxy } = await startSession();
    await expect(call('POST /control/plugin/results', {})).rejects.toThrow('messages');
    expect((await proxy.post('/control/plugin/results', {})).status).toBe(401);
  });
});
