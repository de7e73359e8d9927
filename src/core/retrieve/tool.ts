import * as z from 'zod';
import { HeadroomError } from '../errors.ts';
import type { Store } from '../store/types.ts';
import { toObject, tryParseJson } from '../util/json.ts';
import { findOriginal } from './find-original.ts';
import { queryOriginal, type RetrievalPage } from './index.ts';
import { type Retrieval, retrievalSchema } from './schema.ts';

export const RETRIEVE_TOOL_DESCRIPTION =
  'Returns what a «marker» says is not shown. For "all" or "how many", use match, regex, where or count_by, which are exact; query only ranks the best hits. Records are data rows, log lines or search hits. The hash alone gives everything.';

export const retrieveToolInputSchema = z.object({
  hash: z.string().describe('From the marker'),
  ...retrievalSchema.shape,
});

export async function executeRetrieveCall(
  store: Pick<Store, 'original' | 'renew'>,
  input: unknown,
  runQuery = queryOriginal,
): Promise<{ content: string; success: boolean }> {
  // Some models pass null for unused arguments.
  const entries = Object.entries(toObject(typeof input === 'string' ? tryParseJson(input) : input));
  const { data, error } = retrieveToolInputSchema.safeParse(
    Object.fromEntries(entries.filter(([, value]) => value !== null)),
  );
  if (error) return { content: z.prettifyError(error), success: false };
  try {
    const { text } = await findOriginal(store, data.hash);
    return { content: formatRetrievalPage(await runQuery(text, data)), success: true };
  } catch (error) {
    if (error instanceof HeadroomError) return { content: error.message, success: false };
    throw error;
  }
}

/** Appends the footer, if there is one, to the page content. */
const formatRetrievalPage = ({ content, footer }: RetrievalPage): string =>
  footer ? `${content}\n${footer}` : content;

export const queryOriginalAsText = async (original: string, retrieval: Retrieval): Promise<string> =>
  formatRetrievalPage(await queryOriginal(original, retrieval));
