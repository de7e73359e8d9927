import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { CLI_SCRIPT_PATH } from '../../../src/main/platform/build-info.ts';
import { claude, copilot } from './support/agents.ts';
import { isAgentMissing, PROMPT, setUpAgent } from './support/harness.ts';

const computeUsage = () => ({ cached: 20_000, uncached: 2000 });

/** An agent draws only the characters that have changed, except after a resize. */
const RESIZE_LOOP = 'while sleep 3 && stty cols 161 && sleep 3 && stty cols 160; do :; done';

/** Runs `headroom ...args` in a pseudo-terminal. Returns a poll of all its output, without escapes and whitespace. */
function startInTerminal(sandbox, args) {
  sandbox.install(
    'headroom',
    `process.argv.splice(2, 0, ...${JSON.stringify(args)}); import(${JSON.stringify(CLI_SCRIPT_PATH)});`,
  );
  const command = `stty cols 160 rows 40; (${RESIZE_LOOP}) < /dev/tty & headroom`;
  // `tail` keeps standard input open, since its end would make the agent exit.
  const { child } = sandbox.start(['sh', '-c', `tail -f /dev/null | script -qefc '${command}' /dev/null`], {
    TERM: 'xterm-256color',
  });
  const chunks = [];
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  const readScreen = () => stripVTControlCharacters(`${Buffer.concat(chunks)}`).replace(/\s/g, '');
  return expect.poll(readScreen, { timeout: 120_000, interval: 500 });
}

test.skipIf(isAgentMissing('claude') || process.platform !== 'linux').for(['--proxy', '--plugin'])(
  'Claude Code with %s runs the status line command, and draws its saving and countdown',
  async (mode) => {
    const { sandbox, model } = await setUpAgent(claude, { computeUsage });
    sandbox.write({
      '.claude.json': {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [sandbox.env.ANTHROPIC_API_KEY] },
        projects: { [sandbox.cwd]: { hasTrustDialogAccepted: true } },
      },
    });
    model.script = [() => claude.shell('sh logs.sh')];
    await startInTerminal(sandbox, [
      'wrap',
      'claude',
      mode,
      '--',
      PROMPT,
      '--allowedTools=Bash',
      '--permission-mode=default',
    ]).toMatch(/saved\$0\.\d+\(\d+%\)·cache\d+mleft/);
  },
);

test.skipIf(isAgentMissing('copilot') || process.platform !== 'linux')(
  'Copilot CLI draws the status line of a persistent wrap',
  async () => {
    const { sandbox, model, runCli } = await setUpAgent(copilot, { computeUsage });
    sandbox.write({ '.copilot/config.json': { trustedFolders: [sandbox.cwd] } });
    await runCli('wrap', 'copilot', '--lasting');
    model.script = [() => copilot.shell('sh logs.sh')];
    const args = ['-i', PROMPT, '--disable-client-telemetry', '--allow-tool', 'shell'];
    await startInTerminal(sandbox, ['wrap', 'copilot', '--', ...args]).toMatch(/saved\$0\.\d+\(\d+%\)·cache\d+mleft/);
  },
);
