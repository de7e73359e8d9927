import { LRUCache } from 'lru-cache';
import { loadTokenCounter, type TokenCounter } from '../../tokens/count.ts';
import { estimateTokens } from '../../tokens/estimate.ts';
import { hashText } from '../../util/hash.ts';
import type { ResultSummary } from '../report-types.ts';
import type { ExchangeSummary, ResultUsage, TextSample } from './exchange-summary.ts';
import type { TurnSample } from './turn-sample.ts';

export const CHARS_PER_TOKEN = 4;

/** A request's results, each with the `tokens` that it saves or, for retrieved text, adds. */
export interface ResultTokenCounts {
  results: (ResultUsage & { tokens: number })[];
  /** Summaries of the results that are new in the request. */
  summaries: RecordedResult[];
  declarations: number;
  /** The o200k_base counts of the summary's `lastTurn`. */
  lastTurn?: { responseTokens: number; inputTokens: number };
}

export interface RecordedResult extends ResultSummary {
  /** The ID of its compression record. */
  recordId: string;
}

/** Finds the results that a successful request has carried, by the ID of their compression record. */
type ResultLookup = (recordIds: string[]) => Promise<Map<string, ResultSummary>>;

const getTokenEffect = ({ skipped, tokensBefore, tokensAfter }: ResultSummary): number =>
  skipped === 'retrieved' ? tokensBefore : tokensBefore - tokensAfter;

/** Counts the o200k_base tokens of each compression record once, and caches the count for requests that replay it. */
export class TokenCountCache {
  readonly #tokenCounts = new LRUCache<string, number>({ max: 20_000 });

  /** With `findRecorded`, counts outlast a restart, and a result is new until a request with it has succeeded. */
  async countTokens(
    { results, layout: { entryOffsets }, declarations, lastTurn }: ExchangeSummary,
    findRecorded?: ResultLookup,
  ): Promise<ResultTokenCounts> {
    const unknownIds = results.flatMap(({ id, isResent, newResult }) =>
      isResent || (!newResult && !this.#tokenCounts.has(id)) ? id : [],
    );
    const recordedResults = unknownIds.length > 0 ? await findRecorded?.(unknownIds) : undefined;
    const tokenCounts: ResultTokenCounts = {
      lastTurn: lastTurn && (await countTurnTokens(lastTurn)),
      results: [],
      summaries: [],
      declarations: await this.#countDeclarationTokens(declarations),
    };
    for (const result of results) {
      const { id, index, skipped, estimatedTokensSaved, isResent, imageTokens } = result;
      const recorded = recordedResults?.get(id);
      const newResult = isResent && (recorded || !findRecorded) ? undefined : result.newResult;
      const estimatedTokens =
        imageTokens?.before ??
        Math.ceil(((entryOffsets[index + 1] ?? 0) - (entryOffsets[index] ?? 0)) / CHARS_PER_TOKEN);
      const summary = newResult && (await summarizeNewResult(result, newResult, estimatedTokens));
      if (summary) tokenCounts.summaries.push({ ...summary, recordId: id });
      const counted = summary ?? recorded;
      const tokens = counted
        ? getTokenEffect(counted)
        : (this.#tokenCounts.get(id) ?? (skipped === 'retrieved' ? estimatedTokens : estimatedTokensSaved));
      if (tokens !== 0) this.#tokenCounts.set(id, tokens);
      tokenCounts.results.push({ ...result, newResult, tokens });
    }
    return tokenCounts;
  }

  async #countDeclarationTokens(declarations: string): Promise<number> {
    if (!declarations) return 0;
    const id = hashText(declarations);
    const tokens = this.#tokenCounts.get(id) ?? (await loadTokenCounter())(declarations);
    this.#tokenCounts.set(id, tokens);
    return tokens;
  }
}

async function summarizeNewResult(
  { kind, skipped, imageTokens, estimatedTokensSaved }: ResultUsage,
  { label, hash, compression, before, after }: NonNullable<ResultUsage['newResult']>,
  estimatedTokens: number,
): Promise<ResultSummary> {
  const metadata = { label, fresh: true, kind, hash, compression, skipped };
  if (imageTokens)
    return { ...metadata, tokensBefore: imageTokens.before, tokensAfter: imageTokens.after ?? imageTokens.before };
  const tokensBefore =
    after || skipped === 'retrieved'
      ? await countSampleTokens(before)
      : extrapolateTokenCount(estimateTokens, before) || estimatedTokens;
  // A resent result at the `observe` level has savings but no `after`.
  const tokensAfter = after ? await countSampleTokens(after) : tokensBefore - estimatedTokensSaved;
  return { ...metadata, tokensBefore, tokensAfter };
}

async function countTurnTokens({ response, input }: TurnSample): Promise<ResultTokenCounts['lastTurn']> {
  const countTokens = await loadTokenCounter();
  return { responseTokens: countTokens(response), inputTokens: countTokens(input) };
}

/** Replaces the text of each new result with estimated token counts, whose difference is the pipeline's estimate. */
export function removeTextSamples(summary: ExchangeSummary): ExchangeSummary {
  const replaceSample = ({ totalChars }: TextSample, extraTokens = 0): TextSample => ({
    text: '',
    totalChars,
    estimatedTokens: Math.ceil(totalChars / CHARS_PER_TOKEN) + extraTokens,
  });
  const results = summary.results.map((result) => {
    if (!result.newResult || result.newResult.before.estimatedTokens !== undefined) return result;
    const { before, after } = result.newResult;
    const samples = after
      ? { before: replaceSample(after, result.estimatedTokensSaved), after: replaceSample(after) }
      : { before: replaceSample(before) };
    return { ...result, newResult: { ...result.newResult, ...samples } };
  });
  return { ...summary, results, lastTurn: undefined };
}

const extrapolateTokenCount = (countTokens: TokenCounter, { text, totalChars, estimatedTokens }: TextSample): number =>
  estimatedTokens ?? Math.round((countTokens(text) * totalChars) / (text.length || 1));
const countSampleTokens = async (sample: TextSample): Promise<number> =>
  extrapolateTokenCount(await loadTokenCounter(), sample);
