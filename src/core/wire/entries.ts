import { serializeToolInput } from '../tool-call/index.ts';
import type { ConversationEntry } from './types.ts';

export const isModelEntry = ({ type }: ConversationEntry): boolean => type === 'assistant' || type === 'call';

/** Returns the index of the first entry after the model's last turn. */
export const findFirstNewEntryIndex = (entries: readonly ConversationEntry[]): number =>
  entries.findLastIndex(isModelEntry) + 1;

/** Returns the entries before the first that matches `isEnd`, or all if none matches. */
export function takeEntriesUntil(
  entries: readonly ConversationEntry[],
  isEnd: (entry: ConversationEntry) => boolean,
): ConversationEntry[] {
  const endIndex = entries.findIndex(isEnd);
  return entries.slice(0, endIndex === -1 ? undefined : endIndex);
}

/** Returns the text of a message or result, or the serialized input of a call. */
export const getEntryContent = (entry: ConversationEntry): string =>
  entry.type === 'call' ? serializeToolInput(entry) : entry.text;
