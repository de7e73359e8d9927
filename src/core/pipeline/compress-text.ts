import type { Store } from '../store/types.ts';
import { classifyToolCall } from '../tool-call/index.ts';
import { formatCallLabel } from '../tool-call/label.ts';
import type { ToolCall } from '../tool-call/types.ts';
import type { TextCompressionOptions } from './text-options.ts';
import type { CompressFunction, CompressionOutput } from './types.ts';

/** Compresses one `text` for a reader that can retrieve, and stores its original before returning. */
export async function compressAndStoreText(
  text: string,
  { query = '', level = 'balanced', file, call = createReadCall(file), modelsDir }: TextCompressionOptions,
  store: Pick<Store, 'save'>,
  compress: CompressFunction,
): Promise<CompressionOutput> {
  const output = await compress({
    text,
    call,
    query,
    level,
    retrievable: true,
    contextTokens: 0,
    isRequested: true,
    modelsDir,
  });
  if ('skipped' in output) return output;
  const { hash, kind, marks } = output;
  const label = call ? formatCallLabel(classifyToolCall(call)) : 'text';
  await store.save([], [{ hash, text, label, kind, sent: output.text, marks }]);
  return output;
}

const createReadCall = (file: string | undefined): ToolCall | undefined =>
  file === undefined ? undefined : { name: 'read', input: { path: file } };
