import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { countRunningAgents } from '../../../src/main/agents/process-markers.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createJsonResponder } from '../../support/proxy.ts';
import { createSandboxWithStubAgent } from './support.ts';

describe('headroom wrap', () => {
  test("starts the service, returns the agent's exit code, and leaves no files", async () => {
    const { sandbox, provider, runCli } = await createSandboxWithStubAgent();
    const before = sandbox.readAllFiles();
    expect(await runCli(['wrap', 'Claude'], { STATUS: '7' })).toMatchObject({ status: 7, stdout: '{}\n' });
    expect(provider.received[0].url).toBe('/v1/messages');
    expect(sandbox.readAllFiles()).toEqual(before);
    expect(readdirSync(sandbox.home.running)).toEqual([]);
  });

  test('prints three lines on what the launch saved, without the earlier launches', async () => {
    const usage = { input_tokens: 0, cache_creation_input_tokens: 4000 };
    const { sandbox, url, runCli } = await createSandboxWithStubAgent(createJsonResponder({ usage }));
    const { path, request } = REQUEST_FORMATS.anthropic;
    const runAgent = (stepCounts, env) => {
      const bodies = stepCounts.map((count) => JSON.stringify(request([1, 2, 3].slice(0, count).map(createLogStep))));
      const source = `(async () => { for (const body of ${JSON.stringify(bodies)})
        await (await fetch(process.env.ANTHROPIC_BASE_URL + '${path}', { method: 'POST', body })).text(); })()`;
      sandbox.install('agent', source);
      return runCli(['wrap', '--', 'agent'], env);
    };
    const { stdout, stderr } = await runAgent([1, 2]);
    expect([stdout, ...stderr.split('\n')]).toEqual([
      '',
      expect.stringMatching(/^Headroom saved \$0\.\d+ \(\d+%\)\. 2 requests used \$0\.\d+\.$/),
      expect.stringMatching(
        /^2 tool results compressed, 0 retrievals, \d cache miss(es)?\. The cache expires in 4m\.$/,
      ),
      expect.stringContaining(`Details: ${url}/dashboard#/conversations/`),
      '',
    ]);
    expect((await runAgent([3], { FORCE_COLOR: '1' })).stderr).toMatch(/\[32m.* 1 request used .*\n1 tool result /);
    expect((await runAgent([])).stderr).toBe('');
  });

  test('two wraps share one service: each key reaches only its gateway, and one exit does not affect the other', async () => {
    const { sandbox, provider, runCli } = await createSandboxWithStubAgent();
    let finishResponse;
    const slowProvider = await startMockProvider((_request, response) => {
      response.write('begun, ');
      finishResponse = () => response.end('ended');
    });
    const fastProvider = await startMockProvider();

    const [second, first] = [
      runCli(['wrap', 'claude'], { ANTHROPIC_BASE_URL: `${slowProvider.url}/team/`, KEY: 'slow' }),
      runCli(['wrap', 'claude'], { ANTHROPIC_BASE_URL: fastProvider.url, KEY: 'quick' }),
    ];
    expect((await first).status).toBe(0);
    await expect.poll(() => finishResponse).toBeDefined();
    expect(countRunningAgents(sandbox.home)).toBe(1);
    finishResponse();

    expect((await second).stdout).toBe('begun, ended\n');
    const listRequests = ({ received }) => received.map(({ url, headers }) => [url, headers['x-api-key']]);
    expect([slowProvider, fastProvider, provider].map(listRequests)).toEqual([
      [['/team/v1/messages', 'slow']],
      [['/v1/messages', 'quick']],
      [],
    ]);
  });

  test("leaves the agent's files unchanged when both processes are killed", async () => {
    const { sandbox } = await createSandboxWithStubAgent();
    sandbox.install(
      'claude',
      "if (process.argv[2] !== '--version') for (const pid of [process.ppid, process.pid]) process.kill(pid, 'SIGKILL');",
    );
    const before = sandbox.readAllFiles();
    expect((await sandbox.runCli(['wrap', 'claude'])).status).toBeNull();
    expect(sandbox.readAllFiles()).toEqual(before);
    expect(countRunningAgents(sandbox.home)).toBe(0);
  });

  test("forwards a signal, and exits with the agent's status", async () => {
    const { sandbox, provider } = await createSandboxWithStubAgent(() => {});
    const { child, result } = sandbox.start([process.execPath, CLI_SCRIPT_PATH, 'wrap', 'claude']);
    await expect.poll(() => provider.received.length).toBe(1);
    child.kill('SIGTERM');
    expect((await result).status).toBe(143);
  });

  test('moves to a free port when the configured one is in use', async () => {
    const { sandbox, provider, port, runCli } = await createSandboxWithStubAgent();
    const conflictingServer = createServer((_request, response) => response.end()).listen(port, '127.0.0.1');
    await once(conflictingServer, 'listening');
    onTestFinished(() => void conflictingServer.close());
    expect((await runCli(['wrap', 'claude'])).stderr).toContain(`Another program has port ${port}`);
    expect(provider.received).toHaveLength(1);
    expect(sandbox.readDiscoveryFile().url).not.toContain(`:${port}`);
  });

  test('keeps the gateway when a persistent wrap is active', async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    const gateway = await startMockProvider();
    sandbox.write({ '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: gateway.url } } });
    await runCli(['wrap', 'claude', '--lasting']);
    await runCli(['wrap', 'claude']);
    expect(gateway.received.map(({ url }) => url)).toEqual(['/v1/messages']);
  });

  test('passes SDK variables, unchanged arguments and a loopback NO_PROXY entry to any command', async () => {
    const { sandbox, provider, url, runCli } = await createSandboxWithStubAgent();
    sandbox.install('agent', 'console.log(JSON.stringify({ ...process.env, args: process.argv.slice(2) }))');
    const args = ['--lasting', '$(date) "a" b', '--', 'c'];
    const { stdout } = await runCli(['wrap', '--', 'agent', ...args], {
      HTTPS_PROXY: provider.url,
      NO_PROXY: 'corp',
    });
    const base = `${url}/p/${encodeURIComponent('项目 one')}`;
    expect(JSON.parse(stdout)).toMatchObject({
      args,
      ANTHROPIC_BASE_URL: base,
      OPENAI_BASE_URL: `${base}/v1`,
      NO_PROXY: 'corp,127.0.0.1',
    });
  });

  test.for([
    [['wrap', 'clod'], 'Unknown agent "clod". Supported agents: claude, codex, gemini'],
    [['wrap', 'codex'], 'Codex was not found on the PATH. npm install -g @openai/codex'],
    [['wrap', 'codex', '--lasting'], 'Codex was not found on this machine. npm install'],
    [['wrap', 'cursor'], ' wrap cursor --lasting`'],
    [['wrap', 'codex', '--hook'], 'Codex has no plugin mode'],
    [['wrap', 'codex', '--statusline'], 'Codex cannot run a status line command'],
    [['wrap', 'claude', '--hook', '--serena'], '--serena needs `serena` or `uvx`'],
    [['wrap', 'claude', '--continue'], "Put the agent's own options after --", 2],
    [['wrap'], 'Name an agent', 2],
    [['unwrap'], 'Name one agent, or give --all', 2],
  ])('%j reports the error, and does not start the service', async ([args, message, status = 1]) => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    expect(await runCli(args)).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(message) });
    expect(sandbox.readDiscoveryFile()).toBeUndefined();
  });

  test('rejects a gateway URL that contains credentials, without printing them', async () => {
    const { provider, runCli } = await createSandboxWithStubAgent();
    const { status, stderr } = await runCli(['wrap', 'claude'], {
      ANTHROPIC_BASE_URL: provider.url.replace('//', '//me:hush@'),
    });
    expect([status, provider.received.length]).toEqual([1, 0]);
    expect(stderr).toContain('contains credentials or a query');
    expect(stderr).not.toContain('hush');
  });
});
