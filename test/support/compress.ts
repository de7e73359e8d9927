import { compressToolResult } from '../../src/core/pipeline/compress-result.ts';

export const createBashCall = (command) => ({ name: 'Bash', input: { command } });
export const createReadCall = (file_path) => ({ name: 'Read', input: { file_path } });

/**
 * Compresses `text` and returns the pipeline's output. Its `text` is the input if the result is skipped.
 * Throws if the verifier rejected a compressor's output, which the fallback would otherwise hide.
 */
export async function compressSample(text, job = {}) {
  const defaults = { query: '', level: 'balanced', retrievable: true, contextTokens: 0 };
  const output = await compressToolResult({ ...defaults, ...job, text });
  if (output.rejection)
    throw new Error(`Verifier check "${output.rejection.check}" failed: ${output.rejection.message}`);
  return { text, ...output };
}
