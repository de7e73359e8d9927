// Opens a data directory that release 5bb4b8d wrote, through the built CLI and HTTP only. The expected values are
// that release's own output, so a renamed stored property or a changed hash input fails here.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { runHeadroom, spawnProxy } from '../support/cli.ts';
import { startMockProvider } from '../support/provider.ts';
import { createSandboxHome } from '../support/sandbox.ts';
import { createTempDirectory } from '../support/service.ts';

const readFixture = (name) =>
  readFileSync(new URL(`../fixtures/formats/1/data-directory/${name}`, import.meta.url), 'utf8');

const REQUESTS = JSON.parse(readFixture('requests.json'));
const REPORTS = JSON.parse(readFixture('reports.json'));
const TEAM = JSON.parse(readFixture('team.json'));
const CONTROL_TOKEN = 'headroom_synthetic';
/** Stops the clock of every thread at the time of the recording, so that no record has expired. */
const FROZEN_CLOCK_ENV = { TZ: 'UTC', NODE_OPTIONS: `--import=data:text/javascript,Date.now=()=>${REPORTS.timestamp}` };

function restoreDatabase(name, directory) {
  mkdirSync(directory, { recursive: true });
  new Sqlite(join(directory, `${name}.db`)).exec(readFixture(`${name}.sql`)).close();
}

const fetchWithToken = (url, token) => fetch(url, { headers: { authorization: `Bearer ${token}` } });

/** Starts the service paused and with every opt-in feature off, so only stored records can change a request. */
async function startRestoredService() {
  const directory = createTempDirectory();
  for (const name of ['store', 'ledger']) restoreDatabase(name, directory);
  writeFileSync(join(directory, 'settings.json'), JSON.stringify(REPORTS.settings));
  writeFileSync(join(directory, 'token'), CONTROL_TOKEN);
  const provider = await startMockProvider((_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ usage: REPORTS.usage })),
  );
  const { url } = await spawnProxy({ directory }, ['--upstream', provider.url], FROZEN_CLOCK_ENV);
  return { url, provider, fetchJson: async (path) => (await fetchWithToken(url + path, CONTROL_TOKEN)).json() };
}

describe('store.db and ledger.db', () => {
  it('produce the same reports and originals', async () => {
    const { fetchJson } = await startRestoredService();
    for (const [path, expected] of Object.entries(REPORTS.beforeRequests)) {
      expect.soft(await fetchJson(path), path).toMatchObject(expected);
    }
    const [toolResult] = REQUESTS['compressed results and a back-reference'].body.messages[2].content;
    const [{ hash }] = REPORTS.beforeRequests['/control/requests/1'].results;
    expect((await fetchJson(`/v1/retrieve/${hash}`)).original_content).toBe(toolResult.content);
  });

  it('replay the same bytes for every kind of feature state, and continue each conversation in the ledger', async () => {
    const { url, provider, fetchJson } = await startRestoredService();
    for (const [name, { path, headers, body, expected }] of Object.entries(REQUESTS)) {
      const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
      await (await fetch(url + path, { ...options, body: JSON.stringify(body) })).arrayBuffer();
      expect.soft(provider.received.at(-1).raw.toString(), name).toBe(expected);
    }
    for (const [path, expected] of Object.entries(REPORTS.afterRequests)) {
      await expect.poll(() => fetchJson(path), { timeout: 20_000 }).toMatchObject(expected);
    }
  });
});

it('roster.db keeps its members, budgets and tokens, and a tenant keeps its store', async () => {
  const directory = createTempDirectory();
  restoreDatabase('roster', directory);
  restoreDatabase('store', join(directory, 'tenants', 'ada'));
  expect(JSON.parse(runHeadroom({ directory }, ['team', 'list', '--json']).stdout)).toMatchObject(TEAM.members);

  const { url } = await spawnProxy({ directory }, ['--team', '--offline'], FROZEN_CLOCK_ENV);
  const fetchStatus = async (path, member) => (await fetchWithToken(url + path, TEAM.tokens[member])).status;
  const [{ hash }] = REPORTS.beforeRequests['/control/requests/1'].results;
  expect(await fetchStatus(`/v1/retrieve/${hash}`, 'ada')).toBe(200);
  expect(await fetchStatus(`/v1/retrieve/${hash}`, 'bob')).toBe(401);
  expect(await fetchStatus('/metrics', 'ops')).toBe(200);
});

it('settings.json keeps the value of every setting', () => {
  const directory = createTempDirectory();
  const settingsJson = readFixture('settings.json');
  writeFileSync(join(directory, 'settings.json'), settingsJson);
  const { stdout, stderr } = runHeadroom({ directory }, ['config', 'get', '--json']);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject(JSON.parse(settingsJson));
});

// The fixture has POSIX paths and a systemd unit.
describe.runIf(process.platform === 'linux')('journals', () => {
  const { beforeWrap, afterWrap } = JSON.parse(readFixture('wrapped-agents.json'));

  function restoreWrappedAgents() {
    const sandbox = createSandboxHome();
    const dataDirectory = sandbox.env.HEADROOM_HOME;
    const dataDirectoryHash = createHash('sha256').update(dataDirectory).digest('hex').slice(0, 6);
    const fillPlaceholders = (text) =>
      text.replaceAll('{{root}}', dirname(dataDirectory)).replaceAll('{{dataDirectoryHash}}', dataDirectoryHash);
    const files = Object.entries(afterWrap).map((entry) => entry.map(fillPlaceholders));
    sandbox.write({ ...Object.fromEntries(files), 'data/settings.json': { port: 0 } }, sandbox.root);
    return sandbox;
  }

  it('restore every agent file on unwrap, also after an interrupted write', async () => {
    const sandbox = restoreWrappedAgents();
    for (const args of [
      ['unwrap', '--all'],
      ['mcp', 'uninstall', 'copilot'],
      ['mcp', 'uninstall', 'cursor'],
    ]) {
      const { status, stderr } = await sandbox.runCli(args);
      expect(status, stderr).toBe(0);
    }
    expect(sandbox.readAllFiles()).toEqual(beforeWrap);
    expect(readdirSync(sandbox.userHome)).not.toContain('.copilot');
    expect(readdirSync(join(sandbox.root, 'data', 'journals'))).toEqual([]);
  });

  it('report the state of each agent, and keep the variables that it was wrapped with', async () => {
    const sandbox = restoreWrappedAgents();
    sandbox.write({ 'data/token': CONTROL_TOKEN }, sandbox.root);
    const { url } = await spawnProxy({ directory: sandbox.env.HEADROOM_HOME }, ['--offline'], sandbox.env);
    // At startup the service points each wrapped agent at its own address.
    await expect.poll(() => sandbox.read('codex-home/config.toml'), { timeout: 20_000 }).toContain(`${url}/u/`);

    const { agents } = await (await fetchWithToken(`${url}/control/agents`, CONTROL_TOKEN)).json();
    expect(Object.fromEntries(agents.map((agent) => [agent.id, agent]))).toMatchObject({
      claude: { wrapped: true, lifted: false, retrieval: true },
      codex: { wrapped: true, lifted: false, retrieval: true },
      gemini: { wrapped: true, lifted: true, retrieval: false },
      copilot: { wrapped: false, retrieval: true },
    });
  });
});
