// Storage keys of compression records. Every hash input here is part of the stored format.
import type { YieldFunction } from '../util/async.ts';
import { hashText, hashTextInBackground } from '../util/hash.ts';
import type { PathSegment } from '../wire/body/scanner.ts';
import { getEntryContent } from '../wire/entries.ts';
import type { ConversationEntry, ToolCallEntry, ToolResultEntry } from '../wire/types.ts';

export interface RecordKeys {
  /** The key under which this conversation's record of the result is stored. */
  key: string;
  /** The key of format 1 and of requests with an unknown history, if it differs. It is only read. */
  sharedKey?: string;
  /** Set if `key` depends on the history, so that a fork or a compaction can still find the record. */
  aliasKeys?: AliasKeys;
}

interface AliasKeys {
  /** The same history in any session, as in a fork. */
  history?: string;
  /** The same result after the same previous result, as in what a compaction keeps. */
  afterPrevious?: string;
  /** The same result before the same next result, for the first one that a compaction keeps. */
  beforeNext?: string;
}

const KEY_DIGITS = 32;
/** A random id has a long run of letters and digits. `#0`, `call_0`, `functions.Bash:3` and `call_00000001` do not. */
const RANDOM_ID = /^(?!.*0000).*(?:(?=[A-Za-z]{0,19}\d)[A-Za-z\d]{9}|[A-Za-z]{20})/;
const MAX_ID_CHARS = 200;
/** Hashing a longer result on this thread would stall running streams. */
const MAX_INLINE_HASH_CHARS = 1_000_000;

const isRandomId = (id: string): boolean => RANDOM_ID.test(id.slice(0, MAX_ID_CHARS));
const getResultContent = ({ text, image }: ToolResultEntry): string => image?.encodedImage.data ?? text;
const joinParts = (...parts: string[]): string => parts.join('\n');
const hashParts = (...parts: string[]): string => hashText(joinParts(...parts), KEY_DIGITS);

/** The key of a result with a random call id. It includes the content, because one id can return with other text. */
export const computeRecordKey = (result: ToolResultEntry): string => hashParts(result.callId, getResultContent(result));

/**
 * Computes the keys of each result. A random id identifies a conversation and its forks. Other ids repeat across
 * conversations, so their keys also cover `session` and the preceding history, unless that is unknown (`isPartial`).
 */
export async function computeRecordKeys(
  entries: readonly ConversationEntry[],
  { body, session = '', isPartial }: { body?: unknown; session?: string; isPartial?: boolean },
  yieldControl: YieldFunction,
): Promise<Map<ToolResultEntry, RecordKeys>> {
  const keys = new Map<ToolResultEntry, RecordKeys>();
  let hasRepeatableIds = false;
  for (const result of entries) {
    if (result.type !== 'result') continue;
    const { callId, clientId = '' } = result;
    const hashes = getResultHashes(result, body);
    // Most results were hashed for an earlier request, and even an unneeded `await` costs more than the lookup.
    const { hash: key, isRandom } = hashes.hashesById.get(callId) ?? (await hashWithId(hashes, callId, yieldControl));
    if (isRandom || isPartial) keys.set(result, { key });
    else if (isRandomId(clientId))
      keys.set(result, { key: (await hashWithId(hashes, clientId, yieldControl)).hash, sharedKey: key });
    else {
      keys.set(result, { key, sharedKey: key, aliasKeys: {} });
      hasRepeatableIds = true;
    }
  }
  if (hasRepeatableIds) await scopeKeysToHistory(entries, keys, body, session, yieldControl);
  return keys;
}

