import type { ToolDeferral } from '../wire/types.ts';
import { assignHoldoutGroup } from './holdout.ts';
import { OUTPUT_SHAPER_PROMPTS } from './output-shaper.ts';
import type { ExtrasConfig } from './types.ts';

/** The enabled extras that the conversation's client and model support. */
interface ExtrasOptions {
  level: number;
  shouldRouteEffort: boolean;
  holdoutRatio: number;
  deferral?: ToolDeferral;
}

/** Creates the config of a new conversation. One in the holdout group gets only tool deferral. */
export function createExtrasConfig(
  conversationKey: string,
  { level, shouldRouteEffort, holdoutRatio, deferral }: ExtrasOptions,
): ExtrasConfig {
  const trial = level > 0 || shouldRouteEffort ? assignHoldoutGroup(conversationKey, holdoutRatio) : undefined;
  if (trial?.group === 'holdout') return { deferral, trial };
  const prompts: Record<number, string> = OUTPUT_SHAPER_PROMPTS;
  const effortFrom = shouldRouteEffort ? conversationKey : undefined;
  return { level: level || undefined, effortFrom, instruction: prompts[level], deferral, trial };
}

export const isEmptyExtrasConfig = (config: ExtrasConfig): boolean => !Object.values(config).some(Boolean);
