import { type JsonObject, toObject, toStringOrEmpty } from '../../util/json.ts';
import { appendContentPart, setField } from '../body/edit.ts';
import { converseWireFormat } from '../converse.ts';
import type { WireFormat } from '../types.ts';
import { anthropicClearing, bedrockAnthropicClearing } from './clearing.ts';
import { anthropicDeferral } from './deferral.ts';
import { anthropicInjection } from './injection.ts';
import { parseAnthropicRequest } from './request.ts';
import { accumulateAnthropicResponse, parseAnthropicAuxiliaryUsage, parseAnthropicUsage } from './response.ts';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  413: 'request_too_large',
};

/** https://platform.claude.com/docs/en/api/messages */
export const anthropicWireFormat: WireFormat = {
  name: 'anthropic',
  provider: 'anthropic',
  route: /\/v1\/messages(\/count_tokens)?$/,
  listField: 'messages',
  parseRequest: parseAnthropicRequest,
  parseUsage: parseAnthropicUsage,
  parseAuxiliaryUsage: parseAnthropicAuxiliaryUsage,
  createErrorBody: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message },
  }),
  chaining: {
    inheritedFields: ['system', 'tools'],
    getPreviousResponseId: ({ thread }) => toStringOrEmpty(toObject(thread).previous_message_id) || undefined,
    isStoredByProvider: ({ thread }) => Boolean(thread),
    accumulateResponse: accumulateAnthropicResponse,
  },
  injection: anthropicInjection,
  instructions: { addInstruction },
  deferral: anthropicDeferral,
  clearing: anthropicClearing,
  keepWarm: {
    isSupported: (upstreamName, path) => upstreamName === 'anthropic' && path.endsWith('/messages'),
    createPingRequest,
    parseWaitReason(event) {
      const { stop_reason: stopReason } = toObject(event.delta ?? event);
      if (!stopReason) return undefined;
      return stopReason === 'tool_use' ? 'tool' : 'user';
    },
  },
};

export const vertexAnthropicWireFormat: WireFormat = {
  ...anthropicWireFormat,
  provider: 'vertex',
  route: /\/publishers\/anthropic\/models\/(?<model>[^/:]+):(rawPredict|streamRawPredict)$/,
};

export const bedrockAnthropicWireFormat: WireFormat = {
  ...anthropicWireFormat,
  provider: 'bedrock',
  route: /\/model\/(?<model>[^/]+)\/invoke(-with-response-stream)?$/,
  createErrorBody: converseWireFormat.createErrorBody,
  // Bedrock's streams are binary, and merged responses are written only as server-sent events.
  injection: undefined,
  clearing: bedrockAnthropicClearing,
};

/** Appends after the client's cache breakpoints, so conversations with and without `text` share the cached prefix. */
function addInstruction(json: Buffer, body: JsonObject, text: string): Buffer {
  // A later request of a thread inherits `system` if it omits it.
  if (toObject(body.thread).previous_message_id && body.system === undefined) return json;
  return appendContentPart(json, [], body, 'system', { type: 'text', text });
}

/** https://platform.claude.com/docs/en/build-with-claude/prompt-caching#pre-warming-the-cache */
function createPingRequest(json: Buffer, body: JsonObject): Buffer | undefined {
  const requiresOutput =
    toObject(body.thinking).type === 'enabled' ||
    toObject(body.output_config).format ||
    ['any', 'tool'].includes(String(toObject(body.tool_choice).type));
  if (requiresOutput || body.output_format || body.compaction || body.thread) return undefined;
  return setField(setField(json, [], body, 'max_tokens', 0), [], body, 'stream', false);
}