/** System text is left out of the history, because agents change it within a conversation. */
async function scopeKeysToHistory(
  entries: readonly ConversationEntry[],
  keysByResult: ReadonlyMap<ToolResultEntry, RecordKeys>,
  body: unknown,
  session: string,
  yieldControl: YieldFunction,
): Promise<void> {
  const hashLink = createChainHasher(getResultHashes(keysByResult.keys().next().value as ToolResultEntry, body).chain);
  const callHashes = new Map<string, string>();
  let historyHash = '';
  let previous: { stepHash: string; keys: RecordKeys } | undefined;
  for (const entry of entries) {
    if (entry.type === 'system') continue;
    const pause = yieldControl();
    if (pause) await pause;
    if (entry.type !== 'result') {
      const content = entry.type === 'call' ? hashCall(entry) : entry.text;
      if (entry.type === 'call') callHashes.set(entry.id, content);
      historyHash = hashLink(historyHash, entry.type, content);
      continue;
    }
    const keys = keysByResult.get(entry) as RecordKeys;
    // Positional ids change in a compaction, so a step is identified by its call and content alone.
    const hashes = getResultHashes(entry, body);
    const { hash: contentHash } = hashes.hashesById.get('') ?? (await hashWithId(hashes, '', yieldControl));
    const stepHash = (callHashes.get(entry.callId) ?? '') + contentHash;
    historyHash = hashLink(historyHash, entry.callId, stepHash);
    const pairHash = previous && hashLink(session, previous.stepHash, stepHash);
    if (pairHash && previous?.keys.aliasKeys) previous.keys.aliasKeys.beforeNext = `before ${pairHash}`;
    if (keys.aliasKeys) {
      keys.key = hashLink(session, historyHash);
      keys.aliasKeys = {
        history: session ? `history ${historyHash}` : undefined,
        afterPrevious: pairHash && `after ${pairHash}`,
      };
    }
    previous = { stepHash, keys };
  }
}

/** The hashes that `scopeKeysToHistory` computed for a conversation, in order. */
type HashChain = { parts: string[]; hash: string }[];

/** Returns a `hashParts` that reuses the hash at the same position of `chain`, since each request repeats the calls. */
function createChainHasher(chain: HashChain): typeof hashParts {
  let position = 0;
  return (...parts) => {
    let link = chain[position];
    if (link?.parts.length !== parts.length || link.parts.some((part, index) => part !== parts[index]))
      link = { parts, hash: hashParts(...parts) };
    chain[position++] = link;
    return link.hash;
  };
}

/** The hashes of one result's `content` with each id that has been asked for. */
interface ResultHashes {
  content: string;
  hashesById: Map<string, { hash: string; isRandom: boolean }>;
  /** Used only in a conversation's first result. */
  chain: HashChain;
}

/** Keyed by parsed objects, which successive requests of a conversation share. */
const resultHashCache = new WeakMap<object, ResultHashes>();
const inputHashCache = new WeakMap<object, string>();

function getResultHashes(result: ToolResultEntry, body: unknown): ResultHashes {
  const content = getResultContent(result);
  let parent = body;
  for (let depth = 0; depth < result.path.length - 1; depth++)
    parent = (parent as Record<PathSegment, unknown>)?.[result.path[depth] as PathSegment];
  // Without a `body` this is a new object, which is never in the cache.
  const container = Object(parent);
  let cached = resultHashCache.get(container);
  if (cached?.content !== content) {
    cached = { content, hashesById: new Map(), chain: [] };
    resultHashCache.set(container, cached);
  }
  return cached;
}

async function hashWithId({ content, hashesById }: ResultHashes, id: string, yieldControl: YieldFunction) {
  let hashed = hashesById.get(id);
  if (!hashed) {
    await yieldControl();
    const hash =
      content.length > MAX_INLINE_HASH_CHARS
        ? await hashTextInBackground(joinParts(id, content), KEY_DIGITS)
        : hashParts(id, content);
    hashed = { hash, isRandom: isRandomId(id) };
    hashesById.set(id, hashed);
  }
  return hashed;
}

function hashCall(call: ToolCallEntry): string {
  const input = Object(call.input);
  const inputHash = inputHashCache.get(input) ?? hashParts(getEntryContent(call));
  inputHashCache.set(input, inputHash);
  return `${call.name} ${inputHash}`;
}
