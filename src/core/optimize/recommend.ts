// Forecasts each lever on the user's history, and offers those that save.
import { formatPrecisePercent } from '../util/format.ts';
import { type Candidate, listCandidates, MIN_SHARE, type RecommendationContext, selectBaseline } from './candidates.ts';
import type { ScenarioSelector } from './history.ts';
import type { Analysis, DeclinedLever, Lever, Recommendation, Saving } from './types.ts';

export function recommendLevers(
  context: RecommendationContext,
): Pick<Analysis, 'recommendations' | 'combined' | 'declined'> {
  const computeForecast = createForecaster(context);
  const candidates = listCandidates(context);
  const forecasts = candidates
    .filter(({ obstacle }) => !obstacle)
    .map((candidate) => ({ candidate, forecast: computeForecast([candidate]) }))
    .sort((a, b) => b.forecast.share - a.forecast.share);
  const getShare = (lever?: Lever): number =>
    forecasts.find(({ candidate }) => candidate.lever === lever)?.forecast.share ?? 0;

  const offered = new Map<Candidate, Recommendation>();
  const declined: DeclinedLever[] = [];
  for (const { candidate, forecast } of forecasts) {
    const { lever, group, narrower, isEstimate = false } = candidate;
    const rival = [...offered.keys()].find((other) => group && other.group === group);
    const reason =
      explainShortfall(candidate, forecast.share - Math.max(0, getShare(narrower))) ??
      (rival && `It would have saved ${formatPrecisePercent(forecast.share)}, but "${rival.lever.title}" saves more.`);
    if (reason) declined.push({ id: lever.id, title: lever.title, reason, forecast });
    else offered.set(candidate, { ...lever, forecast, isEstimate });
  }
  for (const { lever, obstacle } of candidates)
    if (obstacle) declined.push({ id: lever.id, title: lever.title, reason: obstacle });
  // In their listed order, in which a lever overrides its narrower one.
  const measured = candidates.filter((candidate) => offered.has(candidate) && !candidate.isEstimate);
  return {
    recommendations: [...offered.values()],
    combined: measured.length > 0 ? computeForecast(measured) : null,
    declined,
  };
}

/** Returns a function that computes what a set of candidates saves per month over the current settings. */
function createForecaster(context: RecommendationContext): (candidates: readonly Candidate[]) => Saving {
  const { history, settings } = context;
  const baseline: ScenarioSelector = (trace) => selectBaseline(context, trace);
  const computeSaving = history.compareWith(baseline, {
    needsReplay: true,
    keepWarm: { maxPings: settings.keepWarmPings, dailyUsd: settings.keepWarmDailyUsd },
  });
  return (candidates) => {
    const { usd, share } = history.toSaving(
      computeSaving((trace) => candidates.reduce((scenario, { adjust }) => adjust(scenario, trace), baseline(trace))),
    );
    return { usd: history.toMonthlyUsd(usd), share };
  };
}

function explainShortfall({ minShare = MIN_SHARE, narrower }: Candidate, share: number): string | undefined {
  if (share >= minShare) return undefined;
  if (narrower) return `It would have saved less than ${formatPrecisePercent(minShare)} beyond "${narrower.title}".`;
  return share <= -MIN_SHARE
    ? `It would have cost ${formatPrecisePercent(-share)} more.`
    : `It would have saved less than ${formatPrecisePercent(minShare || MIN_SHARE)}.`;
}
