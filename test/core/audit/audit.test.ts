import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { extractQuotedLines } from '../../../src/core/audit/edits.ts';
import { auditTranscripts } from '../../../src/core/audit/index.ts';
import { PriceTable } from '../../../src/core/ledger/prices.ts';
import { loadTokenCounter } from '../../../src/core/tokens/count.ts';
import { findTranscripts } from '../../../src/core/transcripts/discovery.ts';
import { runHeadroom, spawnProxy } from '../../support/cli.ts';
import { createLogStep, generateServiceLog, sendConversation } from '../../support/conversations.ts';
import { connectMcpClient } from '../../support/mcp.ts';
import { callServiceUrl, createTempDataPaths, createTempDirectory, startProxy } from '../../support/service.ts';
import { TRANSCRIPT_WRITERS } from '../../support/transcripts.ts';

const LOG_STEPS = [createLogStep(0), createLogStep(1), createLogStep(2)];
const SMALL_STEP = { name: 'Bash', input: { command: 'pwd' }, result: '/work/shop' };

async function auditSteps(steps, { agent = 'claude', session, ...options } = {}) {
  const discovery = await findTranscripts([TRANSCRIPT_WRITERS[agent](createTempDirectory(), steps, session)]);
  return auditTranscripts(discovery, { level: 'balanced', prices: new PriceTable(), ...options });
}

