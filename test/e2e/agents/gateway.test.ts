import { join } from 'node:path';
import { expect, test } from 'vitest';
import { probePort } from '../../../src/main/client/connect.ts';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { claude } from './support/agents.ts';
import { createRetrievalScript, expectCompressedThenRetrieved, isAgentMissing, setUpAgent } from './support/harness.ts';

test.skipIf(isAgentMissing('claude'))(
  'Claude Code, configured as documented, compresses and retrieves through a gateway',
  async () => {
    const { sandbox, runSession, runCli } = await setUpAgent({ ...claude, files: undefined });
    const token = (await runCli('team', 'add', 'ada')).trim();
    const port = await probePort(0);
    const url = `http://127.0.0.1:${port}`;
    sandbox.start([process.execPath, CLI_SCRIPT_PATH, 'proxy', '--team', '--port', `${port}`]);
    const probeReadiness = async () => (await sandbox.run([process.execPath, '-e', `fetch('${url}/readyz')`])).status;
    await expect.poll(probeReadiness, { timeout: 30_000 }).toBe(0);
    Object.assign(sandbox.env, {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_CUSTOM_HEADERS: `x-headroom-proxy-token: ${token}`,
      ENABLE_TOOL_SEARCH: 'true',
    });
    const server = ['--transport', 'http', 'headroom', `${url}/mcp`, '--header', `Authorization: Bearer ${token}`];
    expect((await sandbox.run([join(sandbox.bin, 'claude'), 'mcp', 'add', ...server])).status).toBe(0);

    expectCompressedThenRetrieved(await runSession(createRetrievalScript(claude), undefined, ['mcp__headroom']));
  },
);
