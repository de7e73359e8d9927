import { formatMarker, formatRetrieveCall } from '../../pipeline/markers.ts';
import type { Original } from '../../store/types.ts';
import { sumBy } from '../../util/collections.ts';
import { formatPlainCount } from '../../util/format.ts';
import { hashText } from '../../util/hash.ts';
import type { JsonObject } from '../../util/json.ts';
import type { ConversationEntry } from '../../wire/types.ts';
import { stringifyExactJson } from '../exact-json.ts';
import type { MessageFormat } from '../formats/types.ts';
import { type ProcessedEntry, sumTokensAfter } from '../process-entries.ts';
import { removeToolParts } from './tool-parts.ts';
import { findEvictableRounds, type ToolRound } from './tool-rounds.ts';

/** Each eviction frees this fraction of the budget, so the prompt cache stays valid until that space is used again. */
const BATCH_BUDGET_RATIO = 1 / 3;

/** Tool rounds that are evicted together and replaced by one marker. */
interface EvictionBatch {
  rounds: ToolRound[];
  callCount: number;
  original: Original;
}

export interface MessageWindow {
  messages: readonly JsonObject[];
  processed: ProcessedEntry[];
  evicted: EvictionBatch[];
}

interface WindowOptions {
  format: MessageFormat;
  tokenBudget: number;
  keepTurns: number;
  processMessages(messages: readonly JsonObject[]): Promise<ProcessedEntry[]>;
}

/**
 * Implements the rolling window: evicts the fewest batches that meet `tokenBudget`, oldest first. Batches are measured
 * from the start of the history, so their boundaries are the same on every turn.
 */
export async function fitMessagesToBudget(
  fullWindow: MessageWindow,
  { format, tokenBudget, keepTurns, processMessages }: WindowOptions,
): Promise<MessageWindow> {
  let minTokens = sumTokensAfter(fullWindow.processed);
  if (minTokens <= tokenBudget) return fullWindow;
  const groups = groupIntoBatches(
    findEvictableRounds(fullWindow.messages, fullWindow.processed, format, keepTurns),
    tokenBudget * BATCH_BUDGET_RATIO,
  );
  const evicted: EvictionBatch[] = [];
  for (const rounds of groups) {
    evicted.push(createEvictionBatch(rounds));
    minTokens -= sumBy(rounds, ({ tokens }) => tokens);
    const isLast = evicted.length === groups.length;
    if (minTokens > tokenBudget && !isLast) continue;
    // Process the remaining messages again, because they may contain back-references to evicted results.
    const messages = removeEvictedRounds(fullWindow.messages, evicted, format);
    const processed = await processMessages(messages);
    if (isLast || sumTokensAfter(processed) <= tokenBudget) return { messages, processed, evicted };
  }
  return fullWindow;
}

function groupIntoBatches(rounds: readonly ToolRound[], batchTokens: number): ToolRound[][] {
  const groups: ToolRound[][] = [];
  let groupTokens = Infinity;
  for (const round of rounds) {
    if (groupTokens >= batchTokens) {
      groups.push([]);
      groupTokens = 0;
    }
    groups.at(-1)?.push(round);
    groupTokens += round.tokens;
  }
  return groups;
}

function createEvictionBatch(rounds: ToolRound[]): EvictionBatch {
  const entries = rounds.flatMap((round) => round.entries);
  const text = entries.map(formatEntry).join('\n\n');
  const callCount = entries.filter(({ type }) => type === 'call').length;
  return { rounds, callCount, original: { hash: hashText(text), text, label: 'earlier tool calls' } };
}

function formatEntry(entry: ConversationEntry): string {
  if (entry.type === 'result') return `Result of ${entry.callId}:\n${entry.text}`;
  if (entry.type !== 'call') return entry.text;
  return `Call ${entry.id}: ${entry.name} ${typeof entry.input === 'string' ? entry.input : stringifyExactJson(entry.input)}`;
}

function removeEvictedRounds(
  messages: readonly JsonObject[],
  evicted: readonly EvictionBatch[],
  format: MessageFormat,
): JsonObject[] {
  const chunks: JsonObject[][] = [];
  let copiedCount = 0;
  for (const { rounds, callCount, original } of evicted) {
    for (const { from, to } of rounds) {
      chunks.push(messages.slice(copiedCount, from), removeToolParts(messages.slice(from, to)));
      copiedCount = to;
    }
    const omission = `${formatPlainCount(callCount, 'earlier tool call')} not shown, results included`;
    const marker = formatMarker(`${omission}. ${formatRetrieveCall(original.hash)}`);
    chunks.push([format.createUserMessage(marker, messages)]);
  }
  return [...chunks, messages.slice(copiedCount)].flat();
}
