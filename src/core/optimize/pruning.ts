import type { ConversationReplay } from '../audit/replay.ts';
import { planPruning, selectPruningMethod } from '../pruning/policy.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { sumBy } from '../util/collections.ts';
import { findFirstNewEntryIndex } from '../wire/entries.ts';
import type { ToolResultEntry } from '../wire/types.ts';
import type { NeededTextTracker } from './needed-text.ts';

/** In ascending order of what they clear. */
export const PRUNING_MODES = ['preserve-reasoning', 'always'] as const;
export type PruningMode = (typeof PRUNING_MODES)[number];

const PLACEHOLDER_TOKENS = { provider: 10, proxy: 30 };

/** What a request would clear, with everything that earlier requests cleared, if it found its cache expired. */
export interface TracedPruning {
  modes: PruningMode[];
  resultIds: ReadonlySet<number>;
  /** Counted with o200k, after compression. */
  tokens: number;
}

/** Applies the proxy's pruning policy to the current history of `replay`. */
export function tracePruning(
  replay: ConversationReplay,
  model: string,
  needs: NeededTextTracker,
): TracedPruning | undefined {
  const { entries } = replay;
  const isUserTurn = entries.slice(findFirstNewEntryIndex(entries)).every(({ type }) => type !== 'result');
  // Not every transcript records reasoning, and assuming it gives the lower forecast.
  const circumstances = { model, isUserTurn, hasProviderClearing: true, hasReasoning: true };
  const method = selectPruningMethod({ ...circumstances, mode: 'always' });
  if (!method) return undefined;
  const results = entries.filter((entry) => entry.type === 'result');
  const resultsByRecordId = new Map(results.map((result) => [replay.getRecord(result)?.id, result]));
  const getSentText = (result: ToolResultEntry): string => replay.getRecord(result)?.text ?? result.text;
  const getSources = (result: ToolResultEntry): ToolResultEntry[] =>
    (replay.getRecord(result)?.reliesOn ?? []).flatMap((id) => resultsByRecordId.get(id) ?? []);
  const plan = planPruning(entries, { method, getSentText, getSources });
  return (
    plan && {
      modes: PRUNING_MODES.filter((mode) => selectPruningMethod({ ...circumstances, mode })),
      resultIds: new Set(plan.results.map((result) => needs.getResultId(result))),
      tokens: sumBy(plan.results, (result) => estimateTokens(getSentText(result)) - PLACEHOLDER_TOKENS[method]),
    }
  );
}
