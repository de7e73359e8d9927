import { describe, expect, test } from 'vitest';
import { buildConversationListReport } from '../../../src/core/ledger/reports/conversations.ts';
import { queryLedger } from '../../../src/main/ledger.ts';
import { claude, codex, copilot, gemini, opencode } from './support/agents.ts';
import {
  createRetrievalScript,
  expectCompressedThenRetrieved,
  isAgentMissing,
  LOG,
  PROMPT,
  setUpAgent,
} from './support/harness.ts';

/** Returns the comparable fields of a first request, without UUIDs and times. */
function normalizeRequest({ url, headers, body, tools, entries }) {
  const normalized = {
    url,
    betas: [headers['anthropic-beta'], headers['openai-beta']],
    key: [headers.authorization, headers['x-api-key'], headers['x-goog-api-key']],
    fields: Object.keys(body),
    model: body.model,
    tools,
    entries,
  };
  return JSON.parse(
    JSON.stringify(normalized).replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d\d:\d\d:\d\d(\.\d+)?/g, ''),
  );
}

describe.for([claude, codex, gemini, opencode, copilot])('$id', (agent) => {
  const { id } = agent;

  test.skipIf(isAgentMissing(id))('a wrapped launch compresses and retrieves, and changes nothing else', async () => {
    const { runSession, runCli, readConfigFiles } = await setUpAgent(agent);
    // The direct run also declares the retrieve tool, so that both requests are comparable.
    await runCli('mcp', 'install', id);
    const directTurns = await runSession(createRetrievalScript(agent).slice(0, 1), undefined, agent.requireServerFlags);
    expect(directTurns.at(-1).results[0]).toContain(LOG);
    if (!agent.needsInstall) await runCli('mcp', 'uninstall', id);
    const settingsBefore = readConfigFiles();

    const wrappedTurns = await runSession(createRetrievalScript(agent), ['wrap', id]);

    expectCompressedThenRetrieved(wrappedTurns);
    expect(normalizeRequest(wrappedTurns[0])).toEqual(normalizeRequest(directTurns[0]));
    expect(readConfigFiles()).toEqual(settingsBefore);
  });

  test.skipIf(isAgentMissing(id))('a persistent wrap works after a reboot, and unwrap restores the files', async () => {
    const { sandbox, runSession, runCli, readConfigFiles } = await setUpAgent(
      // Copilot prompts before a tool's first use, and is routed only by an environment variable.
      id === 'copilot' ? { ...agent, args: [...agent.args, '--allow-tool', 'headroom'] } : agent,
    );
    const settingsBefore = readConfigFiles();
    const { manualSteps } = JSON.parse(await runCli('wrap', id, '--lasting', '--json'));
    const [, name, address] = /Set (\w+)=(\S+)/.exec(manualSteps[0]) ?? [];
    if (name) sandbox.env[name] = address;
    await sandbox.killService();

    expectCompressedThenRetrieved(await runSession(createRetrievalScript(agent)));
    await expect
      .poll(() => queryLedger(sandbox.home, {}, (context) => buildConversationListReport(context, {})))
      .toMatchObject({ conversations: [{ title: expect.stringMatching(`^"?${PROMPT}"?$`) }] });

    await sandbox.killService();
    await runCli('unwrap', '--all');
    expect(readConfigFiles()).toEqual(settingsBefore);
  });
});
