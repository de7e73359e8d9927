import type { CompressionOutcome } from '../../../../core/pipeline/types.ts';
import { PLACEHOLDER_TEMPLATE } from '../../../../core/pruning/markers.ts';
import { type PruningMethod, planPruning, selectPruningMethod } from '../../../../core/pruning/policy.ts';
import { isExcludedCall } from '../../../../core/tool-call/exclusions.ts';
import type { ToolResultEntry } from '../../../../core/wire/types.ts';
import type { AnchoredBoundary } from './boundary-store.ts';
import type { PruningContext, PruningInput } from './types.ts';

interface History {
  /** The results that the model has answered. */
  oldOutcomes: readonly CompressionOutcome[];
  boundaries: readonly AnchoredBoundary[];
  clearedResults: ReadonlySet<ToolResultEntry>;
  idleMs: number;
}

/** Returns a new boundary if the request's cache has expired and enough can be cleared. It is not stored yet. */
export async function planBoundary(
  input: PruningInput,
  history: History,
  { tenantContext, expiry, monitor }: PruningContext,
): Promise<AnchoredBoundary | undefined> {
  const { wire, body, exchange, conversation, policy } = input;
  const { oldOutcomes, boundaries, clearedResults, idleMs } = history;
  const anchorId = oldOutcomes.findLast(({ result }) => !result.image)?.record.id;
  const method = canAddBoundary(input, history) ? findMethod(input, tenantContext) : undefined;
  if (!anchorId || !method || !(await expiry.hasExpired(exchange, conversation, idleMs))) return undefined;

  const recordsByResult = new Map(oldOutcomes.map(({ result, record }) => [result, record]));
  const resultsById = new Map(oldOutcomes.map(({ result, record }) => [record.id, result]));
  const opaqueUses = wire.clearing?.listToolUses(body).filter(({ isOpaque }) => isOpaque) ?? [];
  const opaqueIds = new Set(opaqueUses.map(({ id }) => id));
  const plan = planPruning(conversation.entries, {
    method,
    clearedResults,
    getSentText: (result) => recordsByResult.get(result)?.text,
    getSources: (result) => recordsByResult.get(result)?.reliesOn.flatMap((id) => resultsById.get(id) ?? []) ?? [],
    mustKeep: (call) => opaqueIds.has(call.id) || isExcludedCall(call, policy.neverTouch),
  });
  if (!plan) return undefined;

  // Only text may have been added since the last boundary, which then has the same anchor.
  const { clearedIds = [], notes = [] } = boundaries.find((boundary) => boundary.anchorId === anchorId) ?? {};
  const addedIds = plan.results.flatMap(
    (result) => (!clearedResults.has(result) && recordsByResult.get(result)?.id) || [],
  );
  const boundary = { anchorId, clearedIds: [...clearedIds, ...addedIds], notes };
  if (method === 'proxy') return { ...boundary, placeholder: PLACEHOLDER_TEMPLATE };
  const callIds = new Set(conversation.entries.flatMap((entry) => (entry.type === 'call' ? entry.id : [])));
  const serverTools = opaqueUses.flatMap(({ id, name }) => (callIds.has(id) ? [] : name));
  const edit = {
    lastCallId: plan.results.at(-1)?.callId ?? '',
    excludedTools: [...new Set([...plan.excludedTools, ...serverTools])],
    rules: monitor.getRules(exchange.upstream),
    isCorrected: boundaries.at(-1)?.edit?.isCorrected,
  };
  return edit.rules.length > 0 ? { ...boundary, edit } : undefined;
}

function canAddBoundary(input: PruningInput, { oldOutcomes }: History): boolean {
  const { body, exchange, conversation, policy, isPartial, isTokenCount, storedItemCount } = input;
  if (!policy.retrievable || policy.paused || policy.level === 'observe' || policy.level === 'lossless') return false;
  // A summary is written from the entire history.
  const isCompaction = exchange.path.endsWith('/compact') || 'x-claude-code-compaction' in exchange.requestHeaders;
  if (isTokenCount || isCompaction || conversation.serverClearsResults) return false;
  // What the provider stores cannot be edited.
  const firstResultIndex = Number(oldOutcomes[0]?.result.path[1]);
  if (isPartial || firstResultIndex < storedItemCount || body.thread || body.conversation) return false;
  // Requests that bypassed Headroom may have refreshed the cache.
  return !oldOutcomes.some(({ isNew }) => isNew);
}

function findMethod(
  { wire, body, conversation }: PruningInput,
  { settings }: PruningContext['tenantContext'],
): PruningMethod | undefined {
  return selectPruningMethod({
    mode: settings.current.historyPruning,
    model: conversation.model ?? '',
    hasProviderClearing: wire.clearing?.acceptsEdit(body) ?? false,
    hasReasoning: wire.containsReasoning?.(body) ?? true,
    isUserTurn: conversation.entries.findLast(({ type }) => type !== 'system')?.type === 'user',
  });
}
