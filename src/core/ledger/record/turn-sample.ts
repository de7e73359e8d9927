import type { CompressionOutcome } from '../../pipeline/types.ts';
import { listCallTexts, type PromptLayout } from '../../prompt-cache/prompt-layout.ts';
import { isModelEntry } from '../../wire/entries.ts';
import type { ConversationEntry } from '../../wire/types.ts';

/** A turn outside this range is too short to calibrate token counts, or not worth counting. */
const [MIN_TURN_CHARS, MAX_TURN_CHARS] = [1000, 200_000];

/** The text of a request's last turn, as forwarded. */
export interface TurnSample {
  /** The index of the first entry of the model's last response. */
  startIndex: number;
  response: string;
  input: string;
}

export function sampleLastTurn(
  entries: readonly ConversationEntry[],
  outcomes: readonly CompressionOutcome[],
  { firstNewIndex, entryOffsets }: PromptLayout,
): TurnSample | undefined {
  const startIndex = entries.findLastIndex((entry, index) => index < firstNewIndex && !isModelEntry(entry)) + 1;
  const charCount = (entryOffsets.at(-1) ?? 0) - (entryOffsets[startIndex] ?? 0);
  const inputEntries = entries.slice(firstNewIndex);
  if (firstNewIndex === 0 || charCount < MIN_TURN_CHARS || charCount > MAX_TURN_CHARS) return undefined;
  if (inputEntries.some((entry) => entry.type === 'result' && entry.image)) return undefined;
  const newOutcomes = outcomes.slice(-inputEntries.length);
  const forwardedTexts = new Map<ConversationEntry, string | undefined>(
    newOutcomes.map(({ result, record }) => [result, record.text]),
  );
  const joinTexts = (turnEntries: readonly ConversationEntry[]): string =>
    turnEntries
      .flatMap((entry) => (entry.type === 'call' ? listCallTexts(entry) : (forwardedTexts.get(entry) ?? entry.text)))
      .join('\n');
  return { startIndex, response: joinTexts(entries.slice(startIndex, firstNewIndex)), input: joinTexts(inputEntries) };
}
