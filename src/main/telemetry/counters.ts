import type { CompressionOutcome } from '../../core/pipeline/types.ts';
import { estimateTokens } from '../../core/tokens/estimate.ts';
import { incrementCount } from '../../core/util/collections.ts';
import { sumPromptTokens } from '../../core/wire/token-usage.ts';
import type { Conversation, TokenUsage, WireFormat } from '../../core/wire/types.ts';
import type { TelemetryPayload } from '../api/telemetry.ts';
import type { TelemetryCategory } from '../settings/telemetry-categories.ts';

/** The fields of a proxied exchange that telemetry reads. */
export interface CountedExchange {
  status: number;
  wire?: WireFormat;
  conversation?: Conversation;
  outcomes: CompressionOutcome[];
  usage?: TokenUsage;
}

const MAX_MODEL_COUNT = 100;
const OTHER_MODEL = 'other';

/** The counts since the last send. They are held only in memory, and there is no other queue. */
export class TelemetryCounters {
  requestCount = 0;
  #failedCount = 0;
  #resultCount = 0;
  readonly #tokens = { results: 0, saved: 0, input: 0, cached: 0 };
  readonly #compressedByKind = new Map<string, number>();
  readonly #requestsByModel = new Map<string, number>();

  add({ status, outcomes, usage, conversation }: CountedExchange): void {
    this.requestCount++;
    if (status >= 400) this.#failedCount++;
    if (conversation?.model) {
      const model = this.#requestsByModel.size < MAX_MODEL_COUNT ? conversation.model : OTHER_MODEL;
      incrementCount(this.#requestsByModel, model);
    }
    if (usage) {
      this.#tokens.input += sumPromptTokens(usage);
      this.#tokens.cached += usage.cacheRead;
    }
    for (const { result, record, isNew } of outcomes) {
      if (!isNew || record.skipped === 'sent-before') continue;
      this.#resultCount++;
      this.#tokens.results += record.imageTokens?.before ?? estimateTokens(result.text);
      if (record.text === undefined || !record.kind) continue;
      incrementCount(this.#compressedByKind, record.kind);
      this.#tokens.saved += record.tokensSaved;
    }
  }

  async buildPayload(categories: Record<TelemetryCategory, boolean>): Promise<TelemetryPayload> {
    const { results, saved, input, cached } = this.#tokens;
    const compressedByKind = Object.fromEntries(this.#compressedByKind);
    return {
      schema: 1,
      ...(categories.traffic && { traffic: { requests: this.requestCount, failed: this.#failedCount } }),
      ...(categories.compression && {
        compression: {
          results: this.#resultCount,
          shortened: compressedByKind,
          savedShare: computeRoundedRatio(saved, results),
        },
      }),
      ...(categories.cache && { cache: { hitRate: computeRoundedRatio(cached, input) } }),
      ...(categories.models && { models: await groupByPublicModelId(this.#requestsByModel) }),
      ...(categories.system && { system: { os: process.platform } }),
    };
  }
}

const computeRoundedRatio = (part: number, total: number): number | null =>
  total ? Math.round((100 * part) / total) / 100 : null;

/**
 * A model name can be an Azure deployment, a fine-tune or an ARN, which can identify a company or an account.
 * It is therefore never sent: only the ID of the matching entry in the public price list is.
 */
async function groupByPublicModelId(models: Map<string, number>): Promise<Record<string, number>> {
  if (models.size === 0) return {};
  const { calcPrice } = await import('@pydantic/genai-prices');
  const counts = new Map<string, number>();
  for (const [model, requestCount] of models)
    incrementCount(counts, calcPrice({}, model)?.model.id ?? OTHER_MODEL, requestCount);
  return Object.fromEntries(counts);
}
