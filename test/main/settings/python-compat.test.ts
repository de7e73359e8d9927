import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { compress, HeadroomClient, simulate } from 'headroom-ai';
import { describe, expect, it } from 'vitest';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { buildMessages } from '../../core/library/message-builders.ts';
import { runHeadroom, spawnProxy } from '../../support/cli.ts';
import { createLogStep, findMarkerHash, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths, createTempDirectory, startProxy } from '../../support/service.ts';

/** Starts the built service, and returns its settings and the notices on its stderr. */
async function startAndReadSettings(args, env, home = createTempDataPaths()) {
  const { url, child, kill } = await spawnProxy(home, args, env);
  const response = await fetch(`${url}/control/settings`, {
    headers: { authorization: `Bearer ${readOrCreateToken(home)}` },
  });
  const { settings } = await response.json();
  const notices = text(child.stderr);
  await kill();
  return { settings, notices: (await notices).split('\n').filter(Boolean) };
}

describe("Python Headroom's flags and variables", () => {
  it('override the corresponding settings, and preserve the other keys of the file', async () => {
    const home = createTempDataPaths();
    writeFileSync(home.settings, '{"upstreams": {"mine": "http://127.0.0.1:1", "openai": "http://127.0.0.1:2"}}');
    const args = [
      '--no-optimize',
      '--openai-api-url',
      'http://127.0.0.1:3',
      '--mode',
      'cache',
      '--host',
      '127.0.0.1',
      '--no-cache',
      '--no-telemetry',
    ];
    const env = {
      GEMINI_TARGET_API_URL: 'http://127.0.0.1:4',
      HEADROOM_LOSSLESS: '1',
      HEADROOM_EXCLUDE_TOOLS: 'Read, Grep,',
      HEADROOM_PROTECT_TOOL_RESULTS: 'Bash',
      HEADROOM_CCR_TTL_SECONDS: '172800',
      HEADROOM_STATELESS: 'false',
    };
    expect(await startAndReadSettings(args, env, home)).toMatchObject({
      settings: {
        level: 'observe',
        neverTouch: ['Bash', 'Read', 'Grep'],
        retention: { originalDays: 2, formDays: 30 },
        upstreams: { mine: 'http://127.0.0.1:1', openai: 'http://127.0.0.1:3', gemini: 'http://127.0.0.1:4' },
      },
      notices: [],
    });
  });

  it('print one notice per unsupported feature, and have lower precedence than native flags', async () => {
    const { settings, notices } = await startAndReadSettings(
      ['--level', 'aggressive', '--lossless', '--mode', 'token', '--rpm=9'],
      {
        HEADROOM_BUDGET: '5',
      },
    );
    expect(settings.level).toBe('aggressive');
    expect(notices.map((line) => /^headroom: (\S+) is not supported/.exec(line)[1])).toEqual([
      '--mode',
      '--rpm',
      'HEADROOM_BUDGET',
    ]);
  });

  it('route traffic', async () => {
    const provider = await startMockProvider();
    const { url } = await spawnProxy(createTempDataPaths(), [], { ANTHROPIC_TARGET_API_URL: provider.url });
    await fetch(`${url}/v1/messages`, {
      method: 'POST',
      body: JSON.stringify(REQUEST_FORMATS.anthropic.request([createLogStep(1)])),
    });
    expect(provider.received[0].raw.toString()).toContain('not shown');
  });

  it('set the port of the service that wrap starts', () => {
    const { stderr } = runHeadroom(createTempDataPaths(), [
      'wrap',
      '--port',
      '70000',
      '--',
      process.execPath,
      '--version',
    ]);
    expect(stderr).toMatch(/port: Too big/);
  });

  it('set the data directory and the period', () => {
    const workspace = createTempDirectory();
    const env = { HEADROOM_HOME: '', HEADROOM_WORKSPACE_DIR: workspace };
    runHeadroom(createTempDataPaths(), ['config', 'set', 'paused', 'true'], { env });
    expect(existsSync(join(workspace, 'headroom-ts', 'settings.json'))).toBe(true);
    expect(JSON.parse(runHeadroom(createTempDataPaths(), ['savings', '--days', '7', '--json']).stdout).period).toBe(
      '7d',
    );
  });
});

it('an unsupported command prints its replacement', () => {
  const { status, stderr } = runHeadroom(createTempDataPaths(), ['init', '--global', 'claude']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('cli.js wrap AGENT --lasting')]);
});

describe('npm headroom-ai', () => {
  const config = { mode: 'ccr' };

  it.each(['anthropic', 'chat', 'ai-sdk'])('compresses %s messages and retrieves through the service', async (name) => {
    const client = new HeadroomClient({ baseUrl: (await startProxy()).url, fallback: false });
    const { messages, ccrHashes, compressionRatio } = await compress(buildMessages(name, ['Why?', createLogStep(1)]), {
      client,
      config,
    });
    expect([findMarkerHash(JSON.stringify(messages)), compressionRatio < 0.2]).toEqual([ccrHashes[0], true]);
    expect((await client.retrieve(ccrHashes[0])).originalContent).toBe(createLogStep(1).result);

    const toolCall = {
      id: 'call_9',
      function: { arguments: JSON.stringify({ hash: ccrHashes[0], query: '/orders/10077' }) },
    };
    expect(await client.handleToolCall({ toolCall, provider: 'openai' })).toMatchObject({
      success: true,
      toolResult: { role: 'tool', toolCallId: 'call_9', content: expect.stringContaining('GET /orders/10077 200') },
    });
  });

  it('simulates without storing, reports unsupported features, and sends nothing to the provider', async () => {
    const { url, provider } = await startProxy();
    const client = new HeadroomClient({ baseUrl: url });
    expect((await client.validateSetup()).valid).toBe(true);
    const { ccrHashes, warnings } = await simulate(buildMessages('chat', ['Why?', createLogStep(1)]), {
      client,
      config: { ...config, targetRatio: 0.3 },
    });
    expect(warnings).toEqual([expect.stringContaining('config.target_ratio')]);
    await expect(client.retrieve(ccrHashes[0])).rejects.toThrow('No original');
    for (const call of ['getCCRStats', 'clearCache', 'statsHistory'])
      await expect(client[call]()).rejects.toThrow('does not have');
    expect(provider.received).toEqual([]);
  });
});
