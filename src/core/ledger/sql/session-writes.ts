import type { SqlScript, SqlStatement } from '../../db/sql-database.ts';
import { sumPromptTokens } from '../../wire/token-usage.ts';
import { getIntervalStart } from '../periods.ts';
import type { LedgerUpdate, RequestRecord } from '../record/ledger-update.ts';
import { computeSessionId, REQUEST_ROLES, type SessionInfo } from '../session/index.ts';
import { CONTENT_KIND_CATEGORIES, isMonetaryCategory, type UsageCategory } from '../usage-entry.ts';
import { buildAmountsUpsert } from './upsert.ts';

const KEY_COLUMNS = ['topic', 'session', 'start', 'account', 'tariff'] as const;
/** The categories that are summed for each session, besides the monetary ones. */
const EVENT_CATEGORIES: UsageCategory[] = ['failed', 'rejected', 'unmetered', 'missed'];
/** The categories whose topics can be filtered by. */
const TOPIC_CATEGORIES: UsageCategory[] = [...CONTENT_KIND_CATEGORIES, 'missed', 'skipped'];
const UNKNOWN_SESSION: SessionInfo = { agentSessionId: '', role: 'main', title: '', sections: [] };
const MIGRATION_BATCH_SIZE = 100;

/** Returns `''` for a request that belongs to no session, such as a token count. */
export function resolveSessionId({ request, session }: Pick<LedgerUpdate, 'request' | 'session'>): string {
  if (request.purpose !== 'model') return '';
  return session?.agentSessionId ? computeSessionId(session.agentSessionId) : request.conversation;
}

export function buildSessionStatements(update: LedgerUpdate): SqlStatement[] {
  const { request, cache, session = UNKNOWN_SESSION } = update;
  const id = resolveSessionId(update);
  if (!id) return [];
  const statements = [buildSessionUpsert(id, [request], session), buildSessionTotalsUpsert([[id, request]])];
  if (!cache) return statements;
  return [
    ...statements,
    [
      'UPDATE main.sessions SET conversation = ?, context_tokens = ?, expires_at = ?, sections = ? WHERE id = ? AND role = ?',
      ...[request.conversation, sumPromptTokens(cache.usage), cache.lifetimeMs ? cache.at + cache.lifetimeMs : 0],
      ...[JSON.stringify(session.sections), id, REQUEST_ROLES.indexOf(session.role)],
    ],
  ];
}

/** A title is replaced only by one from a role with higher precedence, so a deleted title stays deleted. */
function buildSessionUpsert(id: string, requests: RequestRecord[], session: SessionInfo): SqlStatement {
  const [{ agent, project }, times] = [requests[0] as RequestRecord, requests.map(({ at }) => at)];
  const setIf = (condition: string, column: string): string =>
    `${column} = CASE WHEN ${condition} THEN excluded.${column} ELSE sessions.${column} END`;
  const hasPrecedence = 'excluded.role < sessions.role';
  const replacesTitle = `${hasPrecedence} OR (excluded.role = sessions.role AND sessions.title = '')`;
  return [
    `INSERT INTO main.sessions (id, agent_session_id, agent, project, role, title, lowercase_title, started_at, at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET ${[
       setIf(replacesTitle, 'title'),
       setIf(replacesTitle, 'lowercase_title'),
       setIf(`excluded.project <> '' AND (${hasPrecedence} OR sessions.project = '')`, 'project'),
       setIf(hasPrecedence, 'role'),
       setIf('excluded.started_at < sessions.started_at', 'started_at'),
       'at = excluded.at',
     ]}`,
    ...[id, session.agentSessionId, agent, project, REQUEST_ROLES.indexOf(session.role)],
    ...[session.title, session.title.toLowerCase(), Math.min(...times), Math.max(...times)],
  ];
}

/** The rows with an empty topic hold each category's sum, so that an unfiltered list reads no other rows. */
function buildSessionTotalsUpsert(requests: [session: string, request: RequestRecord][]): SqlStatement {
  const increments = requests.flatMap(([session, { at, tariff, postings }]) =>
    postings.flatMap((entry) => {
      const { account, topic } = entry;
      const row = { tariff, ...entry, session, start: getIntervalStart('day', at) };
      return [
        ...(isMonetaryCategory(account) || EVENT_CATEGORIES.includes(account) ? [{ ...row, topic: '' }] : []),
        ...(topic && TOPIC_CATEGORIES.includes(account) ? [{ ...row, topic }] : []),
      ];
    }),
  );
  return buildAmountsUpsert('session_totals', KEY_COLUMNS, increments);
}

/** Creates an untitled session for each prompt history that was recorded before the ledger had sessions. */
export function* createMissingSessions(): SqlScript {
  for (let lastId = 0; ;) {
    const rows = (yield [
      'SELECT id, request FROM main.requests WHERE id > ? ORDER BY id LIMIT ?',
      ...[lastId, MIGRATION_BATCH_SIZE],
    ]) as { id: number; request: string }[];
    if (rows.length === 0) break;
    lastId = rows.at(-1)?.id ?? 0;
    const modelRequests = rows
      .map(({ id, request }): RequestRecord & { id: number } => ({ ...JSON.parse(request), id }))
      .filter(({ purpose }) => purpose === 'model');
    for (const [id, requests] of Map.groupBy(modelRequests, ({ conversation }) => conversation)) {
      const requestIds = requests.map((request) => request.id);
      yield [`UPDATE main.requests SET session = ? WHERE id IN (${requestIds.map(() => '?')})`, id, ...requestIds];
      yield buildSessionUpsert(id, requests, UNKNOWN_SESSION);
      yield buildSessionTotalsUpsert(requests.map((request) => [id, request]));
      const { usage } = requests.findLast((request) => request.usage) ?? {};
      if (usage)
        yield [
          'UPDATE main.sessions SET conversation = id, context_tokens = ? WHERE id = ?',
          sumPromptTokens(usage),
          id,
        ];
    }
  }
}
