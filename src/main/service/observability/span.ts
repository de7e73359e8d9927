import { randomBytes } from 'node:crypto';
import { alignToCodePoint } from '../../../core/text/lines.ts';
import { findFirstNewEntryIndex } from '../../../core/wire/entries.ts';
import { sumCacheWriteTokens, sumPromptTokens } from '../../../core/wire/token-usage.ts';
import type { ConversationEntry } from '../../../core/wire/types.ts';
import type { Exchange } from '../context.ts';
import type { RequestMetadata } from './request-metadata.ts';

/** https://www.w3.org/TR/trace-context/#traceparent-header */
const TRACEPARENT_PATTERN = /^00-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-[0-9a-f]{2}$/;
const SPAN_KIND_CLIENT = 3;
const STATUS_CODE_ERROR = 2;
const MAX_MESSAGE_COUNT = 20;
const MAX_MESSAGE_CHARS = 10_000;

/** The OpenTelemetry provider name of each upstream whose name differs. */
const OTEL_PROVIDER_NAMES = new Map([
  ['chatgpt', 'openai'],
  ['gemini', 'gcp.gemini'],
  ['cloudcode', 'gcp.gen_ai'],
  ['vertex', 'gcp.vertex_ai'],
  ['bedrock', 'aws.bedrock'],
  ['azure', 'azure.ai.openai'],
  ['xai', 'x_ai'],
]);

/** Builds an OTLP JSON span: https://opentelemetry.io/docs/specs/semconv/gen-ai/gen-ai-spans/ */
export function buildTraceSpan(exchange: Exchange, metadata: RequestMetadata, includeContent: boolean): object {
  const { model, upstream, status, usage } = metadata;
  const [, traceId = createRandomId(16), parentSpanId] =
    TRACEPARENT_PATTERN.exec(String(exchange.requestHeaders.traceparent)) ?? [];
  const operation = exchange.wire?.operationName ?? 'chat';
  const hasFailed = status >= 400;
  return {
    traceId,
    spanId: createRandomId(8),
    parentSpanId,
    name: model ? `${operation} ${model}` : operation,
    kind: SPAN_KIND_CLIENT,
    startTimeUnixNano: `${exchange.at}000000`,
    endTimeUnixNano: `${exchange.at + metadata.durationMs}000000`,
    status: hasFailed ? { code: STATUS_CODE_ERROR } : {},
    attributes: toOtlpAttributes({
      'gen_ai.operation.name': operation,
      'gen_ai.provider.name': OTEL_PROVIDER_NAMES.get(upstream) ?? upstream,
      'gen_ai.request.model': model,
      'gen_ai.conversation.id': metadata.conversation,
      'gen_ai.usage.input_tokens': usage && sumPromptTokens(usage),
      'gen_ai.usage.output_tokens': usage?.output,
      'gen_ai.usage.cache_read.input_tokens': usage?.cacheRead,
      'gen_ai.usage.cache_write.input_tokens': usage && sumCacheWriteTokens(usage),
      // The conventions' earlier name, which collectors still read.
      'gen_ai.usage.cache_creation.input_tokens': usage && sumCacheWriteTokens(usage),
      'gen_ai.input.messages': includeContent ? JSON.stringify(buildNewMessages(exchange)) : undefined,
      'http.response.status_code': status,
      'error.type': hasFailed ? String(status) : undefined,
      // Langfuse groups traces by these two attributes.
      'session.id': metadata.conversation,
      'user.id': metadata.tenant,
      'headroom.agent': metadata.agent,
      'headroom.results': metadata.results,
      'headroom.results_shortened': metadata.shortened,
      'headroom.tokens_saved': metadata.tokensSaved,
      'headroom.added_us': metadata.addedMs * 1000,
    }),
  };
}

export const toOtlpAttributes = (values: Record<string, string | number | undefined>): object[] =>
  Object.entries(values).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return {
      key,
      // A collector may reject an entire batch that contains a lone surrogate.
      value: typeof value === 'string' ? { stringValue: value.toWellFormed() } : { intValue: Math.round(value) },
    };
  });

const createRandomId = (byteCount: number): string => randomBytes(byteCount).toString('hex');

/** Returns the messages after the model's last turn, as forwarded. Earlier spans contain the rest. */
function buildNewMessages({ conversation, outcomes }: Exchange): object[] {
  const entries = conversation?.entries ?? [];
  const sentTexts = new Map<ConversationEntry, string | undefined>(
    outcomes.map(({ result, record }) => [result, record.text]),
  );
  const newEntries = entries.slice(findFirstNewEntryIndex(entries));
  return newEntries.slice(-MAX_MESSAGE_COUNT).flatMap((entry): object | [] => {
    if (entry.type === 'call') return [];
    const fullText = sentTexts.get(entry) ?? entry.text;
    const text =
      fullText.length > MAX_MESSAGE_CHARS
        ? `${fullText.slice(0, alignToCodePoint(fullText, MAX_MESSAGE_CHARS))}…`
        : fullText;
    return entry.type === 'result'
      ? { role: 'tool', parts: [{ type: 'tool_call_response', id: entry.callId, response: text }] }
      : { role: entry.type, parts: [{ type: 'text', content: text }] };
  });
}
