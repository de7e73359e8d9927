import { anthropicWireFormat, bedrockAnthropicWireFormat, vertexAnthropicWireFormat } from './anthropic/index.ts';
import { chatWireFormat } from './chat/index.ts';
import { converseWireFormat } from './converse.ts';
import { codeAssistWireFormat, geminiWireFormat, vertexGeminiWireFormat } from './gemini.ts';
import { responsesWireFormat } from './responses/index.ts';
import type { WireFormat } from './types.ts';

/** The registry of wire formats. The first entry whose `route` matches a request's path handles the request. */
export const WIRE_FORMATS: readonly WireFormat[] = [
  anthropicWireFormat,
  chatWireFormat,
  responsesWireFormat,
  codeAssistWireFormat,
  vertexGeminiWireFormat,
  geminiWireFormat,
  vertexAnthropicWireFormat,
  converseWireFormat,
  bedrockAnthropicWireFormat,
];

/** Returns the format for `urlPath` (without its query), or `undefined` for a route that is only forwarded. */
export const findWireFormat = (urlPath: string): WireFormat | undefined =>
  WIRE_FORMATS.find((wire) => wire.route.test(urlPath));
