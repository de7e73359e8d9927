import type { ServerResponse } from 'node:http';
import { getErrorCode, getErrorMessage, HeadroomError } from '../../../core/errors.ts';
import { anthropicWireFormat } from '../../../core/wire/anthropic/index.ts';
import type { WireFormat } from '../../../core/wire/types.ts';
import { getHttpStatus } from '../http-errors.ts';
import type { UpstreamTarget } from './upstream.ts';

const UNTRUSTED_CERTIFICATE_CODE = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/;
const CA_FILE_HINT = ' If a corporate proxy inspects TLS, add its certificate: headroom config set network.caFile FILE';

/** Sends `error` to `client` as an error response, or closes the connection if the response has already started. */
export function sendProxyFailure(
  client: ServerResponse,
  error: unknown,
  wire: WireFormat | undefined,
  upstream: UpstreamTarget | undefined,
): void {
  // A truncated response must not end like a complete one. `destroySoon` flushes the received bytes first.
  if (client.headersSent || client.destroyed) client.socket?.destroySoon();
  else if (error instanceof HeadroomError) sendErrorResponse(client, wire, getHttpStatus(error), error.message);
  else {
    const host = upstream ? new URL(upstream.origin).host : 'the provider';
    const hint = UNTRUSTED_CERTIFICATE_CODE.test(getErrorCode(error) ?? '') ? CA_FILE_HINT : '';
    const reason = getErrorMessage(error) || getErrorCode(error);
    sendErrorResponse(client, wire, 502, `Headroom could not reach ${host}: ${reason}.${hint}`);
  }
}

/** Without a `wire`, uses Anthropic's error format, because most clients read `error.message`. */
export function sendErrorResponse(
  client: ServerResponse,
  wire: WireFormat | undefined,
  status: number,
  message: string,
): void {
  client.writeHead(status, { 'content-type': 'application/json' });
  client.end(JSON.stringify((wire ?? anthropicWireFormat).createErrorBody(status, message)));
}