test.for(Object.keys(TRANSCRIPT_WRITERS))(
  '%s: logs would have cost less, and the parts add up to the bill',
  async (agent) => {
    const { bill, spending, savedByKind } = await auditSteps(LOG_STEPS, { agent });
    expect(bill.requests).toBe(4);
    expect(bill.share).toBeGreaterThan(0.5);
    expect(bill.share).toBeLessThan(0.8);
    expect(spending.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(bill.without.usd, 4);
    expect(spending[0].name).toBe('Logs');
    expect(savedByKind.map(({ name }) => name)).toEqual(['log']);
  },
);

test('lists a result under the same kind in the spending and the savings', async () => {
  const step = { ...createLogStep(0), input: { command: './serve.sh' } };
  const { spending, savedByKind } = await auditSteps([step, SMALL_STEP]);
  expect(savedByKind).toMatchObject([{ name: 'log' }]);
  expect(spending.find(({ name }) => name === 'Logs').usd).toBeGreaterThan(savedByKind[0].usd);
});

test("reports a higher bill from Headroom's tool declarations when nothing is compressed", async () => {
  expect((await auditSteps([SMALL_STEP, SMALL_STEP])).bill.share).toBeLessThan(0);
});

test.for([
  ['claude', /retrieve/],
  ['opencode', /headroom/],
])('charges %s approximately the tokens that the MCP server declares', async ([agent, sentToolPattern]) => {
  const { tools } = await (await connectMcpClient(createTempDataPaths())).listTools();
  const declared = tools.flatMap(({ name, description, inputSchema }) =>
    sentToolPattern.test(name) ? { name, description, inputSchema } : [],
  );
  const { bill } = await auditSteps([], { agent });
  const ratio = (bill.with.tokens - bill.without.tokens) / (await loadTokenCounter())(JSON.stringify(declared));
  // Agents prefix each tool name with the server name, and add their own fields.
  expect(Math.abs(ratio - 1)).toBeLessThan(0.15);
});

test('reports an unpriced model in tokens', async () => {
  const { bill, unpricedModels } = await auditSteps(LOG_STEPS, { session: { model: 'unknown-model' } });
  expect(unpricedModels).toEqual(['unknown-model']);
  expect(bill.without.usd).toBeNull();
  expect(bill.share).toBeGreaterThan(0.3);
});

test('prices a cache expiry as a write instead of a read', async () => {
  const { expiry } = await auditSteps([SMALL_STEP, { ...SMALL_STEP, pauseMs: 600_000 }]);
  expect(expiry).toEqual({ misses: 1, tokens: 12_000, usd: 0.0414 });
});

test('counts only declared, non-deferred, uncalled tools as unused', async () => {
  const description = 'Does a thing. '.repeat(100);
  const tools = [{ name: 'Bash' }, { name: 'Notebook', description }, { name: 'Later', defer_loading: true }];
  const { unusedTools } = await auditSteps([SMALL_STEP], { session: { tools } });
  expect(unusedTools.tools).toMatchObject([{ name: 'Notebook', agent: 'claude' }]);
  expect(unusedTools.tokens).toBeGreaterThan(2 * 300);
  expect((await auditSteps([SMALL_STEP])).unusedTools).toBeNull();
});

test('flags an edit only if it quotes an omitted line', async () => {
  const lines = generateServiceLog(0).split('\n');
  const createEditStep = (line) => ({
    name: 'Edit',
    input: { file_path: 'shop.log', old_string: line },
    result: 'Done.',
  });
  const steps = [createLogStep(0), createEditStep(lines[200]), createEditStep(lines[100])];
  expect((await auditSteps(steps)).edits).toMatchObject({
    checked: 2,
    lacking: 1,
    examples: [{ edit: 'Edit of shop.log', hiddenBy: '`kubectl logs shop-0`', lines: 1 }],
  });
  expect((await auditSteps(steps, { level: 'lossless' })).edits.lacking).toBe(0);
});

test('extracts context and removed lines from a patch, also inside a script', () => {
  const patch = '*** Begin Patch\n@@\n \tconst kept = "a";\n-\treturn before;\n+\treturn after;\n*** End Patch';
  for (const input of [patch, `await tools.apply_patch(${JSON.stringify(patch)})`]) {
    expect(extractQuotedLines({ name: 'exec', input })).toEqual(['const kept = "a";', 'return before;']);
  }
});

test('does not credit a proxied session twice', async () => {
  const proxy = await startProxy();
  const sent = await sendConversation(
    proxy,
    LOG_STEPS.map((step, index) => ({ ...step, id: `call_x7k2m9q4z1_${index}` })),
  );
  const direct = await auditSteps(LOG_STEPS);
  TRANSCRIPT_WRITERS.claude(
    proxy.home.directory,
    LOG_STEPS.map((step, index) => ({ ...step, billedAs: sent[index] })),
    { id: 'x7k2m9q4z1' },
  );
  const { bill, alreadyThrough } = JSON.parse(runHeadroom(proxy.home, ['audit', '--json']).stdout);
  expect(alreadyThrough).toBe(3);
  expect(Math.abs(bill.share - direct.bill.share)).toBeLessThan(0.02);
});

test('writes no file, and lists the searched paths when there is no transcript', () => {
  const home = createTempDataPaths();
  const missing = runHeadroom(home, ['audit']);
  expect(missing.status).toBe(1);
  expect(missing.stderr).toMatch(/Looked in .*\.claude.*\.codex.*\.gemini.*opencode/);
  expect(runHeadroom(home, ['audit', 'no-such-directory']).stderr).toContain('does not exist');

  TRANSCRIPT_WRITERS.codex(home.directory, LOG_STEPS);
  expect(runHeadroom(home, ['audit']).stdout).toMatch(/the bill would have been \d\d\.\d% less/);
  expect(readdirSync(home.directory)).toEqual(['.codex']);
});

test('returns the same report from the service, and runs only on request', async () => {
  const home = createTempDataPaths();
  TRANSCRIPT_WRITERS.opencode(home.directory, LOG_STEPS);
  const route = `${(await spawnProxy(home, [])).url}/control/audit`;
  const getState = () => callServiceUrl(home, route);
  expect(await getState()).toEqual({ state: 'idle' });
  expect(await callServiceUrl(home, route, 'POST')).toMatchObject({ state: 'running' });
  await expect.poll(getState, { timeout: 25_000 }).toMatchObject({ state: 'done' });
  expect((await getState()).report).toEqual(JSON.parse(runHeadroom(home, ['audit', '--json']).stdout));
});
