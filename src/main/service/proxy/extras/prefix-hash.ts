import { hashText } from '../../../../core/util/hash.ts';
import type { JsonObject } from '../../../../core/util/json.ts';
import { isInjectedTool } from '../../../../core/wire/stream-merger.ts';
import type { ConversationEntry, ModelTurnFormat, WireFormat } from '../../../../core/wire/types.ts';

/** A maximal range of consecutive items that are all from the model, or all from the client. */
interface ItemRun {
  first: number;
  last: number;
  isFromModel: boolean;
  /** The hash of the conversation up to and including this run. */
  prefixHash: string;
}

export const parseItemEntries = (items: readonly JsonObject[], wire: WireFormat): ConversationEntry[] =>
  wire.parseRequest({ [wire.listField]: items })?.entries ?? [];

export function splitItemRuns(
  items: readonly JsonObject[],
  startHash: string,
  wire: WireFormat,
  { isModelItem }: ModelTurnFormat,
): ItemRun[] {
  const runs: ItemRun[] = [];
  const modelFlags = items.map(isModelItem);
  for (const [last, isFromModel] of modelFlags.entries()) {
    if (modelFlags[last + 1] === isFromModel) continue;
    const first = (runs.at(-1)?.last ?? -1) + 1;
    const prefixHash = extendPrefixHash(runs.at(-1)?.prefixHash ?? startHash, items.slice(first, last + 1), wire);
    runs.push({ first, last, isFromModel, prefixHash });
  }
  return runs;
}

export const extendPrefixHash = (prefixHash: string, items: readonly JsonObject[], wire: WireFormat): string =>
  hashConversationPrefix(prefixHash, parseItemEntries(items, wire));

/**
 * Identifies a conversation by its content, so that its feature state is never applied to another. Excludes what differs
 * between a response and the client's copy: whitespace, reasoning and injected calls. The hash is a storage key.
 */
export function hashConversationPrefix(previousHash: string, entries: readonly ConversationEntry[]): string {
  const texts = entries.map((entry) => {
    if (entry.type === 'assistant') return entry.text.replace(/\s+/g, '');
    return entry.type === 'user' || entry.type === 'result' ? entry.text : '';
  });
  const callIds = entries.flatMap((entry) => (entry.type === 'call' && !isInjectedTool(entry) ? entry.id : []));
  return hashText([previousHash, texts.join(''), ...callIds].join('\n'), 32);
}

/** Returns the storage key of the feature state for requests that continue from `responseId`. */
export const computeResponseKey = (responseId: string): string => hashText(`reply ${responseId}`, 32);
