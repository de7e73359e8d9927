import { probePort } from '../../../src/main/client/connect.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createSandboxHome } from '../../support/sandbox.ts';

/** Sends one request with `KEY` to Claude Code's base URL, prints the response, and exits with `STATUS`. */
const STUB_CLAUDE = `
if (process.argv.includes('--version')) process.exit();
const { existsSync, readFileSync } = require('node:fs');
const flag = process.argv.find((arg) => arg.startsWith('--settings='))?.slice(11);
const files = [flag, process.env.HOME + '/.claude/settings.json'].filter((file) => file && existsSync(file));
const layers = [...files.map((file) => JSON.parse(readFileSync(file)).env), process.env];
const base = layers.map((env) => env?.ANTHROPIC_BASE_URL).find(Boolean);
fetch(base + '/v1/messages', { method: 'POST', headers: { 'x-api-key': process.env.KEY ?? 'fake' }, body: '{}' })
  .then((response) => response.text())
  .then((text) => { console.log(text); process.exit(process.env.STATUS ?? 0); });`;

/** Creates a sandbox with a Claude Code stub. Its service uses a free port and a mock provider as its upstream. */
export async function createSandboxWithStubAgent(respond) {
  const provider = await startMockProvider(respond);
  const sandbox = createSandboxHome();
  const port = await probePort(0);
  sandbox.write({ 'settings.json': { port, upstream: provider.url } }, sandbox.home.directory);
  sandbox.write({ '.claude/settings.json': { model: 'opus' } });
  sandbox.install('claude', STUB_CLAUDE);
  return { sandbox, provider, port, url: `http://127.0.0.1:${port}`, runCli: sandbox.runCli };
}
