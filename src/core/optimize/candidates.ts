// Lists the levers that the user has not applied, each with its effect on a scenario.
import type { Level } from '../compress/types.ts';
import { MAX_OUTPUT_REDUCTION, OUTPUT_SHAPER_PROMPTS } from '../extras/output-shaper.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { sumBy } from '../util/collections.ts';
import { formatAgentName } from '../util/labels.ts';
import { MIN_CONVERSATION_COUNT, MIN_REQUEST_COUNT, type TracedHistory } from './history.ts';
import { canKeepWarm } from './keep-warm.ts';
import {
  createHidingLever,
  createLongTtlLever,
  KEEP_WARM_LEVER,
  LEVEL_LEVERS,
  OUTPUT_SHAPER_LEVER,
  PRUNING_LEVERS,
} from './levers.ts';
import { getItemKey, type ItemUsage } from './prompt-items.ts';
import type { Scenario } from './simulate.ts';
import type { ConversationTrace } from './trace.ts';
import type { AgentSetup, AppliedLever, Lever, OptimizerSettings } from './types.ts';
import { findUnusedItems, listPromptItems, MIN_UNUSED_COUNTS, RECENT_CONVERSATION_COUNT } from './unused-items.ts';

/** A smaller forecast is within the simulation's error. */
export const MIN_SHARE = 0.002;
/** For a lever that takes something away from the model. */
const MIN_LOSSY_SHARE = 0.01;

export interface RecommendationContext {
  history: TracedHistory;
  settings: OptimizerSettings;
  applied: readonly AppliedLever[];
  getSetup(agent: string): AgentSetup;
  getUsage(agent: string): ItemUsage;
}

export interface Candidate {
  lever: Lever;
  /** Returns `scenario` with the lever applied to `trace`. */
  adjust(scenario: Scenario, trace: ConversationTrace): Scenario;
  /** Why it cannot be offered, whatever it would save. */
  obstacle?: string | false;
  /** Only the best candidate of a group is offered. */
  group?: string;
  /** What it must save, beyond the forecast of the `narrower` lever if it has one. */
  minShare?: number;
  narrower?: Lever;
  isEstimate?: boolean;
}

const goesThroughProxy = ({ getSetup }: RecommendationContext, { agent, wasProxied }: ConversationTrace): boolean =>
  wasProxied || !getSetup(agent).bypassesProxy;

/** Returns the scenario of the current settings. */
export function selectBaseline(context: RecommendationContext, trace: ConversationTrace): Scenario {
  const { settings, applied } = context;
  const { level, keepWarm, historyPruning } = settings;
  const usesProxy = goesThroughProxy(context, trace);
  const hasLongTtl = applied.some(({ change }) => change.type === 'long-cache-ttl' && change.agent === trace.agent);
  return {
    level,
    cacheTtl: hasLongTtl && !trace.client.isSubagent ? 'long' : undefined,
    keepWarm: keepWarm && usesProxy,
    pruning: usesProxy && historyPruning !== 'off' ? historyPruning : undefined,
  };
}

function listSettingCandidates(context: RecommendationContext): Candidate[] {
  const { history, settings } = context;
  const usesProxy = (trace: ConversationTrace): boolean => goesThroughProxy(context, trace);
  const proxied = history.traces.filter(usesProxy);
  const createProxyCandidate = (lever: Lever, change: Scenario, obstacle?: string | false): Candidate => ({
    lever,
    adjust: (scenario, trace) => (usesProxy(trace) ? mergeScenarios(scenario, change) : scenario),
    obstacle: obstacle || (proxied.length === 0 && 'It needs the proxy, and your agent is set up for the plugin.'),
  });
  const hasApiKey = history.traces.some((trace) => trace.requests.some((request) => canKeepWarm(trace, request)));
  const shaperPrompts: Record<number, string> = OUTPUT_SHAPER_PROMPTS;
  const shaping = {
    // The middle of the assumed range, which starts at 0.
    outputReduction: (MAX_OUTPUT_REDUCTION[settings.verbosityLevel] ?? 0) / 2,
    prefixTokens: estimateTokens(shaperPrompts[settings.verbosityLevel] ?? ''),
  };
  const keepWarmObstacle = !hasApiKey && 'It needs an Anthropic API key, and your transcripts show none in use.';
  const pruningObstacle = settings.historyPruning === 'always' && 'History pruning is already on for every model.';
  return [
    { ...createProxyCandidate(KEEP_WARM_LEVER, { keepWarm: true }, keepWarmObstacle), group: 'cache' },
    createProxyCandidate(PRUNING_LEVERS['preserve-reasoning'], { pruning: 'preserve-reasoning' }, pruningObstacle),
    {
      ...createProxyCandidate(
        PRUNING_LEVERS.always,
        { pruning: 'always' },
        proxied.every(({ requests }) => requests.every(({ model }) => /claude/i.test(model))) &&
          'It adds nothing on Claude, and you use no other model through the proxy.',
      ),
      minShare: MIN_LOSSY_SHARE,
      narrower: PRUNING_LEVERS['preserve-reasoning'],
    },
    ...Object.entries(LEVEL_LEVERS).map(
      ([level, lever]): Candidate => ({
        lever,
        adjust: (scenario) => ({ ...scenario, level: level as Level }),
        group: 'level',
        minShare: MIN_LOSSY_SHARE,
      }),
    ),
    { ...createProxyCandidate(OUTPUT_SHAPER_LEVER, shaping), isEstimate: true },
  ];
}

