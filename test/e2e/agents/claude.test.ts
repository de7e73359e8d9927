import { describe, expect, test } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { claude } from './support/agents.ts';
import { createRetrievalScript, expectCompressedThenRetrieved, isAgentMissing, setUpAgent } from './support/harness.ts';

/** An MCP server that declares 100 tools. */
const MCP_SERVER_SOURCE = `
const tools = Array.from({ length: 100 }, (_, index) => ({
  name: 'tool_' + index, description: 'Does thing ' + index, inputSchema: { type: 'object' },
}));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'many', version: '1' };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: 'Unknown method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});`;

const withoutGateway = { ...claude, files: () => ({ '.claude/settings.json': { cleanupPeriodDays: 20 } }) };
const getAgentToolNames = ({ tools }) =>
  tools
    .map(({ name }) => name)
    .filter((name) => !name.includes('headroom'))
    .sort();

describe.skipIf(isAgentMissing('claude'))('Claude Code', () => {
  test('without a gateway: compresses, retrieves, records the project, and changes no setting', async () => {
    const { sandbox, runSession, pollSavings, readConfigFiles } = await setUpAgent(withoutGateway);
    const settingsBefore = readConfigFiles();

    expectCompressedThenRetrieved(await runSession(createRetrievalScript(claude), ['wrap', 'claude']));

    expect(readConfigFiles()).toEqual(settingsBefore);
    expect(sandbox.read('.claude.json')).not.toContain(CLI_SCRIPT_PATH);
    await pollSavings().toMatchObject({ byAgent: [{ name: 'claude' }], byProject: [{ name: '项目 one' }] });
  });

  test("preserves the beta headers, the user's --settings, and the deferral of 100 MCP tools", async () => {
    const { sandbox, model, runSession } = await setUpAgent(withoutGateway);
    sandbox.install('many', MCP_SERVER_SOURCE);
    const createFlags = (env) => [
      `--mcp-config=${JSON.stringify({ mcpServers: { many: { command: 'many' } } })}`,
      `--settings=${JSON.stringify({ model: 'claude-sonnet-4-6[1m]', env })}`,
    ];
    const [directTurn] = await runSession([], undefined, createFlags({ ANTHROPIC_BASE_URL: model.url }));
    const [wrappedTurn] = await runSession([], ['wrap', 'claude'], createFlags({}));

    expect(wrappedTurn.body.model).toBe('claude-sonnet-4-6');
    expect(wrappedTurn.headers['anthropic-beta']).toBe(directTurn.headers['anthropic-beta']);
    expect(getAgentToolNames(wrappedTurn)).toEqual(getAgentToolNames(directTurn));
    expect(getAgentToolNames(wrappedTurn)).not.toContain('mcp__many__tool_99');
    expect(JSON.stringify(wrappedTurn.body)).toContain('mcp__many__tool_99');
  });

  test('an open session follows a persistent wrap at once, with its programs, and loses no text', async () => {
    const { sandbox, runSession, pollSavings } = await setUpAgent(claude);
    const script = [
      // Claude Code applies a settings file after it has been stable for a moment.
      () => claude.shell(`node '${CLI_SCRIPT_PATH}' wrap claude --lasting --proxy && sleep 5`),
      () => claude.shell('printenv ANTHROPIC_BASE_URL'),
      () => claude.shell('sh logs.sh'),
    ];
    const { results, tools } = (await runSession(script)).at(-1);

    expect(results[0]).toContain('Open sessions');
    expect(results[1]).toContain(sandbox.readDiscoveryFile().url);
    await pollSavings().toMatchObject({ byAgent: [{ name: 'claude' }] });
    // Without a restart it has no retrieve tool, so nothing may be omitted.
    expect(tools.map(({ name }) => name)).not.toContain('mcp__headroom__headroom_retrieve');
    expect(results[2]).not.toContain('hash=');
  });

  test('--serena adds a server for that launch only', async () => {
    const { sandbox, runSession } = await setUpAgent(claude);
    sandbox.install('serena', MCP_SERVER_SOURCE);
    const [wrappedTurn] = await runSession([], ['wrap', 'claude', '--serena']);
    const [nextLaunchTurn] = await runSession([], ['wrap', 'claude']);
    expect(JSON.stringify(wrappedTurn.body)).toContain('mcp__serena__tool_0');
    expect(JSON.stringify(nextLaunchTurn.body)).not.toContain('mcp__serena__');
  });
});
