import { PriceTable } from '../../src/core/ledger/prices.ts';
import { type ExchangeInput, summarizeExchange } from '../../src/core/ledger/record/exchange-summary.ts';
import { computeLedgerUpdate } from '../../src/core/ledger/record/ledger-update.ts';
import { TokenCountCache } from '../../src/core/ledger/record/token-counts.ts';
import { openSqliteLedger } from '../../src/core/ledger/sql/index.ts';
import type { CompressionOutcome } from '../../src/core/pipeline/types.ts';
import type { CacheState } from '../../src/core/prompt-cache/cache-state.ts';
import { sumBy } from '../../src/core/util/collections.ts';
import { DAY_MS } from '../../src/core/util/time.ts';
import type { ConversationEntry } from '../../src/core/wire/types.ts';
import type { DataPaths } from '../../src/main/platform/data-paths.ts';

const PROJECT_COUNT = 23;
const MODELS = ['claude-opus-5-5', 'claude-sonnet-4-6', 'claude-haiku-5-5', 'gpt-6.1-sol', 'gpt-5.4'];
const AGENTS = ['claude-cli', 'codex', 'opencode'];
const KINDS = ['log', 'json', 'read', 'search', 'diff', 'build', 'listing'] as const;
/** Older results are left out of a request, so that a long conversation takes linear time to generate. */
const MAX_HISTORY_LENGTH = 10;

const computePromptTokens = (turnCount: number): number => 20_000 + Math.min(turnCount, 200) * 900;

/** Creates the exchange of `conversation` after `turnCount` turns, each with a result of `charCount` characters. */
export function createExchangeInput(
  conversation: number,
  turnCount: number,
  charCount: number,
  timestamp: number,
  historyLength = turnCount,
): ExchangeInput {
  const entries: ConversationEntry[] = [
    { type: 'system', text: 'Work with care. '.repeat(charCount / 3) },
    { type: 'user', text: `Task ${conversation}` },
  ];
  const outcomes = Array.from({ length: historyLength }, (_, index): CompressionOutcome => {
    const turn = turnCount - historyLength + index;
    const id = `${conversation}-${turn}`;
    const result = { type: 'result', callId: id, text: id.padEnd(charCount, ' line'), path: [] } as const;
    entries.push({ type: 'call', id, name: 'Bash', input: { command: 'make' } }, result);
    const compressed = { text: id, kind: KINDS[turn % KINDS.length], hash: id, tokensSaved: charCount / 4 };
    const record = { ...compressed, key: id, id, variant: 0, label: 'make', needsRetrieve: true, reliesOn: [] };
    return { result, record, isNew: turn === turnCount - 1 };
  });
  const tools = Array.from({ length: charCount / 150 }, (_, index) => ({
    name: `tool_${index}`,
    declaration: { description: 'Does one thing. '.repeat(150) },
  }));
  const cacheRead = turnCount % 13 === 1 ? 0 : computePromptTokens(turnCount - 1);
  return {
    at: timestamp,
    path: '/v1/messages',
    status: 200,
    wire: { name: 'anthropic' },
    project: `project-${conversation % PROJECT_COUNT}`,
    requestHeaders: { 'user-agent': AGENTS[conversation % AGENTS.length], 'anthropic-beta': 'oauth-2025-04-20' },
    responseHeaders: {
      'anthropic-ratelimit-unified-7d-utilization': '0.4',
      'anthropic-ratelimit-unified-7d-reset': String(Math.round((timestamp + DAY_MS) / 1000)),
    },
    conversation: { model: MODELS[conversation % MODELS.length], tools, entries },
    outcomes,
    usage: {
      input: 3,
      cacheRead,
      cacheWrite: computePromptTokens(turnCount) - cacheRead,
      cacheWriteLong: 0,
      output: 300,
    },
    addedMs: 1 + ((conversation * turnCount) % 40) / 4,
  };
}

/** Records one conversation for each of `turnCounts`, with the requests spread evenly over the past `dayCount` days. */
export async function populateLedger(
  paths: DataPaths,
  { turnCounts, dayCount }: { turnCounts: number[]; dayCount: number },
): Promise<void> {
  const ledger = openSqliteLedger(paths.ledger);
  const [prices, tokenCounts] = [new PriceTable(), new TokenCountCache()];
  const intervalMs = Math.floor((dayCount * DAY_MS) / sumBy(turnCounts, (count) => count));
  let timestamp = Date.now() - dayCount * DAY_MS;
  for (const [conversation, turnCount] of turnCounts.entries()) {
    const updates = [];
    let cache: CacheState | undefined;
    for (let turn = 1; turn <= turnCount; turn++) {
      timestamp += intervalMs;
      const summary = summarizeExchange(
        createExchangeInput(conversation, turn, 60, timestamp, Math.min(turn, MAX_HISTORY_LENGTH)),
      );
      const update = computeLedgerUpdate(summary, await tokenCounts.countTokens(summary), prices, cache);
      cache = update.cache;
      updates.push(update);
      if (turn === turnCount) await ledger.recordQuota(summary.quota);
    }
    await ledger.recordUpdates(updates);
  }
  await ledger.close();
}
