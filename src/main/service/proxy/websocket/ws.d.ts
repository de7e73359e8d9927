import type { Duplex, Writable } from 'node:stream';

/** `ws` exports its frame parser and serializer, but its type declarations omit them. */
declare module 'ws' {
  export class Receiver extends Writable {
    constructor(options: { isServer: boolean; maxPayload: number });
  }

  export class Sender {
    constructor(socket: Duplex);
    send(data: Buffer, options: { binary: boolean; fin: boolean; mask: boolean }): void;
    ping(data: Buffer, mask: boolean): void;
    pong(data: Buffer, mask: boolean): void;
    close(code: number | undefined, reason: Buffer | string, mask: boolean): void;
  }
}
