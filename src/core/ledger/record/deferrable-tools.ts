import {
  createToolDeferral,
  type DeferralClient,
  estimateDeferralSavings,
  findDeferralFormat,
  selectRareTools,
} from '../../extras/tool-deferral.ts';
import type { Conversation, ConversationEntry } from '../../wire/types.ts';
import { sanitizeName } from './client-identity.ts';

/** Tool usage of a client that supports tool deferral. */
export interface DeferrableToolUsage {
  /** The tools that the model's last turn called for the first time in the conversation. */
  firstCalled: string[];
  /** The schema tokens that deferring rare tools would save, at the cost of `searchCount` tool searches. */
  deferrableTokens: number;
  searchCount: number;
}

export function analyzeDeferrableTools(
  conversation: Conversation,
  client: DeferralClient,
): DeferrableToolUsage | undefined {
  const format = findDeferralFormat(client, conversation);
  if (!format || conversation.tools.length === 0) return undefined;
  const { entries, tools } = conversation;
  const calledNames = collectCalledToolNames(entries);
  const previouslyCalledNames = collectCalledToolNames(
    entries.slice(
      0,
      entries.findLastIndex(({ type }) => type === 'assistant'),
    ),
  );
  const firstCalled = [...calledNames].filter((name) => !previouslyCalledNames.has(name));
  const deferrable = selectRareTools(format, tools, []);
  const uncalled = deferrable.filter(({ name }) => !calledNames.has(name));
  return {
    firstCalled: firstCalled.map(sanitizeName),
    deferrableTokens:
      deferrable.length > 0 ? estimateDeferralSavings(createToolDeferral(format, deferrable), uncalled) : 0,
    searchCount: Number(deferrable.some(({ name }) => firstCalled.includes(name))),
  };
}

const collectCalledToolNames = (entries: readonly ConversationEntry[]): Set<string> =>
  new Set(entries.flatMap((entry) => (entry.type === 'call' ? entry.name : [])));
