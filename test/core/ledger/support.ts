import { IN_MEMORY_PATH } from '../../../src/core/db/sqlite.ts';
import { listPricedEntries } from '../../../src/core/ledger/costs.ts';
import { PriceTable } from '../../../src/core/ledger/prices.ts';
import { summarizeExchange } from '../../../src/core/ledger/record/exchange-summary.ts';
import { recordExchange } from '../../../src/core/ledger/record/index.ts';
import { TokenCountCache } from '../../../src/core/ledger/record/token-counts.ts';
import { computeSavingsTotals } from '../../../src/core/ledger/reports/savings-totals.ts';
import { openSqliteLedger } from '../../../src/core/ledger/sql/index.ts';

export { MINUTE_MS } from '../../../src/core/util/time.ts';

export const NOON = new Date(2027, 0, 15, 12).getTime();

/** An uncached input token costs 1 USD, so amounts can be read as input token units. */
export const UNIT_PRICES = { input: 1e6, cacheRead: 0.1e6, cacheWrite: 1.25e6, cacheWriteLong: 2e6, output: 5e6 };
const createUsage = (counts) => ({ input: 0, cacheRead: 0, cacheWrite: 0, cacheWriteLong: 0, output: 0, ...counts });

/** Each word is one token. */
const generateWords = (count) => ' the'.repeat(count);
export const createCompressedResult = (id, tokens, tokensAfter, kind = 'log') => ({
  id,
  text: generateWords(tokens),
  recordFields: { text: generateWords(tokensAfter), kind, hash: `hash-${id}`, tokensSaved: tokens - tokensAfter + 7 },
});
export const createUnchangedResult = (id, tokens, skipped = 'no-gain') => ({
  id,
  text: generateWords(tokens),
  recordFields: { skipped },
});
export const createRetrievedResult = (id, tokens, sourceId) => ({
  ...createUnchangedResult(id, tokens, 'retrieved'),
  input: { hash: `hash-${sourceId}` },
});
export const createObservedResult = (id, tokens, tokensAfter) => ({
  id,
  text: generateWords(tokens),
  observedText: generateWords(tokensAfter),
  recordFields: { skipped: 'observing', kind: 'log', tokensSaved: tokens - tokensAfter },
});

/** Records one conversation in `ledger` without a service. A turn is one result, or an array of parallel results. */
export function createLedgerHarness(
  customPrices = { 'claude-unit': UNIT_PRICES },
  ledger = openSqliteLedger(IN_MEMORY_PATH),
) {
  const context = { ledger, prices: new PriceTable(customPrices), now: NOON };
  const seenIds = new Set();
  const allEntries = [];
  let tokenCountCache = new TokenCountCache();

  async function send(turns, counts, { model = 'claude-unit', system = 'Be brief.', tools = [], ...exchange } = {}) {
    const entries = [
      { type: 'system', text: system },
      { type: 'user', text: exchange.question ?? generateWords(1000) },
    ];
    const outcomes = [];
    for (const turn of turns.map((results) => [results].flat())) {
      entries.push(...turn.map(({ id, input }) => ({ type: 'call', id, name: 'tool', input })));
      for (const { id, text, recordFields, observedText } of turn) {
        const result = { type: 'result', callId: id, text, path: [] };
        const record = {
          key: `${id}-${text.length}`,
          id: `${id}-${recordFields.text?.length}`,
          label: id,
          tokensSaved: 0,
          ...recordFields,
        };
        entries.push(result);
        outcomes.push({ result, record, observedText, isNew: !seenIds.has(record.id) });
        seenIds.add(record.id);
      }
    }
    const summary = summarizeExchange({
      at: NOON,
      path: '/v1/messages',
      status: 200,
      wire: { name: 'anthropic' },
      conversation: { model, tools, entries },
      outcomes,
      usage: counts && createUsage(counts),
      ...exchange,
    });
    const request = await recordExchange({ ...context, tokenCountCache }, summary);
    const pricedEntries = listPricedEntries(request);
    allEntries.push(...pricedEntries);
    return { ...computeSavingsTotals(pricedEntries, context.prices), request };
  }

  const restart = () => {
    tokenCountCache = new TokenCountCache();
  };
  return { ...context, send, restart, total: () => computeSavingsTotals(allEntries, context.prices) };
}
