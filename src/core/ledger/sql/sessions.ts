import { waitUntilErased } from '../../db/scripts.ts';
import { SELECT_JSON_ARRAY_VALUES, type SqlDatabase, type SqlStatement } from '../../db/sql-database.ts';
import { DELETED_LABEL } from '../../util/labels.ts';
import { REQUEST_ROLES, type RequestRole } from '../session/index.ts';
import type { SessionFilter, SessionOrder, SessionRepository, StoredSession } from '../session/types.ts';
import { CONTENT_KIND_CATEGORIES, NET_CATEGORIES } from '../usage-entry.ts';
import { AMOUNT_COLUMNS, AMOUNT_SUMS, formatPlaceholders, QUOTED_AMOUNT_COLUMNS } from './upsert.ts';

const SESSION_COLUMNS = `id, agent_session_id AS "agentSessionId", title, agent, project, role, conversation, sections,
  started_at AS "startedAt", at AS "lastAt", context_tokens AS "contextTokens"`;
const SORT_COLUMNS = {
  lastAt: 'at',
  startedAt: 'started_at',
  contextTokens: 'context_tokens',
  title: 'lowercase_title',
};

type SessionRow = Omit<StoredSession, 'role' | 'sections'> & { role: number; sections: string; matchCount: number };
type Condition = SqlStatement | false | undefined | '';

export function createSessionRepository(sql: SqlDatabase): SessionRepository {
  const sumTotals = (filter: SessionFilter, groupColumns: string) =>
    sql.query<never>(
      ...joinStatements([
        [`SELECT 0 AS start, ${groupColumns ? 'session' : "''"} AS name, account, tariff, ${AMOUNT_SUMS} FROM`],
        selectTotals(filter),
        [`GROUP BY ${groupColumns} account, tariff`],
      ]),
    );
  return {
    async list(filter, order) {
      const rows = await sql.query<SessionRow>(...buildListQuery(filter, order));
      const sessions = rows.map(({ role, sections, matchCount, ...row }) => ({
        ...row,
        role: REQUEST_ROLES[role] as RequestRole,
        sections: JSON.parse(sections),
      }));
      // A page beyond the end has no row to carry the count.
      const [firstRow] =
        rows.length > 0 || order.offset === 0
          ? rows
          : await sql.query<SessionRow>(...buildListQuery(filter, { ...order, offset: 0 }));
      return { sessions, count: firstRow?.matchCount ?? 0 };
    },
    sumTotals: (filter) => sumTotals(filter, ''),
    listTotals: (filter) => sumTotals(filter, 'session,'),
    async eraseTitles(id) {
      await sql.query(
        ...joinStatements([
          [`UPDATE main.sessions SET title = ?, lowercase_title = '' WHERE title <> ''`, DELETED_LABEL],
          id !== undefined && ['AND id = ?', id],
        ]),
      );
      await waitUntilErased(sql);
    },
  };
}

/** Concatenates the SQL and the values of the truthy `parts`. */
function joinStatements(parts: Condition[], separator = ' '): SqlStatement {
  const statements = parts.filter((part) => typeof part === 'object');
  return [statements.map(([text]) => text).join(separator), ...statements.flatMap(([, ...values]) => values)];
}

const escapeLikePattern = (text: string): string => text.replace(/[%_!]/g, '!$&');

/** Selects the rows of `session_totals` that count under `filter`, as the subquery `totals`. */
function selectTotals(filter: SessionFilter): SqlStatement {
  const { range, ids, model, kind, events = [] } = filter;
  const scope = joinStatements(
    [
      ['start >= ? AND start < ?', range.since, range.until],
      model && [`tariff LIKE ? ESCAPE '!'`, `${escapeLikePattern(model)}\t%`],
      ids && [`session IN (${SELECT_JSON_ARRAY_VALUES})`, JSON.stringify(ids)],
    ],
    ' AND ',
  );
  const requireEntry = (accounts: readonly string[], topic = ''): SqlStatement =>
    joinStatements([
      ['session IN (SELECT session FROM main.session_totals WHERE topic = ? AND', topic],
      [`account IN ${formatPlaceholders(accounts)} AND`, ...accounts],
      scope,
      [')'],
    ]);
  const topicCondition: SqlStatement = kind
    ? [
        `topic IN ('', ?) AND CASE WHEN topic = '' THEN account NOT IN ${formatPlaceholders(NET_CATEGORIES)}
         ELSE account IN ${formatPlaceholders(CONTENT_KIND_CATEGORIES)} END`,
        ...[kind, ...NET_CATEGORIES, ...CONTENT_KIND_CATEGORIES],
      ]
    : [`topic = ''`];
  const sessionCondition = buildSessionCondition(filter);
  const conditions: Condition[] = [
    topicCondition,
    scope,
    kind && requireEntry(CONTENT_KIND_CATEGORIES, kind),
    ...events.map(({ account, topic }) => requireEntry([account], topic)),
    sessionCondition[0] &&
      joinStatements([['session IN (SELECT id FROM main.sessions WHERE'], sessionCondition, [')']]),
  ];
  return joinStatements([
    ['(SELECT * FROM main.session_totals WHERE'],
    joinStatements(conditions, ' AND '),
    [') AS totals'],
  ]);
}

function buildSessionCondition({ query = '', agent, project, cachedAt }: SessionFilter): SqlStatement {
  const wordConditions = (query.toLowerCase().match(/\S+/g) ?? []).map(
    (word): SqlStatement => [
      `lowercase_title || ' ' || lower(project || ' ' || agent_session_id) LIKE ? ESCAPE '!'`,
      `%${escapeLikePattern(word)}%`,
    ],
  );
  return joinStatements(
    [
      ...wordConditions,
      agent !== undefined && ['agent = ?', agent],
      project !== undefined && ['project = ?', project],
      cachedAt !== undefined && ['expires_at > ?', cachedAt],
    ],
    ' AND ',
  );
}

function buildListQuery(filter: SessionFilter, { by, isAscending, limit, offset }: SessionOrder): SqlStatement {
  const weights = typeof by === 'string' ? [] : by.weights;
  const weightRow = `(?, ?, ${AMOUNT_COLUMNS.map(() => 'CAST(? AS DOUBLE PRECISION)')})`;
  const weightedSum = QUOTED_AMOUNT_COLUMNS.map((column, index) => `${column} * column${index + 3}`).join(' + ');
  return joinStatements([
    [`SELECT ${SESSION_COLUMNS}, "matchCount" FROM main.sessions JOIN (`],
    [
      `SELECT session, count(*) OVER () AS "matchCount", ${weights.length > 0 ? `coalesce(sum(${weightedSum}), 0)` : 0} AS amount FROM`,
    ],
    selectTotals(filter),
    weights.length > 0 && [
      `LEFT JOIN (VALUES ${weights.map(() => weightRow)}) AS weights ON account = column1 AND tariff = column2`,
      ...weights.flatMap((weight) => [weight.account, weight.tariff, ...AMOUNT_COLUMNS.map((name) => weight[name])]),
    ],
    ['GROUP BY session) AS amounts ON id = session'],
    [`ORDER BY ${typeof by === 'string' ? SORT_COLUMNS[by] : 'amount'} ${isAscending ? 'ASC' : 'DESC'}, at DESC, id`],
    ['LIMIT ? OFFSET ?', limit, offset],
  ]);
}
