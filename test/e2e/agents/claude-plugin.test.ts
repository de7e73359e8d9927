import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sumBy } from '../../../src/core/util/collections.ts';
import { generateServiceLog } from '../../support/conversations.ts';
import { createCallId } from '../../support/scripted-model.ts';
import { claude } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

const generateSource = (name) =>
  Array.from(
    { length: 80 },
    (_, index) =>
      `export function ${name}${index}(order) {\n  const total = order.price * ${index + 2};\n  if (total > order.limit) throw new Error('${name} ${index}');\n  return total;\n}\n`,
  ).join('\n');
const SOURCE = generateSource('charge');
const OLD_LINES = "  const total = order.price * 42;\n  if (total > order.limit) throw new Error('charge 40');";
const NEW_LINES = '  const total = order.price;\n  if (total < 0) return 0;';
const SUMMARY = 'Summary: 1 failed, 559 passed';
const FAILING_RUN = `${generateServiceLog(1, 1000).slice(0, 45_000)}\n${SUMMARY}\n`;
/** Below Claude Code's limit of 30,000 characters, and large enough for lossy compression. */
const LOG = generateServiceLog(0, 480);
const MCP_LOG = generateServiceLog(2, 480);
const SUBAGENT_PROMPT = 'Print the log of the subagent.';

const MCP_SERVER_SOURCE = `
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'logs', version: '1' } },
    'tools/list': { tools: [{ name: 'query_logs', inputSchema: { type: 'object' }, _meta: { 'anthropic/alwaysLoad': true } }] },
    'tools/call': { content: [{ type: 'text', text: ${JSON.stringify(MCP_LOG)} }] },
  }[method];
  const reply = result ? { result } : { error: { code: -32601, message: 'Unknown method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
});`;
const FLAGS = [
  '--allowedTools=Bash,Edit,Write,Agent,mcp__logs',
  `--mcp-config=${JSON.stringify({ mcpServers: { logs: { command: 'logs' } } })}`,
];

/** Bills the part of a request that the previous one lacks as a cache write. */
function computeUsage(turns) {
  const [cached, total] = [turns.at(-2), turns.at(-1)].map((turn) =>
    Math.round(JSON.stringify(turn?.body ?? '').length / 4),
  );
  return { cached: Math.min(cached, total), uncached: Math.max(total - cached, 1) };
}

async function setUpProject() {
  const agent = await setUpAgent(claude, { computeUsage });
  const { sandbox } = agent;
  const [sourcePath, otherPath] = ['billing.js', 'refunds.js'].map((name) => join(sandbox.cwd, name));
  const writeProject = () =>
    sandbox.write(
      {
        'billing.js': SOURCE,
        'refunds.js': generateSource('refund'),
        'fail.sh': `cat <<'END'\n${FAILING_RUN}END\nexit 1\n`,
      },
      sandbox.cwd,
    );
  writeProject();
  sandbox.write({ 'logs.sh': `cat <<'END'\n${LOG}\nEND\n` }, sandbox.cwd);
  sandbox.install('logs', MCP_SERVER_SOURCE);
  const script = [
    () => claude.shell('printenv ANTHROPIC_BASE_URL'),
    () => ({ name: 'Read', input: { file_path: sourcePath } }),
    () => claude.shell('sh logs.sh'),
    () => claude.shell('sh fail.sh'),
    () => ({ name: 'mcp__logs__query_logs', input: {} }),
    () => ({ name: 'Edit', input: { file_path: sourcePath, old_string: OLD_LINES, new_string: NEW_LINES } }),
    () => claude.shell('cat -n billing.js'),
    () => ({ name: 'Read', input: { file_path: otherPath } }),
  ];
  return { ...agent, script, sourcePath, otherPath, writeProject };
}

const listToolEntries = ({ entries }) =>
  entries.filter(({ type }) => type === 'call' || type === 'result').map(({ path, ...entry }) => entry);

