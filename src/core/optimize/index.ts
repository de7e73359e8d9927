import { type BilledTurn, type BillingOptions, readBilledTurns } from '../audit/billed-turns.ts';
import { LEVELS } from '../compress/types.ts';
import type { Store } from '../store/types.ts';
import type { TranscriptDiscovery } from '../transcripts/discovery.ts';
import { type ScanProgressCallback, TranscriptScanner } from '../transcripts/index.ts';
import { sumBy } from '../util/collections.ts';
import { formatCount, formatPercent } from '../util/format.ts';
import { MIN_CONVERSATION_COUNT, MIN_REQUEST_COUNT, TracedHistory } from './history.ts';
import { LEVEL_LEVERS } from './levers.ts';
import { ItemUsage } from './prompt-items.ts';
import { type LedgerQuery, measureRealizedSaving } from './realized.ts';
import { recommendLevers } from './recommend.ts';
import { type ConversationTrace, ConversationTracer, type TraceOptions } from './trace.ts';
import type { AgentSetup, Analysis, AppliedLever, OptimizerSettings } from './types.ts';

/** Replaying the pipeline takes most of the time, so beyond this size it is done for an evenly spaced sample. */
const MAX_REPLAYED_BYTES = 60e6;

export interface OptimizeOptions extends BillingOptions {
  settings: OptimizerSettings;
  applied: readonly AppliedLever[];
  queryLedger: LedgerQuery;
  sent?: Pick<Store, 'getRecords'>;
  readSetup(agent: string): AgentSetup;
  onProgress?: ScanProgressCallback;
  maxReplayedBytes?: number;
}

/** Forecasts every lever from `discovery`'s transcripts. Those before `since` only show which tools have been used. */
export async function analyzeTranscripts(discovery: TranscriptDiscovery, options: OptimizeOptions): Promise<Analysis> {
  const getUsage = memoize(() => new ItemUsage());
  const history = new TracedHistory(await traceConversations(discovery, options, getUsage));
  const realized: Analysis['realized'] = {};
  for (const lever of options.applied) {
    const saving = await measureRealizedSaving(lever, history, options.queryLedger);
    if (saving) realized[lever.id] = saving;
  }
  return {
    notEnoughData: history.hasEnoughData ? null : explainShortage(history, options.since),
    conversations: history.conversationCount,
    requests: history.requestCount,
    days: history.dayCount,
    monthlyUsd: history.hasEnoughData ? history.toMonthlyUsd(history.bill.usd) : null,
    ...(history.hasEnoughData
      ? recommendLevers({ ...options, history, getUsage, getSetup: memoize(options.readSetup) })
      : { recommendations: [], combined: null, declined: [] }),
    realized,
    notes: listNotes(history, discovery),
  };
}

function memoize<Value>(create: (agent: string) => Value): (agent: string) => Value {
  const valuesByAgent = new Map<string, Value>();
  return (agent) => {
    const value = valuesByAgent.get(agent) ?? create(agent);
    valuesByAgent.set(agent, value);
    return value;
  };
}

async function traceConversations(
  discovery: TranscriptDiscovery,
  options: OptimizeOptions,
  getUsage: (agent: string) => ItemUsage,
): Promise<ConversationTrace[]> {
  if (discovery.transcripts.length === 0) return [];
  const { since = 0, maxReplayedBytes = MAX_REPLAYED_BYTES } = options;
  const traceOptions = createTraceOptions(options);
  const recentBytes = sumBy(discovery.transcripts, ({ bytes, modifiedAt }) => (modifiedAt >= since ? bytes : 0));
  const isSampled = createSampler(maxReplayedBytes / recentBytes);
  const traces: ConversationTrace[] = [];
  await new TranscriptScanner(discovery, options.onProgress).forEachSession(async ({ agent, turns }) => {
    let tracer: ConversationTracer | undefined;
    /** Turns that are replayed only if a counted one follows. */
    const pendingTurns: BilledTurn[] = [];
    for await (const turn of readBilledTurns(turns, options)) {
      getUsage(agent).recordTurn(turn);
      if (turn.retainedEntryCount === 0) pendingTurns.length = 0;
      pendingTurns.push(turn);
      if (!turn.isCounted || !turn.bill) continue;
      tracer ??= new ConversationTracer(agent, isSampled(agent), traceOptions);
      for (const pendingTurn of pendingTurns.splice(0)) await tracer.addTurn(pendingTurn);
    }
    if (tracer) traces.push(tracer.trace);
  });
  return traces;
}

function createTraceOptions({ settings, applied, prices, sent }: OptimizeOptions): TraceOptions {
  const levels = [settings.level, ...Object.keys(LEVEL_LEVERS), ...applied.map(({ previousValue }) => previousValue)];
  return {
    prices,
    levels: [...new Set(levels)].flatMap((name) => LEVELS.filter((level) => level === name)),
    neverTouch: settings.neverTouch,
    sent,
  };
}

/** Returns a function that selects `ratio` of each agent's conversations, starting with its first. */
function createSampler(ratio: number): (agent: string) => boolean {
  const counts = new Map<string, number>();
  return (agent) => {
    const index = counts.get(agent) ?? 0;
    counts.set(agent, index + 1);
    return ratio >= 1 || Math.floor(index * ratio) > Math.floor((index - 1) * ratio);
  };
}

function explainShortage({ conversationCount, requestCount }: TracedHistory, since = 0): string {
  const found = `${formatCount(conversationCount, 'conversation')} and ${formatCount(requestCount, 'request')}`;
  const period = since > 0 ? ` since ${new Date(since).toDateString()}` : '';
  return `A forecast needs at least ${MIN_CONVERSATION_COUNT} conversations and ${MIN_REQUEST_COUNT} requests. Your transcripts have ${found}${period}.`;
}

function listNotes({ traces }: TracedHistory, { searchPaths }: TranscriptDiscovery): string[] {
  const sampledRatio = traces.filter(({ isSampled }) => isSampled).length / traces.length;
  const unpricedModels = new Set(
    traces.flatMap(({ requests }) => requests.flatMap(({ rates, model }) => (rates.usdPerUnit === null ? model : []))),
  );
  return [
    traces.length === 0 && `Looked for transcripts in ${searchPaths.join(', ')}.`,
    sampledRatio < 1 && `Forecasts are scaled up from a sample of ${formatPercent(sampledRatio)} of the conversations.`,
    unpricedModels.size > 0 && `Dollar amounts leave out models without a price: ${[...unpricedModels].join(', ')}.`,
  ].flatMap((note) => note || []);
}
