import { isVersionAtLeast } from '../util/version.ts';
import { getItemKey, type ItemUsage } from './prompt-items.ts';
import type { ConversationTrace } from './trace.ts';
import type { AgentSetup, ConfiguredItem, HiddenItem, PromptItem } from './types.ts';

/** The number of conversations in which an item must have gone unused. Deferring one by mistake costs only a search. */
export const MIN_UNUSED_COUNTS = { defer: 5, disable: 10 };
/** The latest conversations show how an agent is set up now. */
export const RECENT_CONVERSATION_COUNT = 5;
/** Retrieval depends on Headroom's own server and skill. */
const OWN_ITEM_NAME = /^headroom/;

function wasAvailable({ addedAt = 0, minVersion = '' }: ConfiguredItem, { startedAt, client }: ConversationTrace) {
  return addedAt <= startedAt && isVersionAtLeast(client.version, minVersion);
}

/** Lists the items in the prompts of `trace`. */
export function listPromptItems(trace: ConversationTrace, { configuredItems }: AgentSetup): PromptItem[] {
  const isImplied = !trace.toolNames && !trace.client.isSubagent;
  return [...trace.items.values(), ...configuredItems.filter((item) => isImplied && wasAvailable(item, trace))];
}

/** Finds what one agent can hide of the items that it declared in `traces` and never used. Largest first. */
export function findUnusedItems(
  traces: readonly ConversationTrace[],
  usage: ItemUsage,
  setup: AgentSetup,
): HiddenItem[] {
  const conversations = traces.filter(({ client }) => !client.isSubagent);
  const recent = conversations.slice(-RECENT_CONVERSATION_COUNT);
  const occurrences = Map.groupBy(
    conversations.flatMap((trace) => listPromptItems(trace, setup)),
    getItemKey,
  );
  const recentItems = new Map(
    recent.flatMap((trace) => listPromptItems(trace, setup)).map((item) => [getItemKey(item), item]),
  );
  const features = {
    hasToolSearch: recent.every(({ toolNames }) => toolNames?.includes('ToolSearch')),
    version: recent.at(-1)?.client.version,
  };
  return [...recentItems]
    .flatMap(([key, { kind, name, tokens }]) => {
      const item = { kind, name, tokens };
      const method = !OWN_ITEM_NAME.test(name) && !usage.isUsed(item) && setup.selectHidingMethod(item, features);
      return method && (occurrences.get(key)?.length ?? 0) >= MIN_UNUSED_COUNTS[method] ? { ...item, method } : [];
    })
    .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0));
}
