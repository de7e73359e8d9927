import type { SqlStatement } from '../../db/sql-database.ts';
import type { CacheState } from '../../prompt-cache/cache-state.ts';
import { MINUTE_MS } from '../../util/time.ts';
import { sumPromptTokens } from '../../wire/token-usage.ts';
import { getQuotaKey, type QuotaSnapshot } from '../quota.ts';
import { isDelivered, type LedgerUpdate, type RequestRecord } from '../record/ledger-update.ts';
import { computeTotalIncrements } from '../usage-totals.ts';
import { buildSessionStatements, resolveSessionId } from './session-writes.ts';
import { buildAmountsUpsert, formatIncrements } from './upsert.ts';

const MAX_RESPONSE_DURATION_MS = 30 * MINUTE_MS;

const KEY_COLUMNS = ['facet', 'span', 'start', 'name', 'account', 'tariff'] as const;

/**
 * Keeps a slow response from overwriting a newer row. A row more than `MAX_RESPONSE_DURATION_MS` ahead came from a
 * wrong system clock, and is overwritten.
 */
const formatRecencyCondition = (table: string): string =>
  `WHERE ${table}.at - excluded.at NOT BETWEEN 1 AND ${MAX_RESPONSE_DURATION_MS}`;

export const buildQuotaUpsert = (snapshot: QuotaSnapshot): SqlStatement => [
  `INSERT INTO main.quota VALUES (?, ?, ?)
   ON CONFLICT (name) DO UPDATE SET at = excluded.at, reading = excluded.reading ${formatRecencyCondition('quota')}`,
  ...[getQuotaKey(snapshot), snapshot.seenAt, JSON.stringify(snapshot)],
];

/** Builds the statements that write one update. They must run in one transaction. */
export function buildUpdateStatements(update: LedgerUpdate): SqlStatement[] {
  const { exchangeId, request, results, cache } = update;
  const { at, agent, conversation, purpose, rejected, miss } = request;
  const statements = [buildAmountsUpsert('totals', KEY_COLUMNS, computeTotalIncrements(request))];
  if (exchangeId) statements.push(['INSERT INTO main.exchanges VALUES (?, ?)', exchangeId, at]);
  if (purpose === 'relay') return statements;
  return [
    ...statements,
    [
      `INSERT INTO main.agents VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET at = excluded.at ${formatRecencyCondition('agents')}`,
      ...[agent, at],
    ],
    [
      'INSERT INTO main.requests (at, rejected, missed, session, request) VALUES (?, ?, ?, ?, ?)',
      ...[at, Number(rejected), miss ? 1 : 0, resolveSessionId(update), JSON.stringify(request)],
    ],
    ...results.map(
      ({ recordId, ...result }, index): SqlStatement => [
        'INSERT INTO main.results VALUES ((SELECT max(id) FROM main.requests), ?, ?, ?, ?, ?)',
        ...[index, conversation, Number(isDelivered(request) && !result.skipped), JSON.stringify(result)],
        isDelivered(request) ? recordId : null,
      ],
    ),
    ...(cache ? [buildConversationUpsert(request, cache)] : []),
    ...buildSessionStatements(update),
    ...buildTrialUpserts(request),
  ];
}

function buildConversationUpsert(
  { conversation, at, agent, project, tariff, usage }: RequestRecord,
  cache: CacheState,
): SqlStatement {
  const billedUsage = usage ?? cache.usage;
  const latest = JSON.stringify({ conversation, agent, project, tariff, cache });
  return [
    `INSERT INTO main.conversations VALUES (?, ?, ?, 1, ?, ?) ON CONFLICT (id) DO UPDATE
     SET at = excluded.at, latest = excluded.latest, ${formatIncrements('conversations', ['requests', 'prompt_tokens', 'read_tokens'])}`,
    ...[conversation, at, latest, sumPromptTokens(billedUsage), billedUsage.cacheRead],
  ];
}

function buildTrialUpserts({
  conversation,
  at,
  usage,
  extras: { trial, level = 0 } = {},
}: RequestRecord): SqlStatement[] {
  if (!trial || !usage?.output) return [];
  return [
    [
      `INSERT INTO main.tallies VALUES (?, ?, ?, ?, 1, ?, ?) ON CONFLICT (conversation, "group") DO UPDATE
       SET at = excluded.at, ${formatIncrements('tallies', ['requests', 'output'])}`,
      ...[conversation, trial.group, trial.chance, at, usage.output, `${level}`],
    ],
  ];
}
