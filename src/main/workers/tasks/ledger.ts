import { getErrorCode } from '../../../core/errors.ts';
import type { TokenPrice } from '../../../core/ledger/price-overlay.ts';
import { PriceTable } from '../../../core/ledger/prices.ts';
import type { ExchangeSummary } from '../../../core/ledger/record/exchange-summary.ts';
import { recordExchange } from '../../../core/ledger/record/index.ts';
import { TokenCountCache } from '../../../core/ledger/record/token-counts.ts';
import { buildAgentActivity } from '../../../core/ledger/reports/agent-activity.ts';
import { buildCacheReport } from '../../../core/ledger/reports/cache.ts';
import { computeCacheForecast } from '../../../core/ledger/reports/cache-forecast.ts';
import type { ReportContext } from '../../../core/ledger/reports/context.ts';
import {
  buildConversationListReport,
  buildConversationReport,
  findConversationBySession,
} from '../../../core/ledger/reports/conversations.ts';
import { findFrequentTools } from '../../../core/ledger/reports/extras.ts';
import { buildQuotaReport } from '../../../core/ledger/reports/quota.ts';
import { buildRequestListReport, buildRequestReport } from '../../../core/ledger/reports/requests.ts';
import { buildSavingsReport, getCurrentSpend } from '../../../core/ledger/reports/savings.ts';
import { buildLedgerStatus } from '../../../core/ledger/reports/status.ts';
import { buildUsageReport } from '../../../core/ledger/reports/usage.ts';
import type { Ledger } from '../../../core/ledger/types.ts';
import { DAY_MS } from '../../../core/util/time.ts';
import { createLedgerError, type LedgerLocation, openLedger } from '../../ledger.ts';
import { PrometheusMetrics } from './ledger-metrics.ts';

const REQUEST_RETENTION_MS = 90 * DAY_MS;

/** SQLite's and PostgreSQL's codes for a value or a constraint that the row violates. */
const INVALID_ROW_CODE = /^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)|^2[23]\w{3}$/;

const OPERATIONS = {
  record: recordExchanges,
  eraseLabels: (context: ReportContext, hash?: string) => context.ledger.eraseLabels(hash),
  status: buildLedgerStatus,
  savings: buildSavingsReport,
  usage: buildUsageReport,
  conversations: buildConversationListReport,
  conversation: buildConversationReport,
  conversationBySession: findConversationBySession,
  eraseTitle: (context: ReportContext, id: string) => context.ledger.sessions.eraseTitles(id),
  requests: buildRequestListReport,
  request: buildRequestReport,
  cache: buildCacheReport,
  quota: buildQuotaReport,
  frequentTools: findFrequentTools,
  agentActivity: buildAgentActivity,
  outlook: computeCacheForecast,
  cacheState: async ({ ledger }: ReportContext, conversation: string) =>
    (await ledger.listBranches(conversation))[0]?.cache,
  spent: getCurrentSpend,
  metrics: (context: LedgerTaskContext) => context.state.metrics.render(context),
  close: (context: ReportContext) => context.ledger.close(),
};

export type LedgerOperation = keyof typeof OPERATIONS;
export type LedgerArgument<Name extends LedgerOperation> = Parameters<(typeof OPERATIONS)[Name]>[1];
export type LedgerResult<Name extends LedgerOperation> = Awaited<ReturnType<(typeof OPERATIONS)[Name]>>;

export interface QueuedExchange {
  /** Makes recording idempotent. */
  id: string;
  summary: ExchangeSummary;
}

export interface LedgerTask {
  location: LedgerLocation;
  operation: LedgerOperation;
  argument: unknown;
  /** The user's current price overrides. */
  prices: Record<string, TokenPrice>;
}

/** The state of one ledger between tasks. */
interface LedgerState {
  ledger?: Ledger;
  metrics: PrometheusMetrics;
  lastEvictionTime: number;
}
type LedgerTaskContext = ReportContext & { state: LedgerState };

const tokenCountCache = new TokenCountCache();
const statesByPath = new Map<string, LedgerState>();
let priceCache = { overridesJson: '{}', prices: new PriceTable() };

/** Returns the errors of the `exchanges` that can never be recorded. Throws if a retry may succeed. */
async function recordExchanges(context: LedgerTaskContext, exchanges: QueuedExchange[]): Promise<Error[]> {
  const errors: Error[] = [];
  for (const exchange of exchanges) {
    await recordQueuedExchange(context, exchange).catch((error) => {
      if (!isPermanentError(error)) throw error;
      errors.push(error);
    });
  }
  return errors;
}

const isPermanentError = (error: Error): boolean =>
  [SyntaxError, TypeError, RangeError].some((type) => error instanceof type) ||
  INVALID_ROW_CODE.test(getErrorCode(error.cause ?? error) ?? '');

async function recordQueuedExchange(
  { ledger, prices, now, state }: LedgerTaskContext,
  { id, summary }: QueuedExchange,
): Promise<void> {
  if (await ledger.hasExchange(id)) return;
  state.metrics.observe(await recordExchange({ ledger, prices, tokenCountCache }, summary, id));
  if (now - state.lastEvictionTime < DAY_MS) return;
  state.lastEvictionTime = now;
  await ledger.deleteBefore(now - REQUEST_RETENTION_MS);
}

/** Runs one operation on the ledger at `location`. The connection stays open for the next task. */
export async function runLedgerTask({ location, operation, argument, prices }: LedgerTask): Promise<unknown> {
  const state = statesByPath.get(location.ledger) ?? {
    metrics: new PrometheusMetrics(location.tenant),
    lastEvictionTime: 0,
  };
  statesByPath.set(location.ledger, state);
  try {
    // Reopened after every failure, so that deleting a corrupt file is enough to recover.
    state.ledger ??= await openLedger(location);
    const overridesJson = JSON.stringify(prices);
    if (overridesJson !== priceCache.overridesJson) priceCache = { overridesJson, prices: new PriceTable(prices) };
    const context = { ledger: state.ledger, prices: priceCache.prices, now: Date.now(), state };
    return await OPERATIONS[operation](context, argument as never);
  } catch (error) {
    await state.ledger?.close();
    state.ledger = undefined;
    throw createLedgerError(location.ledger, error);
  }
}