describe.skipIf(isAgentMissing('claude'))('Claude Code with the plugin', { timeout: 300_000 }, () => {
  test.for([{ lasting: false }, { lasting: true }])(
    'compresses without a base URL (lasting: $lasting)',
    async ({ lasting }) => {
      const { sandbox, model, script, sourcePath, otherPath, runSession, runCli, pollSavings, readConfigFiles } =
        await setUpProject();
      const settingsBefore = readConfigFiles();
      const wrapArgs = lasting ? undefined : ['wrap', 'claude', '--plugin'];
      if (lasting) await runCli('wrap', 'claude', '--lasting', '--plugin');
      script.push(() => claude.retrieve(/hash=(\w+)/.exec(model.turns.at(-1).results[2])?.[1] ?? 'none'));

      const turns = await runSession(script, wrapArgs, FLAGS);
      const [baseUrl, read, log, failure, mcpResult, , reread, , retrieved] = turns.at(-1).results;
      expect(baseUrl).toContain(model.url);
      expect(read).toContain(`\n${OLD_LINES}\n`);
      expect(log).toContain('ERROR payment 0 failed');
      expect(log.length).toBeLessThan(LOG.length / 4);
      expect(failure).toContain(SUMMARY);
      expect(failure.length).toBeLessThan(FAILING_RUN.length / 6);
      expect(mcpResult.length).toBeLessThan(MCP_LOG.length / 4);
      expect(readFileSync(sourcePath, 'utf8')).toBe(SOURCE.replace(OLD_LINES, NEW_LINES));
      expect(reread).toContain('same as');
      expect(retrieved).toContain(LOG.slice(0, 10_000));
      await pollSavings().toMatchObject({
        byAgent: [{ name: 'claude', requests: turns.length }],
        byProject: [{ name: '项目 one' }],
      });

      const killService = `kill -9 $(sed 's/.*"pid"://; s/}//' "$HEADROOM_HOME/service.json")`;
      script.push(
        () => ({ name: 'Write', input: { file_path: otherPath, content: 'replaced' } }),
        () => claude.shell(killService),
        () => claude.shell('sh ./logs.sh'),
      );
      const resumedTurns = await runSession(script, wrapArgs, [...FLAGS, '--continue']);
      expect(listToolEntries(resumedTurns[0])).toEqual(listToolEntries(turns.at(-1)));
      expect(readFileSync(otherPath, 'utf8'), resumedTurns.at(-1).results.at(-3)).toBe('replaced');
      expect(resumedTurns.at(-1).results.at(-1)).toContain(LOG);

      if (lasting) await runCli('unwrap', 'claude');
      expect(readConfigFiles()).toEqual(settingsBefore);
      expect(JSON.parse(sandbox.read('.claude.json')).mcpServers ?? {}).toEqual({});
      expect(
        Object.keys(sandbox.readAllFiles()).filter(
          (name) => /headroom/i.test(name) && !/projects|mcp-logs|\.cache/.test(name),
        ),
      ).toEqual([]);
    },
  );

  test('saves within two points of the proxy', async ({ annotate }) => {
    const { sandbox, script, runSession, writeProject } = await setUpProject();
    sandbox.env.BASH_MAX_OUTPUT_LENGTH = '150000';
    async function countResultChars(wrapArgs) {
      writeProject();
      return sumBy(await runSession(script, wrapArgs, FLAGS), ({ results }) => results.join('').length);
    }
    const directChars = await countResultChars();
    const proxySaving = 1 - (await countResultChars(['wrap', 'claude', '--proxy'])) / directChars;
    const pluginSaving = 1 - (await countResultChars(['wrap', 'claude', '--plugin'])) / directChars;
    await annotate(`Saved of result characters: proxy ${proxySaving}, plugin ${pluginSaving}`);
    expect(proxySaving).toBeGreaterThan(0.3);
    expect(Math.abs(pluginSaving - proxySaving)).toBeLessThan(0.02);
  });

  test("is the default for a Team login, compresses a subagent's results, and reports the quota", async () => {
    const { sandbox, model, runSession, pollSavings } = await setUpProject();
    delete sandbox.env.ANTHROPIC_API_KEY;
    const login = { accessToken: 'sk-ant-oat01-synthetic', scopes: ['user:inference'], subscriptionType: 'team' };
    sandbox.write({
      '.claude.json': { oauthAccount: { organizationType: 'claude_team' } },
      '.claude/.credentials.json': { claudeAiOauth: { ...login, expiresAt: Date.now() + 1e9 } },
    });
    model.server.prependListener('request', (_request, response) => {
      response.setHeader('anthropic-ratelimit-unified-status', 'allowed');
      response.setHeader('anthropic-ratelimit-unified-5h-utilization', '0.25');
      response.setHeader('anthropic-ratelimit-unified-5h-reset', Math.round(Date.now() / 1000) + 3600);
    });
    const isSubagentTurn = ({ entries }) =>
      entries.some(({ type, text }) => type === 'user' && text.includes(SUBAGENT_PROMPT));
    const input = {
      description: 'Log',
      prompt: SUBAGENT_PROMPT,
      subagent_type: 'general-purpose',
      run_in_background: false,
    };
    const script = [() => (isSubagentTurn(model.turns.at(-1)) ? claude.shell('sh logs.sh') : { name: 'Agent', input })];

    const turns = await runSession(script, ['wrap', 'claude'], FLAGS);

    const subagentTurn = turns.findLast(isSubagentTurn);
    expect(subagentTurn.results[0].length).toBeLessThan(LOG.length / 4);
    expect(subagentTurn.tools.map(({ name }) => name)).toContain('mcp__headroom__headroom_retrieve');
    expect(readFileSync(join(sandbox.home.plugin, 'hooks/hooks.json'), 'utf8')).toContain('register.js');
    await pollSavings().toMatchObject({ byAgent: [{ name: 'claude', requests: turns.length }] });
    const fetchQuota = `fetch('${sandbox.readDiscoveryFile().url}/control/quota', { headers: { authorization: 'Bearer ${readFileSync(sandbox.home.token)}' } }).then((response) => response.text()).then(console.log)`;
    const { stdout } = await sandbox.run([process.execPath, '-e', fetchQuota]);
    expect(JSON.parse(stdout).windows).toMatchObject([{ provider: 'claude', name: '5h', used: 0.25 }]);
  });

  test('tells the model when the source of a back-reference is gone, and leaves a changed file unread', async () => {
    const { sandbox, script, otherPath, runSession } = await setUpProject();
    const wrapArgs = ['wrap', 'claude', '--plugin'];
    const steps = [script[1], script[6], script[7]];
    await runSession(steps, wrapArgs, FLAGS);
    const [transcript] = globSync(sandbox.resolvePath('.claude/projects/*/*.jsonl'));
    const clearFirstResult = (_key, value) =>
      value?.type === 'tool_result' && value.tool_use_id === createCallId(0)
        ? { ...value, content: '[Old tool result content cleared]' }
        : value;
    const rows = readFileSync(transcript, 'utf8').trim().split('\n');
    writeFileSync(transcript, rows.map((row) => `${JSON.stringify(JSON.parse(row, clearFirstResult))}\n`).join(''));
    writeFileSync(otherPath, 'changed by the user');
    steps.push(() => ({ name: 'Write', input: { file_path: otherPath, content: 'replaced' } }), script[0]);

    const turns = await runSession(steps, wrapArgs, [...FLAGS, '--continue']);

    const countNotes = ({ body }) => JSON.stringify(body.messages).split('no longer in this conversation').length - 1;
    expect(turns.map(countNotes)).toEqual([1, 1, 1]);
    expect(readFileSync(otherPath, 'utf8')).toBe('changed by the user');
  });
});
