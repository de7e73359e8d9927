import { containsMarker } from '../../pipeline/markers.ts';
import { sumBy } from '../../util/collections.ts';
import type { JsonObject } from '../../util/json.ts';
import type { ConversationEntry } from '../../wire/types.ts';
import { stringifyExactJson } from '../exact-json.ts';
import { parseMessages } from '../formats/index.ts';
import type { MessageFormat } from '../formats/types.ts';
import type { ProcessedEntry } from '../process-entries.ts';
import { containsToolResult } from './tool-parts.ts';

/** Matches result JSON that a text original cannot restore, or that later messages depend on. */
const NON_TEXT_CONTENT =
  /"type":"(input_)?(image|document|file|media|audio|tool_reference|tool-approval|execution-denied)|"(inline|file)_?data":/i;

/** The messages from the end of the previous round through the last result of one set of parallel calls. */
export interface ToolRound {
  from: number;
  to: number;
  /** The round's calls and results. */
  entries: ConversationEntry[];
  /** Tokens of `entries` after compression. */
  tokens: number;
}

/** Finds the evictable rounds, oldest first. The last round and the last `keepTurns` turns are excluded. */
export function findEvictableRounds(
  messages: readonly JsonObject[],
  processed: readonly ProcessedEntry[],
  format: MessageFormat,
  keepTurns: number,
): ToolRound[] {
  const resultFlags = messages.map(containsToolResult);
  const roundEnds = resultFlags.flatMap((hasResult, index) => (hasResult && !resultFlags[index + 1] ? index + 1 : []));
  const promptIndexes = messages.flatMap((message, index) =>
    !resultFlags[index] && isUserPrompt(message, format) ? index : [],
  );
  const protectedStart = keepTurns === 0 ? messages.length : (promptIndexes.at(-keepTurns) ?? 0);
  const messageTokens = computeMessageTokens(processed, messages.length);

  return roundEnds.slice(0, -1).flatMap((to, index): ToolRound | [] => {
    if (to > protectedStart) return [];
    const from = roundEnds[index - 1] ?? 0;
    const roundMessages = messages.slice(from, to);
    const entries = parseMessages(roundMessages, format).filter(({ type }) => type === 'call' || type === 'result');
    if (
      !hasMatchingResults(entries) ||
      NON_TEXT_CONTENT.test(stringifyExactJson(roundMessages.filter(containsToolResult)))
    )
      return [];
    return { from, to, entries, tokens: sumBy(messageTokens.slice(from, to), (tokenCount) => tokenCount) };
  });
}

const isUserPrompt = (message: JsonObject, format: MessageFormat): boolean =>
  format.parseEntries([message]).some((entry) => entry.type === 'user' && !containsMarker(entry.text));

function hasMatchingResults(entries: readonly ConversationEntry[]): boolean {
  const callIds = new Set(entries.flatMap((entry) => (entry.type === 'call' ? entry.id : [])));
  const resultIds = new Set(entries.flatMap((entry) => (entry.type === 'result' ? entry.callId : [])));
  return callIds.size > 0 && callIds.size === resultIds.size && [...callIds].every((id) => resultIds.has(id));
}

/** Returns, for each message index, the tokens of its results and of their calls. */
function computeMessageTokens(processed: readonly ProcessedEntry[], messageCount: number): number[] {
  const messageTokens = new Array<number>(messageCount).fill(0);
  let callTokens = 0;
  for (const { entry, tokensAfter } of processed) {
    if (entry.type === 'call') callTokens += tokensAfter;
    if (entry.type !== 'result') continue;
    const index = Number(entry.path[0]);
    messageTokens[index] = (messageTokens[index] ?? 0) + callTokens + tokensAfter;
    callTokens = 0;
  }
  return messageTokens;
}
