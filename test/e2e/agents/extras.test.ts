import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { OUTPUT_SHAPER_PROMPTS } from '../../../src/core/extras/output-shaper.ts';
import { loadTokenCounter } from '../../../src/core/tokens/count.ts';
import { TRACKER_TOOLS } from '../../support/extras.ts';
import { claude, codex, opencode } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

const COMMANDS = ['echo one', 'echo two', 'ls no-such-directory', 'echo three'];
const createShellScript = ({ shell }, commands = COMMANDS) => commands.map((command) => () => shell(command));
const countShapingPrompts = ({ body }) => JSON.stringify(body).split(OUTPUT_SHAPER_PROMPTS[2]).length - 1;

async function setUpWithShaping(agent, modelOptions) {
  const harness = await setUpAgent(agent, modelOptions);
  const setExtrasEnabled = async (value) => {
    for (const key of ['outputShaper', 'effortRouting']) await harness.runCli('config', 'set', key, String(value));
  };
  await setExtrasEnabled(true);
  /** Simulates a service crash and disables the extras. The conversation's prefix must not change. */
  const crashAndDisable = () => harness.sandbox.killService().then(() => setExtrasEnabled(false));
  return { ...harness, crashAndDisable };
}

test.skipIf(isAgentMissing('claude'))('Claude Code keeps the shaping instruction when it resumes', async () => {
  const { runSession, crashAndDisable } = await setUpWithShaping(claude);
  const firstTurns = await runSession(createShellScript(claude), ['wrap', 'claude']);
  await crashAndDisable();
  const turns = [...firstTurns, ...(await runSession([], ['wrap', 'claude'], ['--continue']))];

  expect(turns.map(countShapingPrompts)).toEqual([1, 1, 1, 1, 1, 1]);
  for (const { body } of turns) expect(body.system.slice(1)).toEqual(firstTurns[0].body.system.slice(1));
  expect((await runSession([], ['wrap', 'claude'])).map(countShapingPrompts)).toEqual([0]);
});

describe.skipIf(isAgentMissing('codex')).for([true, false])('Codex (WebSocket: %s)', (webSocket) => {
  test('keeps the shaping instruction and the effort updates when it resumes', async () => {
    const agent = {
      ...codex,
      files: () => ({ '.codex/config.toml': 'check_for_update_on_startup = false\n' }),
      args: ['-c', 'model_reasoning_effort="high"', ...codex.args],
    };
    const { runSession, crashAndDisable, pollSavings } = await setUpWithShaping(agent, { webSocket });
    const firstTurns = await runSession(createShellScript(codex), ['wrap', 'codex']);
    await pollSavings().toMatchObject({ extras: { shapedRequests: 5, loweredRequests: 3 } });
    await crashAndDisable();
    agent.args.splice(-1, 0, 'resume', '--last');
    const turns = [...firstTurns, ...(await runSession([], ['wrap', 'codex']))];

    const getEffort = ({ body }) =>
      (body.input.findLast(({ type }) => type === 'configuration_update') ?? body).reasoning.effort;
    expect(turns.map(getEffort)).toEqual(['high', 'low', 'low', 'high', 'low', 'high']);
    expect(turns.map(countShapingPrompts)).toEqual([1, 1, 1, 1, 1, 1]);
    const getInputLayout = ({ body }) =>
      body.input.map(({ type, role, call_id, reasoning }) => [type, role, call_id, reasoning]);
    for (const turn of firstTurns)
      expect(getInputLayout(turns.at(-1)).slice(0, turn.body.input.length)).toEqual(getInputLayout(turn));
  });
});

const TRACKER_SERVER_SOURCE = `
const tools = ${JSON.stringify(TRACKER_TOOLS)};
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'tracker', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'Done: ' + params?.name + ' ' + params?.arguments?.id }] },
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

const DEFERRED_TOOL_NAME = 'tracker_archive_ticket';
const TOOL_SEARCH_BLOCKS = [
  { type: 'server_tool_use', id: 'srvtoolu_1', name: 'tool_search_tool_bm25', input: { query: 'archive a ticket' } },
  {
    type: 'tool_search_tool_result',
    tool_use_id: 'srvtoolu_1',
    content: {
      type: 'tool_search_tool_search_result',
      tool_references: [{ type: 'tool_reference', tool_name: DEFERRED_TOOL_NAME }],
    },
  },
];

test.skipIf(isAgentMissing('opencode'))(
  'OpenCode with 100 MCP tools loads 70% fewer schema tokens, and can call a deferred tool',
  async () => {
    const { sandbox, runSession, runCli, pollSavings } = await setUpAgent({ ...opencode, files: undefined });
    const mcp = { tracker: { type: 'local', command: ['node', join(sandbox.cwd, 'tracker.cjs')] } };
    sandbox.write({ 'tracker.cjs': TRACKER_SERVER_SOURCE, 'opencode.json': { mcp, share: 'disabled' } }, sandbox.cwd);
    const [baselineTurn] = await runSession([], ['wrap', 'opencode']);
    await pollSavings().toMatchObject({ extras: { deferrable: { count: 1 } } });
    await sandbox.killService();
    await runCli('config', 'set', 'toolDeferral', 'true');
    const script = [
      () => ({ name: DEFERRED_TOOL_NAME, input: { id: 'T-7' }, before: TOOL_SEARCH_BLOCKS }),
      () => opencode.shell('echo one'),
    ];
    const firstTurns = await runSession(script, ['wrap', 'opencode']);
    await pollSavings().toMatchObject({ extras: { searches: { count: 1 }, deferred: { count: 3 } } });
    await sandbox.killService();
    const turns = [...firstTurns, ...(await runSession([], ['wrap', 'opencode'], ['--continue']))];

    const countTokens = await loadTokenCounter();
    const countPromptTokens = ({ body: { tools, system } }) =>
      countTokens(JSON.stringify([tools.filter((tool) => !tool.defer_loading), system]));
    const schemaTokens = countTokens(JSON.stringify(baselineTurn.body.tools));
    expect((countPromptTokens(baselineTurn) - countPromptTokens(turns[0])) / schemaTokens).toBeGreaterThan(0.7);
    expect(turns[0].body.tools.find(({ name }) => name === DEFERRED_TOOL_NAME).defer_loading).toBe(true);
    expect(turns.at(-1).results[0]).toBe('Done: archive_ticket T-7');
    for (const { body } of turns.slice(1)) {
      expect(body.tools).toEqual(turns[0].body.tools);
      expect(body.messages[1].content.slice(0, 2)).toMatchObject(TOOL_SEARCH_BLOCKS);
    }
  },
);
