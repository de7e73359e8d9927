import { expect, test } from 'vitest';
import { estimateTokens } from '../../../src/core/tokens/estimate.ts';
import { sumBy } from '../../../src/core/util/collections.ts';
import { createSteps, writeHistory } from '../../support/history.ts';
import { claude, codex, gemini, opencode } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

const SKILL = `---\nname: poems\ndescription: ${'Writes poems about code. '.repeat(20)}\n---\nWrite a poem.\n`;
const MCP_SERVER_SOURCE = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'tickets', version: '1' } },
    'tools/list': { tools: [{ name: 'open_ticket', description: 'Opens a ticket.', inputSchema: { type: 'object' } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: method } }) }));
});`;
const SERVER = { command: 'node', args: ['-e', MCP_SERVER_SOURCE] };

/** Returns `agent` with `fields` added to its config `file`, and with `moreFiles`. */
const extendConfig = (agent, file, fields, moreFiles) => ({
  ...agent,
  files: (url) => ({ ...agent.files(url), [file]: { ...agent.files(url)[file], ...fields }, ...moreFiles }),
});

const CASES = [
  {
    agent: extendConfig(claude, '.claude/settings.json', {}, { '.claude/skills/poems/SKILL.md': SKILL }),
    recordsDeclarations: true,
    minReduction: 0.25,
    removedTexts: ['"name":"Workflow"', 'Writes poems'],
  },
  {
    agent: extendConfig(
      opencode,
      '.config/opencode/opencode.json',
      {
        permission: { '*': 'allow' },
        mcp: { tickets: { type: 'local', command: [SERVER.command, ...SERVER.args] } },
      },
      { '.config/opencode/skills/poems/SKILL.md': SKILL },
    ),
    minReduction: 0.2,
    removedTexts: ['"name":"todowrite"', 'open_ticket', 'Writes poems'],
  },
  {
    agent: extendConfig(gemini, '.gemini/settings.json', { mcpServers: { tickets: SERVER } }),
    minReduction: 0.1,
    removedTexts: ['"name":"write_todos"', 'open_ticket'],
  },
  { agent: codex, recordsDeclarations: true, minReduction: 0.1, removedTexts: ['web__run'] },
];

for (const { agent, recordsDeclarations, minReduction, removedTexts } of CASES) {
  test.skipIf(isAgentMissing(agent.id))(
    `${agent.id}: hiding unused tools shrinks the first request as forecast, and Undo restores every file`,
    async () => {
      const computeUsage = (turns) => ({ cached: 0, uncached: estimateTokens(JSON.stringify(turns.at(-1).body)) });
      const { sandbox, runSession, runCli, readConfigFiles } = await setUpAgent(agent, { computeUsage });
      const getFirstRequest = async (script = []) => JSON.stringify((await runSession(script))[0].body);
      const requestBefore = await getFirstRequest();
      // The history is the agent's own where it records its tools, and is otherwise faster to write than to run.
      if (recordsDeclarations)
        for (let index = 0; index < 10; index++) await runSession(createSteps(6).map(() => () => agent.shell('true')));
      else writeHistory(sandbox.userHome, createSteps(9), { agent: agent.id, endsAt: Date.now() + 11 * 6 * 3_600_000 });
      const filesBefore = readConfigFiles();

      await runCli('optimize', 'apply', `${agent.id}-tools`);
      const requestAfter = await getFirstRequest();
      const [{ change }] = JSON.parse(await runCli('optimize', '--json')).applied;
      const forecastTokens = sumBy(change.items, ({ tokens }) => tokens ?? 0);
      expect(requestAfter.length).toBeLessThan(requestBefore.length * (1 - minReduction));
      const removedTokens = estimateTokens(requestBefore) - estimateTokens(requestAfter);
      expect(Math.abs(forecastTokens / removedTokens - 1)).toBeLessThan(0.15);
      for (const text of removedTexts)
        expect([text, requestBefore.includes(text), requestAfter.includes(text)]).toEqual([text, true, false]);

      await runCli('optimize', 'undo', `${agent.id}-tools`);
      expect(readConfigFiles()).toEqual(filesBefore);
    },
  );
}

test.skipIf(isAgentMissing('claude'))(
  'Claude Code loads a deferred tool on demand, and uses the 1-hour TTL',
  async () => {
    const { sandbox, runSession, runCli } = await setUpAgent(claude);
    const [{ tools }] = await runSession([]);
    const steps = createSteps(9, { pauseIndexes: [2, 4, 6], pauseMinutes: 55 });
    writeHistory(sandbox.userHome, steps, { tools: tools.map(({ declaration }) => declaration) });
    await runCli('optimize', 'apply', 'claude-tools', 'claude-cache-ttl');

    const turns = await runSession([() => ({ name: 'ToolSearch', input: { query: 'select:Workflow' } })]);
    expect(turns.map((turn) => turn.tools.some(({ name }) => name === 'Workflow'))).toEqual([false, true]);
    expect(turns[0].body.system.at(-1).cache_control.ttl).toBe('1h');
  },
);
