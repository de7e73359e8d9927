import { expect, it } from 'vitest';
import {
  buildConversationListReport,
  buildConversationReport,
  findConversationBySession,
} from '../../../src/core/ledger/reports/conversations.ts';
import { buildRequestListReport } from '../../../src/core/ledger/reports/requests.ts';
import { buildSavingsReport } from '../../../src/core/ledger/reports/savings.ts';
import { buildUsageReport } from '../../../src/core/ledger/reports/usage.ts';
import { sumBy } from '../../../src/core/util/collections.ts';
import { DAY_MS } from '../../../src/core/util/time.ts';
import {
  createCompressedResult,
  createLedgerHarness,
  createUnchangedResult,
  MINUTE_MS,
  NOON,
  UNIT_PRICES,
} from './support.ts';

const PRICES = { 'claude-unit': UNIT_PRICES, 'claude-unit_2': { ...UNIT_PRICES, input: 10e6 } };
const TOOLS = [{ name: 'tool', declaration: { description: 'Runs a command.' } }];
const SESSION_HEADERS = { 'user-agent': 'claude-cli/2', 'x-claude-code-session-id': 'session-1' };

/** Defines the tests of the conversation reports that every `Ledger` must pass. */
export function defineConversationContractTests(openLedger) {
  const createEmptyHarness = () => createLedgerHarness(PRICES, openLedger());
  const listTitles = async (harness, query) =>
    (await buildConversationListReport(harness, query)).conversations.map(({ title }) => title);

  async function createFilledHarness() {
    const harness = createEmptyHarness();
    const [log, json] = [createCompressedResult('a', 1200, 200), createCompressedResult('b', 900, 400, 'json')];
    const alpha = { question: 'Überprüfe 100% of alpha', project: 'shop', requestHeaders: { 'user-agent': 'codex' } };
    await harness.send([log], { input: 2000 }, { ...alpha, at: NOON - 40 * DAY_MS });
    await harness.send([log, json], { input: 3000 }, { ...alpha, at: NOON - DAY_MS });
    const beta = { question: 'Beta', model: 'claude-unit_2', at: NOON - 2 * DAY_MS };
    const small = createUnchangedResult('c', 9, 'small');
    await harness.send([small], { input: 1000 }, beta);
    await harness.send([small], undefined, { ...beta, status: 529 });
    await harness.send([small], undefined, { ...beta, status: 529 });
    const gamma = { question: 'gamma', project: 'shop' };
    await harness.send([], { cacheWrite: 3000 }, { ...gamma, at: NOON - 20 * MINUTE_MS });
    await harness.send([createCompressedResult('d', 500, 400)], { cacheWrite: 3500 }, gamma);
    return harness;
  }
  const [ALPHA, BETA, GAMMA] = ['Überprüfe 100% of alpha', 'Beta', 'gamma'];

  it('filters conversations', async () => {
    const harness = await createFilledHarness();
    for (const [query, expected] of [
      [{}, [GAMMA, ALPHA, BETA]],
      [{ period: 'today' }, [GAMMA]],
      [{ period: { since: '2027-01-13', until: '2027-01-14' } }, [ALPHA, BETA]],
      [{ period: { until: '2027-01-12' } }, [ALPHA]],
      [{ query: 'ALPHA überprüfe' }, [ALPHA]],
      [{ query: 'SHOP' }, [GAMMA, ALPHA]],
      [{ query: '%' }, [ALPHA]],
      [{ query: "_' OR 1 ?" }, []],
      [{ agent: 'codex' }, [ALPHA]],
      [{ project: '(none)' }, [BETA]],
      [{ model: 'claude-unit' }, [GAMMA, ALPHA]],
      [{ kind: 'json' }, [ALPHA]],
      [{ kind: 'json', period: { until: '2027-01-12' } }, []],
      [{ skipped: 'small' }, [BETA]],
      [{ miss: 'expired' }, [GAMMA]],
      [{ miss: 'tools' }, []],
      [{ only: 'failed' }, [BETA]],
      [{ only: 'cached' }, [GAMMA]],
      [{ limit: 1, offset: 1 }, [ALPHA]],
    ])
      expect(await listTitles(harness, query), JSON.stringify(query)).toEqual(expected);
  });

  it('sorts conversations, by priced amounts too', async () => {
    const harness = await createFilledHarness();
    for (const [query, expected] of [
      [{ sort: 'started' }, [GAMMA, BETA, ALPHA]],
      [{ sort: 'title' }, [BETA, GAMMA, ALPHA]],
      [{ sort: 'context' }, [GAMMA, ALPHA, BETA]],
      [{ sort: 'requests' }, [BETA, GAMMA, ALPHA]],
      [{ sort: 'misses', order: 'asc' }, [ALPHA, BETA, GAMMA]],
      [{ sort: 'cost' }, [BETA, GAMMA, ALPHA]],
      [{ sort: 'saved' }, [ALPHA, GAMMA, BETA]],
      [{ sort: 'saved', agent: 'absent' }, []],
    ])
      expect(await listTitles(harness, query), JSON.stringify(query)).toEqual(expected);
  });

  it('sums the conversations behind each row of the savings report to that row', async () => {
    const harness = await createFilledHarness();
    for (const period of ['all', '7d', { since: '2027-01-14', until: '2027-01-14' }]) {
      const { byAgent, byModel, byProject, byKind } = await buildSavingsReport(harness, period);
      for (const [filter, rows] of Object.entries({
        agent: byAgent,
        model: byModel,
        project: byProject,
        kind: byKind,
      })) {
        expect(rows).not.toEqual([]);
        for (const { name, usd } of rows) {
          const { conversations, count, totals } = await buildConversationListReport(harness, {
            period,
            [filter]: name || '(none)',
          });
          expect(count).toBe(conversations.length);
          expect([totals.usd.net, sumBy(conversations, (row) => row.usd.net)]).toEqual([usd.net, usd.net]);
        }
      }
    }
  });

  it('reports usage by day, month and model', async () => {
    const harness = await createFilledHarness();
    const listCosts = async (by, period) =>
      (await buildUsageReport(harness, { by, period })).rows.map(({ name, usd }) => [name, usd.spent]);
    expect(await listCosts('month', 'all')).toEqual([
      ['2026-12', 2000],
      ['2027-01', 21_125],
    ]);
    expect(await listCosts('day', { since: '2027-01-14' })).toEqual([
      ['2027-01-14', 3000],
      ['2027-01-15', 8125],
    ]);
    expect(await listCosts('model', { since: '0001-01-01', until: '2027-01-14' })).toEqual([
      ['claude-unit_2', 10_000],
      ['claude-unit', 5000],
    ]);
    expect((await buildUsageReport(harness, { by: 'agent', period: 'all' })).totals).toMatchObject({
      usage: { input: 6000, cacheWrite: 6500 },
      models: ['claude-unit', 'claude-unit_2'],
    });
  });

  it('lists a session with its background requests, subagents and compaction as one conversation', async () => {
    const harness = createEmptyHarness();
    const main = { requestHeaders: SESSION_HEADERS, tools: TOOLS };
    const subagent = { requestHeaders: { ...SESSION_HEADERS, 'x-claude-code-agent-id': 'a1' }, tools: TOOLS };
    const result = createCompressedResult('a', 1200, 200);
    await harness.send([], { input: 100 }, { ...main, tools: [], question: 'Write a title', at: NOON - 9 * MINUTE_MS });
    await harness.send([], { cacheWrite: 8000 }, { ...main, question: 'Fix the build', at: NOON - 8 * MINUTE_MS });
    await harness.send([result], { cacheWrite: 4000 }, { ...main, question: 'A summary', at: NOON - MINUTE_MS });
    await harness.send([], { cacheWrite: 800 }, { ...subagent, question: 'Explore' });
    await harness.send([], undefined, { ...main, path: '/v1/messages/count_tokens', question: 'Count' });

    const { conversations } = await buildConversationListReport(harness, {});
    expect(conversations).toMatchObject([
      {
        title: 'Fix the build',
        sessionId: 'session-1',
        startedAt: NOON - 9 * MINUTE_MS,
        requests: 4,
        usd: { spent: 16_100 },
        contextTokens: 4000,
        cache: { expiresAt: NOON + 4 * MINUTE_MS },
      },
    ]);
    expect(await findConversationBySession(harness, 'session-1')).toEqual(conversations[0]);
    expect(await findConversationBySession(harness, 'session-2')).toBeUndefined();

    const { series, context, largestResults } = await buildConversationReport(harness, conversations[0].id);
    expect(series).toMatchObject([
      { id: 2, savedTokens: 0 },
      { id: 3, savedTokens: 1000 },
    ]);
    expect(context[0]).toMatchObject({ type: 'result', tool: 'tool' });
    expect(Math.abs(sumBy(context, ({ tokens }) => tokens) - 4000)).toBeLessThan(context.length);
    expect(largestResults).toMatchObject([{ label: 'a', hash: 'hash-a' }]);
    const { requests } = await buildRequestListReport(harness, { session: conversations[0].id, limit: 9 });
    expect(requests.map(({ role, results }) => [role, results.length])).toEqual([
      ['subagent', 0],
      ['main', 1],
      ['main', 0],
      ['background', 0],
    ]);
  });

  it('erases one title or all, and a continued conversation does not restore its title', async () => {
    const harness = await createFilledHarness();
    const [{ id }] = (await buildConversationListReport(harness, {})).conversations;
    await harness.ledger.sessions.eraseTitles(id);
    await harness.ledger.eraseLabels('hash-a');
    await harness.send([createCompressedResult('d', 500, 400)], { cacheRead: 3500 }, { question: GAMMA });
    expect(await listTitles(harness, {})).toEqual(['(deleted)', ALPHA, BETA]);
    expect(await listTitles(harness, { query: GAMMA })).toEqual([]);
    await harness.ledger.eraseLabels();
    expect(await listTitles(harness, {})).toEqual(Array(3).fill('(deleted)'));
  });

  it('deletes a conversation with its totals once its last request has expired', async () => {
    const harness = await createFilledHarness();
    expect(await buildConversationListReport(harness, { offset: 9 })).toMatchObject({ conversations: [], count: 3 });
    await harness.ledger.deleteBefore(NOON - 1.5 * DAY_MS);
    expect(await buildConversationListReport(harness, {})).toMatchObject({ count: 2, totals: { requests: 4 } });
  });
}
