import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getAgentProfile } from '../../../src/main/agents/profiles/index.ts';
import { createRetrievalScript, isAgentMissing, setUpAgent } from './support/harness.ts';
import { OPTIONAL_AGENTS } from './support/optional-agents.ts';

const ORDERS = Array.from({ length: 60 }, (_, index) => ({
  order: 7000 + index,
  customer_region: 'north',
  is_paid: true,
}));

describe.for(OPTIONAL_AGENTS)('$id', (agent) => {
  const { id } = agent;
  const modes = getAgentProfile(id).buildLaunch ? ['lasting', 'one launch'] : ['lasting'];

  test.skipIf(isAgentMissing(id)).for(modes)(
    '%s: results are compressed, and omitted text is retrievable',
    async (mode) => {
      const { sandbox, runSession, runCli } = await setUpAgent(agent);
      sandbox.write({ 'orders.sh': `echo '${JSON.stringify(ORDERS, null, 2)}'` }, sandbox.cwd);
      if (mode === 'lasting') await runCli('wrap', id, '--lasting');
      // The path is absolute because some agents use their own working directory.
      const shell = () => agent.shell(`sh '${join(sandbox.cwd, agent.retrieve ? 'logs.sh' : 'orders.sh')}'`);

      const turns = await runSession(
        createRetrievalScript({ ...agent, shell }),
        mode === 'lasting' ? undefined : ['wrap', id],
      );

      const [compressedResult, retrievedResult] = turns.at(-1).results;
      expect(compressedResult.length).toBeLessThan(2500);
      if (agent.retrieve) {
        expect(compressedResult).not.toContain('/orders/30 ');
        expect(retrievedResult).toContain('/orders/30 ');
      } else {
        for (const { order } of ORDERS) expect(compressedResult).toContain(order);
      }
    },
  );
});
