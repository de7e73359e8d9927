import { getErrorMessage } from '../errors.ts';
import { ensureOriginalsStored } from '../store/original-store.ts';
import type { JsonObject } from '../util/json.ts';
import { resolveStore } from './default-store.ts';
import { detectMessageFormat } from './formats/index.ts';
import type { CompressOptions, CompressResult, HookContext, MessageOptions, Simulation } from './types.ts';

/** Loads the compressors on first use, so that importing the library is fast. */
const loadAndCompress = async <Message>(messages: readonly Message[], options: MessageOptions) =>
  (await import('./compress-messages.ts')).compressMessages(messages, options);

/**
 * Compresses the tool results in a list of Anthropic, OpenAI, Gemini, AI SDK or LangChain messages.
 * Pass the full, uncompressed history on every turn.
 *
 * @example
 * const { messages, tokensSaved } = await compress(history, { retrievable: true });
 */
export async function compress<Message>(
  messages: readonly Message[],
  options: CompressOptions<NoInfer<Message>> = {},
): Promise<CompressResult<Message>> {
  const { hooks, model } = options;
  if (!hooks) return compressAndStore(messages, options);
  const context = { model, ...createHookContext(messages) };
  const result = await compressAndStore((await hooks.preCompress?.([...messages], context)) ?? messages, options);
  await hooks.postCompress?.({ ...result, ...context });
  return result;
}

/** Reports what `compress` would save for each result. It stores no originals, so it returns no messages. */
export async function simulate(messages: readonly unknown[], options: MessageOptions = {}): Promise<Simulation> {
  const {
    messages: _unsendable,
    ccrHashes: _unstored,
    ...simulation
  } = (await loadAndCompress(messages, options)).result;
  return simulation;
}

async function compressAndStore<Message>(
  messages: readonly Message[],
  options: CompressOptions<Message>,
): Promise<CompressResult<Message>> {
  const { result, originals } = await loadAndCompress(messages, options);
  try {
    await ensureOriginalsStored(resolveStore(options), originals);
    return result;
  } catch (error) {
    const { result: lossless } = await loadAndCompress(messages, { ...options, retrievable: false });
    lossless.warnings.unshift(
      `Nothing was omitted, because the originals could not be stored: ${getErrorMessage(error)}`,
    );
    return lossless;
  }
}

function createHookContext(messages: readonly unknown[]): HookContext {
  const entries = detectMessageFormat(messages).parseEntries(messages as JsonObject[]);
  const userTexts = entries.flatMap((entry) => (entry.type === 'user' ? entry.text : []));
  const toolCalls = entries.flatMap((entry) => (entry.type === 'call' ? entry.name : []));
  return { userQuery: userTexts.at(-1) ?? '', turnNumber: userTexts.length, toolCalls };
}
