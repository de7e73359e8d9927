import type { HeaderRewrite } from '../envelope/types.ts';
import { estimateTokens } from '../tokens/estimate.ts';
import { hashText } from '../util/hash.ts';
import type { CompressionOutput } from './types.ts';

/** Applies `rewrite` to `output`, or to `original` if compression skipped it. A header is shortened at any size. */
export function applyHeaderRewrite(
  original: string,
  output: CompressionOutput,
  rewrite: HeaderRewrite | undefined,
): CompressionOutput {
  const sentText = 'skipped' in output ? original : output.text;
  if (!rewrite || !sentText.startsWith(rewrite.header)) return output;
  const text = rewrite.replacement + sentText.slice(rewrite.header.length);
  const tokensSaved = estimateTokens(rewrite.header) - estimateTokens(rewrite.replacement);
  if (!('skipped' in output)) return { ...output, text, tokensSaved: output.tokensSaved + tokensSaved };
  const { rejection } = output;
  return {
    text,
    kind: 'text',
    hash: hashText(original),
    tokensSaved,
    isLossy: false,
    reliesOn: [],
    marks: [],
    rejection,
  };
}
