import type { AppliedExtras } from '../../../../core/extras/types.ts';
import type { JsonObject } from '../../../../core/util/json.ts';
import type { Conversation, WireFormat } from '../../../../core/wire/types.ts';
import type { Exchange } from '../../context.ts';

export interface ExtrasRequest {
  /** The request body with its tool results compressed. */
  json: Buffer;
  /** As the client sent it. */
  body: JsonObject;
  wire: WireFormat;
  exchange: Readonly<Exchange>;
  conversation: Conversation;
  /** The provider stores more history than `conversation` contains. */
  isPartial: boolean;
  /** Earlier changes are replayed, but no new ones are made. */
  isPaused: boolean;
}

export interface ExtrasResult {
  json: Buffer;
  /** What the ledger records. `handleEvent` adds the search count. */
  applied: AppliedExtras;
  /** Takes a complete response or the next event of a stream. Absent if no extra reads the response. */
  handleEvent?(event: JsonObject): void;
  /** Call when the provider has stored a response that a later request can continue from. */
  onResponseStored(responseId: string): void;
  /** Call when the provider rejects the request with status 400. */
  onRejected(): void;
}
