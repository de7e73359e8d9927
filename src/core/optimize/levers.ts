// The levers, as the user reads about them.
import type { Level } from '../compress/types.ts';
import { formatCount } from '../util/format.ts';
import { formatAgentName } from '../util/labels.ts';
import type { PruningMode } from './pruning.ts';
import type { HiddenItem, Lever } from './types.ts';

const ITEM_NOUNS = { tool: 'built-in tool', server: 'MCP server', skill: 'skill' };

export const KEEP_WARM_LEVER: Lever = {
  id: 'keep-warm',
  title: 'Keep the prompt cache warm during pauses',
  summary:
    'Headroom refreshes the cache just before it expires, so a pause no longer ends in paying for the whole prompt again.',
  drawback: 'Headroom sends small paid requests with your API key, which are wasted if you do not come back.',
  change: { type: 'setting', key: 'keepWarm', value: true },
};

export const OUTPUT_SHAPER_LEVER: Lever = {
  id: 'output-shaper',
  title: 'Ask the model for shorter answers',
  summary:
    'Headroom adds an instruction to skip pleasantries and not to repeat code that is already in the conversation.',
  drawback: 'Answers are terser, and the saving is assumed, not measured.',
  change: { type: 'setting', key: 'outputShaper', value: true },
};

export const PRUNING_LEVERS: Record<PruningMode, Lever> = {
  'preserve-reasoning': {
    id: 'history-pruning',
    title: 'Clear old tool results after long pauses',
    summary:
      'Once the cache has expired, the prompt is paid for again anyway, so Headroom leaves out old tool results.',
    drawback: 'The agent must retrieve a cleared result if it needs it again, and this has not met a live provider.',
    change: { type: 'setting', key: 'historyPruning', value: 'preserve-reasoning' },
  },
  always: {
    id: 'history-pruning-always',
    title: 'Clear old tool results after long pauses, on every model',
    summary:
      'Headroom also clears old tool results on models other than Claude, when you send a message after the cache has expired.',
    drawback: 'Those models lose their earlier reasoning, and must retrieve a cleared result if they need it again.',
    change: { type: 'setting', key: 'historyPruning', value: 'always' },
  },
};

export const LEVEL_LEVERS = {
  balanced: {
    id: 'level-balanced',
    title: 'Compress at the balanced level',
    summary: 'Headroom summarizes repetitive output, and keeps source files complete.',
    drawback: 'The agent must retrieve an omitted line if it needs it.',
    change: { type: 'setting', key: 'level', value: 'balanced' },
  },
  aggressive: {
    id: 'level-aggressive',
    title: 'Compress at the aggressive level',
    summary: 'Headroom keeps less of each large result, and may reduce a source file to an outline.',
    drawback: 'The model no longer sees every line of the files that it reads, unless it retrieves them.',
    change: { type: 'setting', key: 'level', value: 'aggressive' },
  },
} satisfies Partial<Record<Level, Lever>>;

export const createLongTtlLever = (agent: string): Lever => ({
  id: `${agent}-cache-ttl`,
  title: `Use the 1-hour prompt cache in ${formatAgentName(agent)}`,
  summary:
    'The cache lasts an hour instead of five minutes, so most pauses no longer end in paying for the whole prompt again.',
  drawback: 'Writing to the cache costs 60% more, which loses money on conversations without pauses.',
  change: { type: 'long-cache-ttl', agent },
});

export function createHidingLever(agent: string, items: HiddenItem[]): Lever {
  const counts = [...Map.groupBy(items, ({ kind }) => kind)].map(([kind, { length }]) =>
    formatCount(length, ITEM_NOUNS[kind]),
  );
  const isDisabling = items.some(({ method }) => method === 'disable');
  return {
    id: `${agent}-tools`,
    title: `${isDisabling || items.length === 0 ? 'Switch off' : 'Defer'} unused tools in ${formatAgentName(agent)}`,
    summary: `Every request describes ${new Intl.ListFormat('en').format(counts) || 'tools'} that you have never used.`,
    drawback: isDisabling
      ? 'The agent cannot use what is switched off until you undo this.'
      : 'The model sees only their names, so it is less likely to choose one, and takes a step to load it.',
    change: { type: 'hide-items', agent, items },
  };
}
