import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { Receiver, Sender } from 'ws';
import { getErrorCode } from '../../../../core/errors.ts';
import { pauseUntilYield, yieldToEventLoop } from '../../scheduler.ts';
import type { UpgradedConnection } from '../forward.ts';
import { MAX_BODY_BYTES } from '../request-body.ts';
import { StreamQueues, type WebSocketConnectionInfo } from './stream-queues.ts';

/** https://www.rfc-editor.org/rfc/rfc6455#section-7.4.1 */
const CLOSE_CODES = { goingAway: 1001, protocolError: 1002, noCode: 1005, tooBig: 1009 };

/** Masking a larger frame would block the event loop and stall active streams. */
const MAX_FRAME_BYTES = 2 ** 20;

/**
 * Connects a client's WebSocket to the provider's. The provider's bytes are piped unchanged, including pings, close codes
 * and aborts. The client's frames are parsed and reserialized with their tool results compressed.
 */
export class WebSocketProxy {
  readonly #client: Socket;
  readonly #upstream: Duplex;
  readonly #streamQueues?: StreamQueues;
  /** Client frames that have been received but not yet forwarded. */
  #pendingFrameCount = 0;
  #isClosing = false;
  /** The side that sent the first close frame. */
  #closingSide?: 'client' | 'upstream';

  constructor(client: Socket, { socket: upstream, headers }: UpgradedConnection, connection: WebSocketConnectionInfo) {
    this.#client = client;
    this.#upstream = upstream;
    upstream.on('error', () => {}).on('close', () => client.destroySoon());
    upstream.pipe(client);
    const { wire } = connection.route;
    if (wire?.supportsWebSocketMode) {
      const streamQueues = new StreamQueues(wire, headers, connection);
      this.#streamQueues = streamQueues;
      this.#rewriteClientFrames(streamQueues);
      this.#observeUpstreamFrames(streamQueues);
    } else client.pipe(upstream);
    const closeUpstream = (): void => {
      this.#streamQueues?.abortAll(this.#closingSide ?? (upstream.destroyed ? 'upstream' : 'client'));
      upstream.destroy();
    };
    if (client.destroyed) closeUpstream();
    else client.on('close', closeUpstream);
  }

  closeWhenIdle(): void {
    this.#isClosing = true;
    if (this.#pendingFrameCount > 0 || this.#streamQueues?.isBusy || !this.#client.writable) return;
    this.#upstream.unpipe(this.#client);
    new Sender(this.#client).close(CLOSE_CODES.goingAway, 'Headroom is stopping', false);
    this.#client.destroySoon();
  }

  #rewriteClientFrames(streamQueues: StreamQueues): void {
    const sender = new Sender(this.#upstream);
    // Compression is asynchronous, and frames must stay in order.
    let queue = Promise.resolve();
    const enqueueSend = (send: () => unknown): void => {
      this.#pendingFrameCount++;
      queue = queue
        .then(async () => {
          await send();
          this.#pendingFrameCount--;
          if (this.#isClosing) this.closeWhenIdle();
        })
        .catch(() => void this.#client.destroy());
    };
    const receiver = new Receiver({ isServer: true, maxPayload: MAX_BODY_BYTES })
      .on('message', (data: Buffer, isBinary: boolean) =>
        enqueueSend(async () =>
          sendFragmented(sender, isBinary ? data : await streamQueues.rewriteClientFrame(data), isBinary),
        ),
      )
      .on('ping', (data: Buffer) => enqueueSend(() => sender.ping(data, true)))
      .on('pong', (data: Buffer) => enqueueSend(() => sender.pong(data, true)))
      .on('conclude', (code: number, reason: Buffer) => {
        this.#closingSide ??= 'client';
        enqueueSend(() => sender.close(code === CLOSE_CODES.noCode ? undefined : code, reason, true));
      })
      .on('error', (error) => {
        // The provider echoes the code to the client.
        const isTooBig = getErrorCode(error) === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH';
        enqueueSend(() => sender.close(isTooBig ? CLOSE_CODES.tooBig : CLOSE_CODES.protocolError, '', true));
      });
    this.#client.on('data', (chunk) => {
      if (receiver.writable) receiver.write(chunk);
      pauseUntilYield(this.#client);
    });
    this.#client.on('end', () => enqueueSend(() => this.#client.destroySoon()));
  }

  #observeUpstreamFrames(streamQueues: StreamQueues): void {
    const receiver = new Receiver({ isServer: false, maxPayload: MAX_BODY_BYTES })
      .on('message', (data: Buffer) => {
        streamQueues.handleUpstreamFrame(data);
        if (this.#isClosing) this.closeWhenIdle();
      })
      .on('conclude', () => {
        this.#closingSide ??= 'upstream';
      })
      .on('error', () => {});
    // A response's last event follows its ledger entry, which is written in an earlier microtask than the uncork.
    this.#upstream.prependListener('data', () => this.#client.cork());
    this.#upstream.on('data', (chunk) => {
      if (receiver.writable) receiver.write(chunk);
      queueMicrotask(() => this.#client.uncork());
    });
  }
}

async function sendFragmented(sender: Sender, message: Buffer, isBinary: boolean): Promise<void> {
  for (let offset = 0, fin = false; !fin; offset += MAX_FRAME_BYTES) {
    await yieldToEventLoop();
    fin = offset + MAX_FRAME_BYTES >= message.length;
    sender.send(message.subarray(offset, offset + MAX_FRAME_BYTES), { binary: isBinary, fin, mask: true });
  }
}
