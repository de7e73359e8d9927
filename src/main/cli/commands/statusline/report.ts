// Combines the session that an agent passes to its status line command with the service's reports.
import { basename } from 'node:path';
import type { ConversationSummary } from '../../../../core/ledger/conversation-types.ts';
import { type JsonObject, toNumber, toObject, toStringOrEmpty } from '../../../../core/util/json.ts';
import type { ServiceQuery } from '../../../client/query.ts';
import type { QuotaUsage, StatusLineReport } from '../../../reports/status-line.ts';

export type StatusLineAgent = 'claude' | 'copilot';

const CLAUDE_WINDOW_NAMES = { five_hour: '5h', seven_day: '7d', spend_limit: 'spend limit' };
const COPILOT_CANDIDATE_COUNT = 10;

/** Without `agent`, the report covers today's requests of all agents. */
export async function fetchStatusLineReport(
  query: ServiceQuery,
  agent: StatusLineAgent | undefined,
  session: JsonObject,
): Promise<StatusLineReport> {
  const findConversation = agent && { claude: findClaudeConversation, copilot: findCopilotConversation }[agent];
  const [status, conversation] = await Promise.all([query('GET /control/status'), findConversation?.(query, session)]);
  if (!status) throw new Error('The service has no status route.');
  const { state, level } = status;
  if (!agent) {
    const { today, nextExpiry, apiEquivalent } = status;
    const quota = status.quota.map((window) => ({ ...window, name: `${window.provider} ${window.name}` }));
    return { state, level, scope: 'today', totals: today, cache: nextExpiry, quota, apiEquivalent };
  }
  // The service's windows could be those of another Claude account, so only the session's own are shown.
  const quota =
    agent === 'claude' ? parseClaudeQuota(session) : status.quota.filter(({ provider }) => provider === agent);
  const apiEquivalent = status.apiEquivalent && quota.length > 0;
  return {
    state,
    level,
    scope: 'conversation',
    totals: conversation,
    cache: conversation?.cache,
    quota,
    apiEquivalent,
  };
}

async function findClaudeConversation(
  query: ServiceQuery,
  session: JsonObject,
): Promise<ConversationSummary | undefined> {
  const id = toStringOrEmpty(session.session_id);
  return id ? query('GET /control/sessions/:id', { id }) : undefined;
}

/**
 * Copilot CLI's requests carry no session id, and with a custom provider no name of the agent. Its conversation is
 * found by its project, by a request since the session started, and among several by the size of the latest prompt.
 */
async function findCopilotConversation(
  query: ServiceQuery,
  session: JsonObject,
): Promise<ConversationSummary | undefined> {
  const promptTokens = toNumber(toObject(session.context_window).last_call_input_tokens);
  const project = basename(toStringOrEmpty(session.cwd));
  if (!project || !promptTokens) return undefined;
  const startedAt = Date.now() - toNumber(toObject(session.cost).total_duration_ms);
  const report = await query('GET /control/conversations', { project, period: 'all', limit: COPILOT_CANDIDATE_COUNT });
  const candidates = report?.conversations.filter(({ lastAt }) => lastAt >= startedAt) ?? [];
  return (
    candidates.find(({ contextTokens, sessionId }) => !sessionId && contextTokens === promptTokens) ??
    candidates.find(({ agent }) => agent === 'copilot')
  );
}

const parseClaudeQuota = (session: JsonObject): QuotaUsage[] =>
  Object.entries(CLAUDE_WINDOW_NAMES).flatMap(([key, name]) => {
    const { used_percentage: percentage, resets_at: resetSeconds } = toObject(toObject(session.rate_limits)[key]);
    if (typeof percentage !== 'number') return [];
    return { name, used: percentage / 100, resetsAt: toNumber(resetSeconds) * 1000 || null };
  });
