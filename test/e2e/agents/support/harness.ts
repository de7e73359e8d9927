import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { getAgentDirectory, PINNED_AGENTS } from '../../../../scripts/pinned-agents.mjs';
import { getAgentProfile } from '../../../../src/main/agents/profiles/index.ts';
import { probePort } from '../../../../src/main/client/connect.ts';
import { generateServiceLog } from '../../../support/conversations.ts';
import { createSandboxHome } from '../../../support/sandbox.ts';
import { FINAL_MESSAGE, startScriptedModel } from '../../../support/scripted-model.ts';
import { isolateInNamespace } from './namespace.ts';

export const PROMPT = 'Find the error in the logs.';
/** Smaller than every agent's size limit for one tool result. */
export const LOG = generateServiceLog(0, 200);
const FAILURE_LINE = 'ERROR payment 0 failed: card processor refused the connection';

const getAgentExecutable = (id) => join(getAgentDirectory(id), PINNED_AGENTS[id].program);

/** In CI, a missing required agent fails its tests and is not skipped. `scripts/install-agents.mjs` installs them. */
export const isAgentMissing = (id) =>
  !existsSync(getAgentExecutable(id)) && !(process.env.CI && !PINNED_AGENTS[id].optional);

/** Sets up a real agent CLI in a sandbox home, with all network traffic directed to a scripted mock provider. */
export async function setUpAgent(agent, modelOptions) {
  const sandbox = createSandboxHome();
  const model = await startScriptedModel(modelOptions);
  await isolateInNamespace(sandbox, model);
  const { executable } = getAgentProfile(agent.id);
  symlinkSync(getAgentExecutable(agent.id), join(sandbox.bin, executable));
  symlinkSync(process.env.HEADROOM_TEST_NODE ?? process.execPath, join(sandbox.bin, 'node'));
  Object.assign(sandbox.env, {
    PATH: `${sandbox.bin}:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    DO_NOT_TRACK: '1',
    // The mock rejects CONNECT, which blocks other hosts even without a network namespace.
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    ...agent.env?.(model.url),
  });
  const files = agent.files?.(model.url) ?? {};
  sandbox.write(files);
  sandbox.write({ 'settings.json': { port: await probePort(0), upstream: model.url } }, sandbox.home.directory);
  sandbox.write({ 'logs.sh': `cat <<'END'\n${LOG}\nEND\n` }, sandbox.cwd);
  execFileSync('git', ['init', '--quiet', sandbox.cwd], { env: sandbox.env });

  /** Runs the agent on `script`, through `headroom ...wrapArgs` if given. Returns the turns that the mock received. */
  async function runSession(script, wrapArgs, flags = []) {
    Object.assign(model, { script, turns: [] });
    const { status, stdout, stderr } = await (wrapArgs
      ? sandbox.runCli([...wrapArgs, '--', ...agent.args, ...flags])
      : sandbox.run([join(sandbox.bin, executable), ...agent.args, ...flags]));
    expect(status, stdout + stderr).toBe(0);
    expect(stdout, stderr).toContain(FINAL_MESSAGE);
    return model.turns;
  }

  async function runCli(...args) {
    const { status, stdout, stderr } = await sandbox.runCli(args);
    expect(status, stderr).toBe(0);
    return stdout;
  }

  const readConfigFiles = () => Object.keys(files).map((name) => sandbox.read(name));
  /** Polls the savings report, because the ledger is written asynchronously after each response. */
  const pollSavings = () => expect.poll(async () => JSON.parse(await runCli('savings', '--json')));
  return { sandbox, model, runSession, runCli, readConfigFiles, pollSavings };
}

/** Returns a script that prints the log and then retrieves it by the hash in the marker. */
export const createRetrievalScript = ({ shell, retrieve }) => [
  () => shell('sh logs.sh'),
  (result) => retrieve?.(/hash=(\w+)/.exec(result)?.[1] ?? 'none'),
];

export function expectCompressedThenRetrieved(turns) {
  const [compressedResult, retrievedResult] = turns.at(-1).results;
  expect(compressedResult).toContain(FAILURE_LINE);
  expect(compressedResult.length).toBeLessThan(LOG.length / 4);
  // Some agents forward an MCP result as JSON.
  expect(
    retrievedResult.includes(LOG) || retrievedResult.includes(JSON.stringify(LOG).slice(1, -1)),
    retrievedResult,
  ).toBe(true);
  expectStablePrefix(turns);
}

function expectStablePrefix(turns) {
  const getToolEntries = ({ entries }) => entries.filter(({ type }) => type === 'call' || type === 'result');
  for (const [index, turn] of turns.slice(1).entries()) {
    const previousTurn = turns[index];
    expect(turn.tools).toEqual(previousTurn.tools);
    expect(getToolEntries(turn).slice(0, getToolEntries(previousTurn).length)).toEqual(getToolEntries(previousTurn));
  }
}
