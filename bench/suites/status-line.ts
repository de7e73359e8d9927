import { spawnSync } from 'node:child_process';
import { CLI_SCRIPT_PATH } from '../../src/main/platform/build-info.ts';
import { createCliEnvironment } from '../../test/support/cli.ts';
import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { buildConversationBodies, generateSteps } from '../data/traffic.ts';
import { createTempDataPaths } from '../harness/data-directory.ts';
import { createPostRequest, readResponseBody } from '../harness/http-client.ts';
import { createProxySuite } from '../harness/proxy-process.ts';
import { createLatencyRow, measureDuration, subtractBaseline } from '../harness/timing.ts';

const RUN_COUNT = 31;
const SESSION_ID = 'benchmark';

/** Measures what `headroom statusline` adds to a bare Node process. The two alternate, so both see the same load. */
export const runStatusLineSuite = createProxySuite(async function* ({ proxy }) {
  for (const body of buildConversationBodies(REQUEST_FORMATS.anthropic, generateSteps(1))) {
    const request = createPostRequest(proxy.url + REQUEST_FORMATS.anthropic.path);
    await readResponseBody(request.setHeader('x-claude-code-session-id', SESSION_ID).end(body));
  }
  const options = { env: createCliEnvironment(proxy.home), input: JSON.stringify({ session_id: SESSION_ID }) };
  const runNode = (...args: string[]): string => `${spawnSync(process.execPath, args, options).stdout}`;
  // Waits for the ledger to record the conversation.
  runNode(CLI_SCRIPT_PATH, 'savings');

  for (const [name, { directory }, expected] of [
    ['with a conversation', proxy.home, /saved/],
    ['without a service', createTempDataPaths(), /not running/],
  ] as const) {
    const [durations, baseline]: [number[], number[]] = [[], []];
    let line = '';
    while (durations.length < RUN_COUNT) {
      baseline.push(await measureDuration(() => runNode('-e', '0')));
      const args = [CLI_SCRIPT_PATH, 'statusline', '--agent', 'claude', '--home', directory];
      durations.push(await measureDuration(() => (line = runNode(...args))));
      if (!expected.test(line)) throw new Error(`The status line ${name} is "${line}", expected ${expected}.`);
    }
    yield createLatencyRow(`${name}, added to \`node -e 0\``, subtractBaseline(durations, baseline));
  }
});
