import { crc32 } from 'node:zlib';
import type { CompressionRecord } from '../store/types.ts';
import { sumBy } from '../util/collections.ts';
import { toObject } from '../util/json.ts';
import { findFirstNewEntryIndex } from '../wire/entries.ts';
import type { Conversation, ConversationEntry, ToolCallEntry } from '../wire/types.ts';
import { BILLING_HEADER_LINE } from './fingerprint.ts';

const HASH_SAMPLE_CHARS = 12;

/** The offsets and hashes of a prompt, without its text. It locates a result, and identifies the part that changed. */
export interface PromptLayout {
  toolsHash: number;
  systemHash: number;
  /** For each entry, a hash of the history through it: as received from the client, and as forwarded. */
  clientHashes: Int32Array;
  forwardedHashes: Int32Array;
  /** The character offset of each entry as forwarded, followed by the end offset. */
  entryOffsets: Int32Array;
  /** Index of the first entry after the model's last turn. */
  firstNewIndex: number;
  /** Number of results from `firstNewIndex` on. */
  newResultCount: number;
}

export function computePromptLayout(
  { tools, entries }: Conversation,
  records: ReadonlyMap<ConversationEntry, Pick<CompressionRecord, 'key' | 'id' | 'text'>>,
): PromptLayout {
  const declarationsJson = JSON.stringify(tools.map(({ declaration }) => declaration));
  const firstNewIndex = findFirstNewEntryIndex(entries);
  const layout: PromptLayout = {
    toolsHash: crc32(declarationsJson),
    systemHash: 0,
    clientHashes: new Int32Array(entries.length),
    forwardedHashes: new Int32Array(entries.length),
    entryOffsets: new Int32Array(entries.length + 1),
    firstNewIndex,
    newResultCount: entries.slice(firstNewIndex).filter(({ type }) => type === 'result').length,
  };
  let [clientHash, forwardedHash, offset] = [0, 0, declarationsJson.length];
  for (const [index, entry] of entries.entries()) {
    const record = records.get(entry);
    layout.entryOffsets[index] = offset;
    offset += record?.text?.length ?? countEntryChars(entry);
    if (entry.type === 'system' && clientHash === 0) {
      layout.systemHash = crc32(entry.text.replace(BILLING_HEADER_LINE, ''), layout.systemHash);
    } else {
      clientHash = updateSampledHash(clientHash, entry.type === 'call' ? entry.id : (record?.key ?? entry.text));
      if (record) forwardedHash = updateSampledHash(forwardedHash, record.id);
    }
    layout.clientHashes[index] = clientHash;
    layout.forwardedHashes[index] = forwardedHash;
  }
  layout.entryOffsets[entries.length] = offset;
  return layout;
}

/** Lists the name and the string arguments of a call. Providers count them without JSON escapes. */
export const listCallTexts = ({ name, input }: ToolCallEntry): string[] =>
  [name, ...(typeof input === 'string' ? [input] : Object.values(toObject(input)))].filter(
    (value) => typeof value === 'string',
  );

const countEntryChars = (entry: ConversationEntry): number =>
  entry.type === 'call' ? sumBy(listCallTexts(entry), (text) => text.length) : entry.text.length;

/** Mixes the length and `HASH_SAMPLE_CHARS` characters of `text` into `hash`, in constant time per entry. */
function updateSampledHash(hash: number, text: string): number {
  let next = Math.imul(hash, 31) + text.length + 1;
  const step = Math.ceil(text.length / HASH_SAMPLE_CHARS);
  for (let index = text.length - 1; index >= 0; index -= step) next = Math.imul(next, 31) + text.charCodeAt(index);
  return next | 0;
}
