import { computePercentSaved } from '../core/library/compression-stats.ts';
import { compressToolResult } from '../core/pipeline/compress-result.ts';
import { compressAndStoreText } from '../core/pipeline/compress-text.ts';
import type { TextCompressionOptions } from '../core/pipeline/text-options.ts';
import type { CompressionOutput } from '../core/pipeline/types.ts';
import { loadTokenCounter } from '../core/tokens/count.ts';
import type { DataPaths } from './platform/data-paths.ts';
import { withStore } from './platform/databases.ts';
import { getOnDemandLevel, type Settings } from './settings/schema.ts';

/** Compresses `text` and saves its original in the user's store. Requires no running service. */
export function compressWithLocalStore(
  paths: DataPaths,
  settings: Settings,
  text: string,
  options: TextCompressionOptions,
): Promise<CompressionOutput> {
  const defaults = { level: getOnDemandLevel(settings), modelsDir: paths.models };
  return withStore(paths, (store) =>
    compressAndStoreText(text, { ...defaults, ...options }, store, compressToolResult),
  );
}

export interface TextCompressionReport {
  compressed: string;
  hash: string | null;
  original_tokens: number;
  compressed_tokens: number;
  tokens_saved: number;
  savings_percent: number;
  transforms: string[];
  skipped?: string;
}

/** Summarizes `output` with Python Headroom's field names. */
export async function buildTextCompressionReport(
  text: string,
  output: CompressionOutput,
): Promise<TextCompressionReport> {
  const countTokens = await loadTokenCounter();
  const compressed = 'text' in output ? output : undefined;
  const originalTokenCount = countTokens(text);
  const compressedTokenCount = compressed ? countTokens(compressed.text) : originalTokenCount;
  return {
    compressed: compressed?.text ?? text,
    hash: compressed?.hash ?? null,
    original_tokens: originalTokenCount,
    compressed_tokens: compressedTokenCount,
    tokens_saved: originalTokenCount - compressedTokenCount,
    savings_percent: computePercentSaved(originalTokenCount, compressedTokenCount),
    transforms: compressed ? [compressed.kind] : [],
    skipped: 'skipped' in output ? output.skipped : undefined,
  };
}
