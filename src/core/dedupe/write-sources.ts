import { LRUCache } from 'lru-cache';
import { classifyToolCall, findStringArgument, parseToolArguments } from '../tool-call/index.ts';
import { formatCallLabel } from '../tool-call/label.ts';
import { COMMAND_KEYS } from '../tool-call/tool-patterns.ts';
import { hashText } from '../util/hash.ts';
import type { ToolCallEntry } from '../wire/types.ts';
import type { ReferenceSource } from './types.ts';

const CONTENT_KEYS = ['content', 'file_text', 'new_string', 'newString', 'new_str', 'newText', 'plan'];
const PATCH_KEYS = ['input', 'patch', 'patchText'];

/** Returns the text that `call` writes (file content, a patch, or a command with a here-document), if any. */
export function extractWriteSource(call: ToolCallEntry): ReferenceSource | undefined {
  const args = parseToolArguments(call);
  const [input, command] = [findStringArgument(PATCH_KEYS, args), findStringArgument(COMMAND_KEYS, args)];
  const patch = input?.startsWith('*** Begin Patch') ? input : undefined;
  const script = command?.includes('<<') ? command : undefined;
  const text = patch ?? findStringArgument(CONTENT_KEYS, args) ?? script;
  if (text === undefined) return undefined;
  const id = `${call.id}:${hashText(text)}`;
  return {
    id,
    callId: call.id,
    label: formatCallLabel(classifyToolCall(call)),
    text,
    isWrite: true,
    isDiff: patch !== undefined,
  };
}

const CACHE_SIZE_CHARS = 2_000_000;
/** Estimated size of a cache entry, excluding its texts. */
const CALL_OVERHEAD_CHARS = 500;

interface CacheEntry {
  call: ToolCallEntry;
  source?: ReferenceSource;
}

/** Caches `extractWriteSource`, which each new result needs for all earlier calls. Inputs must not be mutated. */
export class WriteSourceCache {
  /** A parsed input can have any size, so it is cached only while a request references it. */
  readonly #byInput = new WeakMap<object, CacheEntry>();
  readonly #byId = new LRUCache<string, CacheEntry>({
    maxSize: CACHE_SIZE_CHARS,
    sizeCalculation: ({ call, source }) => CALL_OVERHEAD_CHARS + (source?.text.length ?? 0) + String(call.input).length,
  });

  getSource(call: ToolCallEntry): ReferenceSource | undefined {
    const { id, name, input } = call;
    const isParsed = typeof input === 'object' && input !== null;
    const cached = isParsed ? this.#byInput.get(input) : this.#byId.get(id);
    if (cached?.call.id === id && cached.call.name === name && cached.call.input === input) return cached.source;
    const source = extractWriteSource(call);
    if (isParsed) this.#byInput.set(input, { call, source });
    else this.#byId.set(id, { call, source });
    return source;
  }
}
