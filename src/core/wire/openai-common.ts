import { toNumber, toObject } from '../util/json.ts';
import type { TokenUsage } from './types.ts';

/** Both OpenAI formats include cached tokens in the `input` count, and differ only in field names. */
export function parseOpenAiUsage(input: unknown, inputDetails: unknown, output: unknown): TokenUsage {
  const details = toObject(inputDetails);
  const cacheRead = toNumber(details.cached_tokens);
  const cacheWriteTotal = toNumber(details.cache_write_tokens);
  const cacheWriteLong = toNumber(toObject(details.cache_write_tokens_details).ttl_12h_tokens);
  return {
    input: Math.max(0, toNumber(input) - cacheRead - cacheWriteTotal),
    cacheRead,
    cacheWrite: cacheWriteTotal - cacheWriteLong,
    cacheWriteLong,
    output: toNumber(output),
  };
}

const ERROR_CODES: Record<number, string> = { 402: 'insufficient_quota', 413: 'request_too_large' };

export const createOpenAiErrorBody = (status: number, message: string): unknown => ({
  error: {
    message,
    type: status < 500 ? 'invalid_request_error' : 'server_error',
    param: null,
    code: ERROR_CODES[status] ?? null,
  },
});
