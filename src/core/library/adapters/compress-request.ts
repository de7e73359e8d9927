import { hasRetrieveTool } from '../../retrieve/tool-availability.ts';
import type { Conversation } from '../../wire/types.ts';
import { compress } from '../compress.ts';
import type { CompressOptions } from '../types.ts';

/** Adapters derive `retrievable` and `model` from each request. */
export type AdapterOptions = Omit<CompressOptions, 'retrievable' | 'model'>;

/** Compresses the `messages` of `request`. Text is omitted only if the request declares the retrieve tool. */
export async function compressRequestMessages<Message>(
  request: Omit<Conversation, 'entries'>,
  messages: readonly Message[],
  options: AdapterOptions,
): Promise<Message[]> {
  const result = await compress<unknown>(messages, {
    ...options,
    model: request.model,
    retrievable: hasRetrieveTool({ entries: [], ...request }),
    referBack: request.serverClearsResults ? false : options.referBack,
  });
  // Without a `postCompress` hook, the caller would never see the warnings.
  if (!options.hooks?.postCompress) for (const warning of result.warnings) console.warn(`headroom: ${warning}`);
  return result.messages as Message[];
}
