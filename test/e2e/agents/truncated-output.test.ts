import { describe, expect, test } from 'vitest';
import { generateServiceLog } from '../../support/conversations.ts';
import { generateList } from '../../support/records.ts';
import { claude, gemini, opencode } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

const VERDICT = '1400 passed in 41.07s';
const TEST_RUN = [
  '============================= test session starts ==============================',
  'collected 1400 items',
  ...generateList(1400, (index) => `tests/test_fare.py::test_price_is_checked[case${index}] PASSED           [ 50%]`),
  `============================ ${VERDICT} ============================`,
].join('\n');

describe.for([claude, gemini, opencode])('$id', (agent) => {
  test.skipIf(isAgentMissing(agent.id))('an output of 100 KB arrives with its verdict or its error', async () => {
    const { sandbox, runSession, runCli } = await setUpAgent(agent);
    if (agent.needsInstall) await runCli('mcp', 'install', agent.id);
    // On a busy machine, OpenCode loses what is still in the pipe when a command exits.
    const script = (text) => `cat <<'END'\n${text}\nEND\nsleep 2\n`;
    sandbox.write({ 'tests.sh': script(TEST_RUN), 'logs.sh': script(generateServiceLog(0, 1800)) }, sandbox.cwd);

    const turns = await runSession(
      [() => agent.shell('sh tests.sh'), () => agent.shell('sh logs.sh')],
      ['wrap', agent.id],
    );

    const [testResult, logResult] = turns.at(-1).results;
    expect(testResult).toContain(VERDICT);
    expect(logResult).toContain('ERROR payment 0 failed');
    for (const result of [testResult, logResult]) {
      expect(result).toContain('compressed from the complete output');
      expect(result.length).toBeLessThan(4000);
    }
  });
});
