import { request } from 'undici';
import { getErrorCode, getErrorMessage } from '../../../core/errors.ts';
import type { DispatcherPool } from '../proxy/dispatchers.ts';

const POST_TIMEOUT_MS = 10_000;

interface CollectorRequest {
  json: string;
  headers?: Record<string, string>;
  signal: AbortSignal;
}

/** Posts once, and returns an error message on failure. Redirects are not followed, because the user approved only `url`. */
export async function postToCollector(
  dispatchers: DispatcherPool,
  url: string,
  options: CollectorRequest,
): Promise<string | undefined> {
  const timeoutSignal = AbortSignal.timeout(POST_TIMEOUT_MS);
  try {
    const { statusCode, body } = await request(url, {
      dispatcher: dispatchers.getDispatcher(url),
      method: 'POST',
      headers: { ...options.headers, 'content-type': 'application/json' },
      body: options.json,
      reset: true,
      signal: AbortSignal.any([options.signal, timeoutSignal]),
    });
    await body.dump();
    return statusCode < 300 ? undefined : `The collector responded with status ${statusCode}.`;
  } catch (error) {
    if (options.signal.aborted) return 'The request was aborted.';
    if (timeoutSignal.aborted) return `The collector did not respond within ${POST_TIMEOUT_MS / 1000} seconds.`;
    return getErrorMessage(error) || getErrorCode(error);
  }
}
