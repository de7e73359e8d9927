import { sumBy } from '../../util/collections.ts';
import { NO_PROJECT } from '../../util/labels.ts';
import { sumTokens, TOKEN_BUCKETS } from '../../wire/token-usage.ts';
import type {
  ConversationListReport,
  ConversationQuery,
  ConversationReport,
  ConversationSort,
  ConversationSummary,
} from '../conversation-types.ts';
import { createPeriodDayRange } from '../periods.ts';
import type { PriceTable } from '../prices.ts';
import type { ResultSummary } from '../report-types.ts';
import { computeSessionId } from '../session/index.ts';
import { allocatePromptTokens } from '../session/prompt-sections.ts';
import type { SessionFilter, SessionOrder, StoredSession } from '../session/types.ts';
import { type UsageTotal, ZERO_AMOUNTS } from '../usage-totals.ts';
import { listRecentMisses, sumCacheLosses, toCacheExpiry } from './cache.ts';
import { type ReportContext, sumCounts } from './context.ts';
import { computeSavingsTotals } from './savings-totals.ts';
import { computeUsageTotals } from './usage.ts';

const DEFAULT_PAGE_SIZE = 50;
const MAX_SERIES_LENGTH = 500;
const LARGEST_RESULT_COUNT = 8;
/** Large enough that the rounding of dollar amounts does not affect a weight. */
const WEIGHT_UNIT = 1e6;

/** Each sort key is a stored property, or a linear function of a total. */
const SORT_KEYS = {
  recent: 'lastAt',
  started: 'startedAt',
  title: 'title',
  context: 'contextTokens',
  requests: (total, prices) => computeSavingsTotals([total], prices).requests,
  misses: ({ account, count }) => (account === 'missed' ? count : 0),
  cost: (total, prices) => computeSavingsTotals([total], prices).usd?.spent ?? 0,
  saved: (total, prices) => computeSavingsTotals([total], prices).usd?.net ?? 0,
} satisfies Record<ConversationSort, SessionOrder['by'] | ((total: UsageTotal, prices: PriceTable) => number)>;

export async function buildConversationListReport(
  context: ReportContext,
  query: ConversationQuery,
): Promise<ConversationListReport> {
  const { ledger, prices, now } = context;
  const { sort = 'recent', order = sort === 'title' ? 'asc' : 'desc', limit = DEFAULT_PAGE_SIZE, offset = 0 } = query;
  const filter = createSessionFilter(query, now);
  const totals = await ledger.sessions.sumTotals(filter);
  const by = resolveSortKey(sort, totals, prices);
  const { sessions, count } = await ledger.sessions.list(filter, { by, isAscending: order === 'asc', limit, offset });
  return {
    conversations: await summarizeSessions(context, sessions, filter),
    count,
    totals: { ...computeUsageTotals(totals, prices), misses: sumMisses(totals, prices) },
  };
}

function createSessionFilter(conversationQuery: ConversationQuery, now: number): SessionFilter {
  const { period = 'all', query, agent, project, model, kind, skipped, miss, only } = conversationQuery;
  const events: SessionFilter['events'] = [];
  if (skipped) events.push({ account: 'skipped', topic: skipped });
  if (miss) events.push({ account: 'missed', topic: miss });
  if (only && only !== 'cached') events.push({ account: only });
  return {
    range: createPeriodDayRange(period, now),
    project: project === NO_PROJECT ? '' : project,
    cachedAt: only === 'cached' ? now : undefined,
    ...{ query, agent, model, kind, events },
  };
}

/** Prices are applied when a report is built, so the database gets them as weights in order to sort by an amount. */
function resolveSortKey(sort: ConversationSort, totals: UsageTotal[], prices: PriceTable): SessionOrder['by'] {
  const sortKey = SORT_KEYS[sort];
  if (typeof sortKey === 'string') return sortKey;
  const weights = totals.map((total) => {
    const weight = { ...total };
    for (const field of ['count', ...TOKEN_BUCKETS] as const)
      weight[field] = sortKey({ ...total, ...ZERO_AMOUNTS, [field]: WEIGHT_UNIT }, prices);
    return weight;
  });
  return { weights: weights.filter((weight) => weight.count || sumTokens(weight)) };
}

function sumMisses(totals: readonly UsageTotal[], prices: PriceTable): ConversationSummary['misses'] {
  const missTotals = totals.filter(({ account }) => account === 'missed');
  return sumCacheLosses(missTotals, prices);
}

async function summarizeSessions(
  { ledger, prices }: ReportContext,
  sessions: StoredSession[],
  { range, model, kind }: SessionFilter,
): Promise<ConversationSummary[]> {
  const ids = sessions.map(({ id }) => id);
  const totalsById = Map.groupBy(await ledger.sessions.listTotals({ range, model, kind, ids }), ({ name }) => name);
  const histories = await ledger.getConversations(sessions.map(({ conversation }) => conversation));
  const cachesById = new Map(histories.map((history) => [history.conversation, toCacheExpiry(history, prices)]));
  return sessions.map(({ agentSessionId, role, conversation, sections, ...session }) => {
    const totals = totalsById.get(session.id) ?? [];
    return {
      ...session,
      ...computeUsageTotals(totals, prices),
      sessionId: agentSessionId,
      contextTokens: session.contextTokens || null,
      cache: cachesById.get(conversation) ?? null,
      misses: sumMisses(totals, prices),
      failedCount: sumCounts(totals.filter(({ account }) => account === 'failed')),
    };
  });
}

const getSentTokens = ({ skipped, tokensBefore, tokensAfter }: ResultSummary): number =>
  skipped ? tokensBefore : tokensAfter;

async function loadSession(context: ReportContext, id: string) {
  const filter = { ...createSessionFilter({}, context.now), ids: [id] };
  const { sessions } = await context.ledger.sessions.list(filter, {
    by: 'lastAt',
    isAscending: false,
    limit: 1,
    offset: 0,
  });
  const [summary] = await summarizeSessions(context, sessions, filter);
  return sessions[0] && summary && { session: sessions[0], summary };
}

/** Looks a conversation up by the agent's own `sessionId`. It reads no requests, so a status line can call it often. */
export const findConversationBySession = async (
  context: ReportContext,
  sessionId: string,
): Promise<ConversationSummary | undefined> => (await loadSession(context, computeSessionId(sessionId)))?.summary;

export async function buildConversationReport(
  context: ReportContext,
  id: string,
): Promise<ConversationReport | undefined> {
  const { session, summary } = (await loadSession(context, id)) ?? {};
  if (!session || !summary) return undefined;
  const requests = await context.ledger.listRequests({ session: id, limit: MAX_SERIES_LENGTH });
  const mainRequests = requests.filter(({ role = 'main', extras }) => role === session.role && !extras?.isPing);
  const results = [
    ...(
      await context.ledger.listNewResults(mainRequests.flatMap(({ id, status }) => (status < 400 ? id : [])))
    ).values(),
  ];
  return {
    ...summary,
    role: session.role,
    series: mainRequests.toReversed().flatMap(({ id, at, usage, miss, postings }) => {
      const savedTokens = sumBy(postings, (entry) => (entry.account === 'saved' ? sumTokens(entry) : 0));
      return usage ? { id, at, usage, savedTokens, missedTokens: miss?.tokens ?? 0 } : [];
    }),
    context: allocatePromptTokens(session.sections, session.contextTokens),
    largestResults: results
      .flat()
      .sort((a, b) => getSentTokens(b) - getSentTokens(a))
      .slice(0, LARGEST_RESULT_COUNT),
    recentMisses: await listRecentMisses(context, 'all', id),
  };
}
