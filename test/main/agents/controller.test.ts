import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { countRunningAgents } from '../../../src/main/agents/process-markers.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { callServiceUrl } from '../../support/service.ts';
import { createSandboxWithStubAgent } from './support.ts';

async function startServiceWithStub(respond, getEnv = () => ({})) {
  const stub = await createSandboxWithStubAgent(respond);
  stub.sandbox.install('idle', '');
  await stub.runCli(['wrap', '--', 'idle'], getEnv(stub));
  const callControl = (path, method, body) =>
    callServiceUrl(stub.sandbox.home, `${stub.url}/control/${path}`, method, body);
  const getClaudeStatus = async () => (await callControl('agents')).agents.find(({ id }) => id === 'claude');
  return { ...stub, callControl, getClaudeStatus };
}

describe('/control/agents', () => {
  test('previews, wraps, suspends, resumes and unwraps', async () => {
    const { sandbox, url, callControl, getClaudeStatus } = await startServiceWithStub();
    const before = sandbox.readAllFiles();
    expect(await getClaudeStatus()).toMatchObject({ detected: true, wrapped: false, switches: 'traffic' });
    const { changes } = await callControl('agents/claude/preview?wrapped=true');
    expect(changes.find(({ action }) => action === 'edit').diff).toContain(`+    "ANTHROPIC_BASE_URL": "${url}"`);

    expect(await callControl('agents/claude', 'PUT', { wrapped: true })).toMatchObject({
      wrapped: true,
      retrieval: true,
    });
    const wrapped = sandbox.readAllFiles();

    await callControl('agents/lift', 'POST');
    expect(sandbox.readAllFiles()).toEqual(before);
    expect(await getClaudeStatus()).toMatchObject({ wrapped: true, lifted: true });

    await callControl('agents/restore', 'POST');
    expect(sandbox.readAllFiles()).toEqual(wrapped);

    await callControl('agents/claude', 'PUT', { wrapped: false });
    expect(sandbox.readAllFiles()).toEqual(before);
  });

  test("resumes with a gateway that was set only in the shell's environment", async () => {
    const { sandbox, provider, callControl, runCli } = await startServiceWithStub();
    await runCli(['wrap', 'claude', '--lasting'], { ANTHROPIC_BASE_URL: `${provider.url}/team` });
    await callControl('agents/lift', 'POST');
    await callControl('agents/restore', 'POST');
    await sandbox.run(['claude']);
    expect(provider.received.map(({ url }) => url)).toEqual(['/team/v1/messages']);
  });

  test.skipIf(process.platform === 'win32')(
    "uses a gateway that is set only in the shell's startup files",
    async () => {
      const { sandbox, provider, callControl } = await startServiceWithStub(undefined, ({ sandbox, provider }) => {
        writeFileSync(
          join(sandbox.env.HOME, '.profile'),
          `echo Welcome\nexport ANTHROPIC_BASE_URL=${provider.url}/team\n`,
        );
        return { SHELL: '/bin/bash' };
      });
      await callControl('agents/claude', 'PUT', { wrapped: true });
      await sandbox.run(['claude']);
      expect(provider.received.map(({ url }) => url)).toEqual(['/team/v1/messages']);
    },
  );

  test('warns about recent conversations, and replays them after unwrapping', async () => {
    const { provider, url, callControl } = await startServiceWithStub();
    const sendRequest = () =>
      fetch(`${url}/v1/messages`, {
        method: 'POST',
        headers: { 'user-agent': 'claude-cli/2.1.0' },
        body: JSON.stringify(REQUEST_FORMATS.anthropic.request([createLogStep(1)])),
      }).then((response) => response.text());
    await callControl('agents/claude', 'PUT', { wrapped: true });
    expect((await callControl('agents')).warning).toBeUndefined();
    await sendRequest();

    await expect.poll(async () => (await callControl('agents')).warning).toContain('Claude Code used Headroom');
    expect((await callControl('agents/claude/preview?wrapped=false')).warning).toContain('one cache write');
    await callControl('agents/claude', 'PUT', { wrapped: false });
    await sendRequest();
    expect(provider.received[1].raw.toString()).toContain('hash=');
    expect(provider.received[1].raw).toEqual(provider.received[0].raw);
  });

  test('after a quit, the service runs until the last agent exits', async () => {
    const { sandbox, url, callControl } = await startServiceWithStub();
    sandbox.install(
      'waiting',
      "require('node:fs').writeFileSync(process.env.HOME + '/up', ''); setInterval(() => {}, 1000)",
    );
    const { child } = sandbox.start([process.execPath, CLI_SCRIPT_PATH, 'wrap', '--', 'waiting']);
    await expect.poll(() => 'up' in sandbox.readAllFiles()).toBe(true);

    await callControl('retirement', 'POST', { after: 'agents' });
    expect(countRunningAgents(sandbox.home)).toBe(1);
    expect((await fetch(`${url}/health`)).ok).toBe(true);

    child.kill();
    await expect.poll(() => sandbox.readDiscoveryFile()).toBeUndefined();
  });

  test('reports an invalid config file and an unknown agent', async () => {
    const { sandbox, callControl, getClaudeStatus } = await startServiceWithStub();
    sandbox.write({ '.claude/settings.json': '{\n"a" 1}' });
    expect((await getClaudeStatus()).problem).toContain('line 2');
    await expect(callControl('agents/claude', 'PUT', { wrapped: true })).rejects.toThrow('line 2');
    await expect(callControl('agents/clod', 'PUT', { wrapped: true })).rejects.toThrow('Unknown agent "clod"');
  });
});
