import { HeadroomError } from '../errors.ts';
import type { TextCompressionOptions } from '../pipeline/text-options.ts';
import { findOriginal } from '../retrieve/find-original.ts';
import type { Retrieval } from '../retrieve/schema.ts';
import { ensureOriginalsStored } from '../store/original-store.ts';
import type { SkipReason, Store } from '../store/types.ts';
import { loadTokenCounter } from '../tokens/count.ts';
import { computeCompressionStats } from './compression-stats.ts';
import { resolveStore } from './default-store.ts';
import { validateMessageOptions } from './options.ts';
import type { CompressionStats, StoreOption } from './types.ts';

export type CompressTextOptions = TextCompressionOptions & StoreOption;

export interface TextResult extends CompressionStats {
  text: string;
  /** Hash of the original, if the text was compressed. */
  hash?: string;
  /** The reason if the text is unchanged. */
  skipped?: SkipReason;
}

/**
 * Compresses one log, JSON document, table or page, and stores the original for `retrieve`.
 *
 * @example
 * const { text, hash } = await compressText(log, { query: 'Why did the payment fail?' });
 */
export async function compressText(text: string, options: CompressTextOptions = {}): Promise<TextResult> {
  if (typeof text !== 'string')
    throw new HeadroomError('invalid_request', `text must be a string, got ${typeof text}.`);
  validateMessageOptions(options);
  const [{ compressAndStoreText }, { compressToolResult }, countTokens] = await Promise.all([
    import('../pipeline/compress-text.ts'),
    import('../pipeline/compress-result.ts'),
    loadTokenCounter(),
  ]);
  const store = resolveStore(options);
  const save: Store['save'] = (_records, originals) => ensureOriginalsStored(store, originals).then(() => []);
  const output = await compressAndStoreText(text, options, { save }, compressToolResult);
  const tokenCount = countTokens(text);
  if ('skipped' in output)
    return { text, skipped: output.skipped, ...computeCompressionStats(tokenCount, tokenCount, []) };
  return {
    text: output.text,
    hash: output.hash,
    ...computeCompressionStats(tokenCount, countTokens(output.text), [output.kind]),
  };
}

/** Returns the original that `hash` identifies, or the part of it that the options select. */
export async function retrieve(hash: string, { store, ...retrieval }: Retrieval & StoreOption = {}): Promise<string> {
  if (typeof hash !== 'string')
    throw new HeadroomError('invalid_request', `hash must be the string from a marker, got ${typeof hash}.`);
  const { text } = await findOriginal(resolveStore({ store }), hash);
  if (Object.values(retrieval).every((value) => value === undefined)) return text;
  const { queryOriginalAsText } = await import('../retrieve/tool.ts');
  return queryOriginalAsText(text, retrieval);
}
