import { expect, test } from 'vitest';
import { claude, codex, copilot, gemini, opencode } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

for (const agent of [claude, codex, gemini, opencode, copilot]) {
  test.skipIf(isAgentMissing(agent.id)).for([[[]], [['--project']]])(
    `${agent.id} lists the skill in its request after: skill install %j`,
    async ([flags]) => {
      const { runSession, runCli } = await setUpAgent(agent);
      await runCli('skill', 'install', agent.id, ...flags);
      const [{ body }] = await runSession([]);
      // Codex lists a skill only by its path.
      expect(/Shortens long tool output|headroom\/SKILL\.md/.test(JSON.stringify(body))).toBe(true);
    },
  );
}
