// Locates notes in a request. A note is added only to text that the provider has not received yet, and then stays there.
import type { CompressionOutcome } from '../pipeline/types.ts';
import { appendToGroup } from '../util/collections.ts';
import { hashText } from '../util/hash.ts';
import type { JsonObject } from '../util/json.ts';
import { extractContentText } from '../wire/content.ts';
import type { PruningNote } from './types.ts';

/** Returns the last new result, or else the new user message. Returns `undefined` if the request has neither. */
export function findNoteLocation(
  newOutcomes: readonly CompressionOutcome[],
  messages: readonly JsonObject[],
): PruningNote['location'] | undefined {
  if (newOutcomes.length > 0) {
    const outcome = newOutcomes.findLast(({ result, isNew }) => isNew && !result.image);
    return outcome && { resultId: outcome.record.id };
  }
  const messageIndex = messages.findLastIndex(({ role }) => role !== 'system');
  const messageHash = hashUserMessage(messages[messageIndex]);
  return messageHash ? { messageIndex, messageHash } : undefined;
}

/** Returns the texts of those `notes` whose location is in the request, by result id and by message index. */
export function locateNotes(
  notes: readonly PruningNote[],
  outcomes: readonly CompressionOutcome[],
  messages: readonly JsonObject[],
) {
  const textsByResultId = new Map<string, string[]>();
  const textsByMessageIndex = new Map<number, string[]>();
  const texts: string[] = [];
  for (const { text, location } of notes) {
    if ('resultId' in location) {
      if (!outcomes.some(({ record }) => record.id === location.resultId)) continue;
      appendToGroup(textsByResultId, location.resultId, text);
    } else {
      if (hashUserMessage(messages[location.messageIndex]) !== location.messageHash) continue;
      appendToGroup(textsByMessageIndex, location.messageIndex, text);
    }
    texts.push(text);
  }
  return { textsByResultId, textsByMessageIndex, texts };
}

function hashUserMessage(message: JsonObject | undefined): string | undefined {
  const text = message?.role === 'user' ? extractContentText(message.content) : '';
  return text.trim() ? hashText(text) : undefined;
}
