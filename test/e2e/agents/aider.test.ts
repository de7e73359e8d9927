import { expect, test } from 'vitest';
import { aider } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

test.skipIf(isAgentMissing('aider'))(
  'Aider has no tool results, so its requests pass unchanged and are counted',
  async () => {
    const { sandbox, model, runSession, runCli, pollSavings } = await setUpAgent(aider);
    async function captureRequest(wrapArgs) {
      await runSession([], wrapArgs);
      return model.received.at(-1).json;
    }

    const directRequest = await captureRequest();
    expect(await captureRequest(['wrap', 'aider'])).toEqual(directRequest);
    await pollSavings().toMatchObject({ totals: { requests: 1 } });

    await runCli('wrap', 'aider', '--lasting');
    expect(await captureRequest()).toEqual(directRequest);
    await pollSavings().toMatchObject({ totals: { requests: 2 } });

    await runCli('unwrap', 'aider');
    expect(Object.values(sandbox.readAllFiles()).join()).not.toContain(sandbox.readDiscoveryFile().url);
  },
);