function listAgentCandidates(context: RecommendationContext, agent: string): Candidate[] {
  const history = context.history.filter((trace) => trace.agent === agent);
  const setup = context.getSetup(agent);
  const items = findUnusedItems(history.traces, context.getUsage(agent), setup);
  const hiddenKeys = new Set(items.map(getItemKey));
  const countHiddenTokens = (trace: ConversationTrace): number =>
    sumBy(listPromptItems(trace, setup), (item) => (hiddenKeys.has(getItemKey(item)) ? (item.tokens ?? 0) : 0));
  const shortage =
    !history.hasEnoughData &&
    `Not enough data: it takes ${MIN_CONVERSATION_COUNT} conversations and ${MIN_REQUEST_COUNT} requests of ${formatAgentName(agent)}.`;
  const noItems =
    history.conversationCount < MIN_UNUSED_COUNTS.disable
      ? `Not enough data: a tool must go unused in ${MIN_UNUSED_COUNTS.disable} conversations.`
      : 'Nothing that it can hide has gone unused.';
  const hiding: Candidate = {
    lever: createHidingLever(agent, items),
    adjust: (scenario, trace) =>
      trace.agent === agent ? mergeScenarios(scenario, { prefixTokens: -countHiddenTokens(trace) }) : scenario,
    obstacle: setup.problem || shortage || (items.length === 0 && noItems),
    // An item of unknown size saves something, although the forecast cannot count it.
    minShare: items.some(({ tokens }) => tokens === null) ? 0 : MIN_SHARE,
  };
  if (!setup.canSetLongCacheTtl) return [hiding];
  const isMain = (trace: ConversationTrace): boolean => trace.agent === agent && !trace.client.isSubagent;
  const isAlreadyLong = history.traces
    .filter(isMain)
    .slice(-RECENT_CONVERSATION_COUNT)
    .every(({ requests }) => requests.at(-1)?.writeBucket === 'cacheWriteLong');
  const longTtl: Candidate = {
    lever: createLongTtlLever(agent),
    adjust: (scenario, trace) => (isMain(trace) ? { ...scenario, cacheTtl: 'long' } : scenario),
    obstacle: shortage || (isAlreadyLong && 'Your latest conversations already use it.'),
    group: 'cache',
  };
  return [hiding, longTtl];
}

const mergeScenarios = (scenario: Scenario, change: Scenario): Scenario => ({
  ...scenario,
  ...change,
  prefixTokens: (scenario.prefixTokens ?? 0) + (change.prefixTokens ?? 0),
});

function isInEffect({ id, change }: Lever, { settings, applied }: RecommendationContext): boolean {
  return change.type === 'setting' ? settings[change.key] === change.value : applied.some((lever) => lever.id === id);
}

export function listCandidates(context: RecommendationContext): Candidate[] {
  const agents = [...new Set(context.history.traces.map(({ agent }) => agent))];
  return [...agents.flatMap((agent) => listAgentCandidates(context, agent)), ...listSettingCandidates(context)].filter(
    ({ lever }) => !isInEffect(lever, context),
  );
}
