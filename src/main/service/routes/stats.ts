import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import {
  type CacheReport,
  type NamedSavingsTotals,
  PERIODS,
  type SavingsReport,
} from '../../../core/ledger/report-types.ts';
import { validateInput } from '../../../core/util/validation.ts';
import type { TenantContext } from '../context.ts';

export const METRICS_CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

const periodQuerySchema = z.object({ period: z.enum(PERIODS).default('all') });

export async function registerStatsRoutes(app: FastifyInstance, { ledger }: TenantContext): Promise<void> {
  app.get('/stats', async ({ query }) => {
    const { period } = validateInput(periodQuerySchema, query);
    return buildStatsResponse(
      ...(await Promise.all([ledger.callWorker('savings', period), ledger.callWorker('cache', period)])),
    );
  });
  app.get('/metrics', async (_request, reply) => {
    const text = await ledger.callWorker('metrics', undefined);
    return reply.type(METRICS_CONTENT_TYPE).send(text);
  });
}

const indexByName = (
  groups: NamedSavingsTotals[],
  getValue: (group: NamedSavingsTotals) => number,
): Record<string, number> => Object.fromEntries(groups.map((group) => [group.name, getValue(group)]));

/** Uses Python Headroom's field names. `/stats` requires no token, so it includes no project or tool call. */
function buildStatsResponse(savings: SavingsReport, cache: CacheReport) {
  const { period, totals, traffic, byAgent, byModel, byKind, delayMs, skipped } = savings;
  const { tokens, usd, netShare } = totals;
  const { read, writtenShort, writtenLong, uncached } = cache.totals;
  const inputTokens = read + writtenShort + writtenLong + uncached;
  const uncompressedTokens = inputTokens + tokens.net;
  return {
    period,
    estimated: true,
    summary: totals,
    requests: {
      total: totals.requests,
      ...traffic,
      by_model: indexByName(byModel, ({ requests }) => requests),
      by_stack: indexByName(byAgent, ({ requests }) => requests),
    },
    tokens: {
      input: inputTokens,
      output: tokens.spent - inputTokens,
      saved: tokens.net,
      proxy_compression_saved: tokens.saved,
      would_have_saved: tokens.wouldHaveSaved,
      total_before_compression: uncompressedTokens,
      savings_percent: uncompressedTokens > 0 ? (100 * tokens.net) / uncompressedTokens : 0,
      cost_weighted_savings_percent: netShare && 100 * netShare,
    },
    savings: { total_tokens: tokens.net },
    cost: {
      savings_usd: usd?.net ?? null,
      spent_usd: usd?.spent ?? null,
      api_equivalent: savings.apiEquivalent,
      unpriced_models: savings.unpricedModels,
    },
    overhead: { p50_ms: delayMs?.p50 ?? null, p90_ms: delayMs?.p90 ?? null, p99_ms: delayMs?.p99 ?? null },
    compression: { ccr_retrievals: totals.retrievals },
    compressions_by_strategy: indexByName(byKind, ({ shortened }) => shortened),
    tokens_saved_by_strategy: indexByName(byKind, (kind) => kind.tokens.net),
    skipped: Object.fromEntries(skipped.map(({ reason, results }) => [reason, results])),
    prefix_cache: { read_tokens: read, write_tokens: writtenShort + writtenLong, hit_rate: cache.hitRate },
  };
}
