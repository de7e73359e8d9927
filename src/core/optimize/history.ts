import { addCosts, ZERO_COST } from '../audit/costs.ts';
import type { TokenCost } from '../audit/types.ts';
import { sumBy } from '../util/collections.ts';
import { DAY_MS } from '../util/time.ts';
import { type KeepWarmLimits, KeepWarmSimulator } from './keep-warm.ts';
import { toCost } from './rates.ts';
import { computeDirectUnits, type Scenario, simulateConversation } from './simulate.ts';
import type { ConversationTrace } from './trace.ts';
import type { Saving } from './types.ts';

export const MIN_CONVERSATION_COUNT = 5;
export const MIN_REQUEST_COUNT = 50;
const DAYS_PER_MONTH = 30;
/** A shorter history counts as a week, so that one busy day is not multiplied by 30. */
const MIN_DAY_COUNT = 7;

/** Returns the settings that apply to `trace`. */
export type ScenarioSelector = (trace: ConversationTrace) => Scenario;

interface ComparisonOptions {
  /** A scenario depends on the pipeline's output, which only the sampled conversations have. */
  needsReplay: boolean;
  keepWarm?: KeepWarmLimits;
}

const sumCosts = (costs: readonly TokenCost[]): TokenCost =>
  costs.reduce((sum, cost) => addCosts(sum, cost), ZERO_COST);

const computeDirectCost = ({ requests }: ConversationTrace): TokenCost =>
  sumCosts(
    requests.flatMap((request) => (request.isCounted ? toCost(request.rates, computeDirectUnits(request)) : [])),
  );

/** A set of traced conversations, on which scenarios are compared. */
export class TracedHistory {
  /** Oldest first. */
  readonly traces: readonly ConversationTrace[];
  /** Without subagents. */
  readonly conversationCount: number;
  readonly requestCount: number;
  readonly dayCount: number;
  /** Without Headroom. */
  readonly bill: TokenCost;

  constructor(traces: readonly ConversationTrace[]) {
    this.traces = traces.toSorted((a, b) => a.startedAt - b.startedAt);
    const times = traces.flatMap(({ requests }) => requests.flatMap(({ at, isCounted }) => (isCounted ? at : [])));
    const knownTimes = times.filter(Boolean).sort((a, b) => a - b);
    this.conversationCount = traces.filter(({ client }) => !client.isSubagent).length;
    this.requestCount = times.length;
    this.dayCount = Math.max(MIN_DAY_COUNT, Math.ceil(((knownTimes.at(-1) ?? 0) - (knownTimes[0] ?? 0)) / DAY_MS));
    this.bill = sumCosts(traces.map(computeDirectCost));
  }

  get hasEnoughData(): boolean {
    return this.conversationCount >= MIN_CONVERSATION_COUNT && this.requestCount >= MIN_REQUEST_COUNT;
  }

  filter(predicate: (trace: ConversationTrace) => boolean): TracedHistory {
    return new TracedHistory(this.traces.filter(predicate));
  }

  toMonthlyUsd(usd: number | null): number | null {
    return usd === null ? null : Math.round(((usd * DAYS_PER_MONTH) / this.dayCount) * 1e4) / 1e4;
  }

  /** States `cost` as a share of the bill: in USD, or in units if its models have no price. */
  toSaving({ usd, tokens }: TokenCost): Saving {
    return { usd, share: usd === null ? tokens / (this.bill.tokens || 1) : usd / (this.bill.usd || 1) };
  }

  /**
   * Returns a function that computes what a scenario saves over `baseline`. Each agent's sampled conversations stand
   * for all of its conversations.
   */
  compareWith(
    baseline: ScenarioSelector,
    { needsReplay, keepWarm: limits }: ComparisonOptions,
  ): (selectScenario: ScenarioSelector) => TokenCost {
    const isInSample = ({ isSampled }: ConversationTrace): boolean => isSampled || !needsReplay;
    const sample = this.traces.filter(isInSample);
    const sumUnits = (traces: readonly ConversationTrace[]) =>
      sumBy(traces, (trace) => computeDirectCost(trace).tokens);
    const weightsByAgent = new Map(
      [...Map.groupBy(this.traces, ({ agent }) => agent)].map(([agent, traces]) => [
        agent,
        sumUnits(traces) / (sumUnits(traces.filter(isInSample)) || 1),
      ]),
    );
    const sampledRatio = sumUnits(sample) / (this.bill.tokens || 1);
    function simulateSample(selectScenario: ScenarioSelector): TokenCost[] {
      const keepWarm = limits && new KeepWarmSimulator({ ...limits, dailyUsd: limits.dailyUsd * sampledRatio });
      return sample.map((trace) => simulateConversation(trace, selectScenario(trace), keepWarm));
    }
    const baselineCosts = simulateSample(baseline);
    return (selectScenario) =>
      simulateSample(selectScenario).reduce((sum, cost, index) => {
        const saving = addCosts(baselineCosts[index] ?? cost, cost, -1);
        // An unaffected conversation must not turn the saving of an unpriced model into zero dollars.
        return saving.tokens === 0 ? sum : addCosts(sum, saving, weightsByAgent.get(sample[index]?.agent ?? ''));
      }, ZERO_COST);
  }
}
