import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadTokenCounter } from '../../../src/core/tokens/count.ts';
import { getDefaultTranscriptPaths } from '../../../src/core/transcripts/discovery.ts';
import { generateServiceLog } from '../../support/conversations.ts';
import { generateList } from '../../support/records.ts';
import { claude, codex, gemini, opencode } from './support/agents.ts';
import { isAgentMissing, setUpAgent } from './support/harness.ts';

const countTokens = await loadTokenCounter();

const FILES = {
  'shop.log': generateServiceLog(1, 250),
  'orders.json': JSON.stringify(
    generateList(200, (id) => ({ id, state: id === 77 ? 'failed' : 'paid', city: `Town ${id % 9}` })),
    null,
    1,
  ),
  'cart.ts': generateList(150, (n) => `export const price${n} = (count: number) => count * ${n};`).join('\n'),
};
const COMMANDS = [
  'cat shop.log',
  'cat cart.ts',
  'pwd',
  'cat orders.json',
  'grep -rn price1 --include=*.ts .',
  'cat cart.ts',
];

/** Simulates a prompt cache: the prefix shared with the previous request is billed as cached. */
function computeUsage(turns) {
  const getPromptParts = ({ tools = [], entries = [] } = {}) => [
    JSON.stringify(tools.map(({ declaration }) => declaration)),
    ...entries.map((entry) => entry.text ?? JSON.stringify(entry.input)),
  ];
  const [parts, previousParts] = [getPromptParts(turns.at(-1)), getPromptParts(turns.at(-2))];
  const sharedPartCount = parts.findIndex((part, index) => part !== previousParts[index]);
  const sumTokens = (texts) => texts.reduce((sum, text) => sum + countTokens(text), 0);
  return { cached: sumTokens(parts.slice(0, sharedPartCount)), uncached: sumTokens(parts.slice(sharedPartCount)) };
}

for (const agent of [claude, { ...codex, flags: ['-m', 'gpt-6.1-sol'] }, gemini, opencode]) {
  test.skipIf(isAgentMissing(agent.id))(
    `${agent.id}: the audit agrees with the live ledger within two percentage points`,
    async () => {
      const { sandbox, runSession, runCli, pollSavings } = await setUpAgent(agent, { computeUsage });
      sandbox.write(FILES, sandbox.cwd);
      const script = COMMANDS.map((command) => () => agent.shell(command));
      const runAudit = async () => JSON.parse(await runCli('audit', '--json'));

      await runSession(script, undefined, agent.flags);
      const predictedAudit = await runAudit();
      for (const directory of getDefaultTranscriptPaths(sandbox.userHome, {}))
        rmSync(directory, { recursive: true, force: true });

      if (agent.needsInstall) await runCli('mcp', 'install', agent.id);
      await runSession(script, ['wrap', agent.id], agent.flags);
      await pollSavings().toSatisfy(({ totals }) => totals.requests > COMMANDS.length);
      const liveSavingsRatio = JSON.parse(await runCli('savings', '--json')).totals.netShare;
      const wrappedAudit = await runAudit();

      expect(liveSavingsRatio).toBeGreaterThan(0.1);
      expect([predictedAudit.alreadyThrough, wrappedAudit.alreadyThrough]).toEqual([0, COMMANDS.length]);
      for (const { bill } of [predictedAudit, wrappedAudit]) {
        expect(bill.requests).toBe(COMMANDS.length + 1);
        expect(Math.abs(bill.share - liveSavingsRatio)).toBeLessThan(0.02);
      }
    },
  );
}
