import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createSandboxWithStubAgent } from './support.ts';

/** Wraps Claude Code persistently in a sandbox. */
async function setUpWrappedClaude(respond) {
  const stub = await createSandboxWithStubAgent(respond);
  await stub.runCli(['wrap', 'claude', '--lasting']);
  const runDoctor = async (env) => {
    const { status, stdout } = await stub.runCli(['doctor', '--json'], env);
    return { status, findings: JSON.parse(stdout).findings.filter(({ level }) => level !== 'ok') };
  };
  const body = JSON.stringify(REQUEST_FORMATS.anthropic.request([createLogStep(1)]));
  const sendRequest = () =>
    fetch(`${stub.url}/v1/messages`, { method: 'POST', headers: { 'user-agent': 'claude-cli/2' }, body });
  return { ...stub, runDoctor, sendRequest };
}

const matchFinding = (level, message, fix) =>
  expect.objectContaining({ level, message: expect.stringContaining(message), fix: expect.stringContaining(fix) });

describe('headroom doctor', () => {
  test('reports no issue on a fresh machine, and does not start the service', async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    const { status, stdout } = await runCli(['doctor']);
    expect([status, sandbox.readDiscoveryFile()]).toEqual([0, undefined]);
    expect(stdout).toContain('Claude Code: Off.');
  });

  test('warns about a wrapped agent until it has sent a request', async () => {
    const { runDoctor, sendRequest } = await setUpWrappedClaude();
    expect(await runDoctor()).toEqual({
      status: 1,
      findings: [matchFinding('warning', 'sent no request', 'Restart it')],
    });
    await sendRequest();
    await expect.poll(runDoctor).toEqual({ status: 0, findings: [] });
  });

  test('reports that the provider rejected a request that Headroom changed', async () => {
    const { runDoctor, sendRequest } = await setUpWrappedClaude((_request, response) =>
      response.writeHead(400).end('{}'),
    );
    await sendRequest();
    await expect.poll(runDoctor).toEqual({
      status: 1,
      findings: [matchFinding('warning', 'Failing.', 'Pause'), matchFinding('warning', 'rejected 1 of', 'paused true')],
    });
  });

  test('reports a failing provider', async () => {
    const { runDoctor, sendRequest } = await setUpWrappedClaude((_request, response) => response.destroy());
    await sendRequest();
    await expect.poll(runDoctor).toEqual({ status: 1, findings: [matchFinding('warning', 'status 502', 'upstreams')] });
  });

  test('reports a data directory that cannot be created', async () => {
    const { sandbox, runCli } = await createSandboxWithStubAgent();
    sandbox.write({ file: 'in the way' }, sandbox.cwd);
    const { status, stdout } = await runCli(['doctor'], { HEADROOM_HOME: join(sandbox.cwd, 'file', 'data') });
    expect([status, stdout]).toEqual([2, expect.stringContaining('it cannot be created')]);
  });

  test('reports another program on the port', async () => {
    const { runCli } = await createSandboxWithStubAgent();
    const { port } = new URL((await startMockProvider()).url);
    const { status, stdout } = await runCli(['doctor'], { HEADROOM_PORT: port });
    expect([status, stdout]).toEqual([1, expect.stringContaining(`another program has its port, ${port}`)]);
  });

  const CASES = {
    'a service that is down': [
      ({ sandbox }) => sandbox.killService(),
      matchFinding('failure', 'not running', 'unwrap --all'),
    ],
    'a setting that another tool rewrote': [
      ({ sandbox, url, provider }) =>
        sandbox.write({ '.claude/settings.json': sandbox.read('.claude/settings.json').replace(url, provider.url) }),
      matchFinding('failure', 'env.ANTHROPIC_BASE_URL in', 'wrap claude --lasting'),
    ],
    "a project setting that overrides Headroom's": [
      ({ sandbox, provider }) =>
        sandbox.write({ '.claude/settings.local.json': { env: { ANTHROPIC_BASE_URL: provider.url } } }, sandbox.cwd),
      matchFinding('warning', 'settings.local.json overrides Headroom', 'headroom wrap claude'),
    ],
    'a gateway that was added to the environment after wrapping': [
      ({ sandbox, provider }) => Object.assign(sandbox.env, { ANTHROPIC_BASE_URL: provider.url }),
      matchFinding('failure', 'is not a known upstream', 'again'),
    ],
    "a proxy that is set only in the shell's environment": [
      ({ sandbox, provider }) => Object.assign(sandbox.env, { HTTPS_PROXY: provider.url }),
      matchFinding('warning', 'will not have HTTPS_PROXY', 'network.proxy'),
    ],
    'settings that cannot be read': [
      ({ sandbox }) => sandbox.write({ 'settings.json': '{"level":' }, sandbox.home.directory),
      matchFinding('failure', 'not valid JSON', 'Fix'),
    ],
    'a corrupt store': [
      async ({ sandbox }) => {
        await sandbox.killService();
        const invalidContent = 'not a database '.repeat(99);
        sandbox.write({ 'store.db': invalidContent, 'store.db-wal': '' }, sandbox.home.directory);
      },
      matchFinding('failure', 'store.db', 'move it away'),
    ],
  };

  test.for(Object.keys(CASES))('reports %s, with a fix', async (name) => {
    const [injectFault, expected] = CASES[name];
    const stub = await setUpWrappedClaude();
    await injectFault(stub);
    const { status, findings } = await stub.runDoctor();
    expect(findings).toContainEqual(expected);
    expect(status).toBe(findings.some(({ level }) => level === 'failure') ? 2 : 1);
  });
});
