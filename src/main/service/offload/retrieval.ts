import { queryOriginal } from '../../../core/retrieve/index.ts';
import { createWorkerThread } from '../../workers/thread.ts';
import { yieldToEventLoop } from '../scheduler.ts';

/** Querying a longer original on the main thread would stall running streams. */
const MAX_INLINE_QUERY_CHARS = 250_000;
const QUERY_TIMEOUT_MS = 60_000;

const worker = createWorkerThread();

/** Runs `queryOriginal` inline if that is fast, and otherwise in a worker thread. */
export const queryOriginalInWorker: typeof queryOriginal = async (original, retrieval) => {
  await yieldToEventLoop();
  // A search loads the token table, a symbol lookup loads a grammar, and a regular expression can run to its timeout.
  const canRunInline =
    original.length <= MAX_INLINE_QUERY_CHARS && !(retrieval.query || retrieval.symbol || retrieval.regex);
  if (canRunInline) return queryOriginal(original, retrieval);
  return worker.run('queryOriginal', { original, retrieval }, AbortSignal.timeout(QUERY_TIMEOUT_MS));
};
