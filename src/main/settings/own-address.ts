import { HeadroomError } from '../../core/errors.ts';

const LOOPBACK_HOST_PATTERN = /^(localhost|127(\.\d{1,3}){3}|\[::1\]|0\.0\.0\.0)(:\d+)?$/i;

export const isLoopbackHost = (host: string): boolean => LOOPBACK_HOST_PATTERN.test(host);

/** Throws if the upstream at `address` would send each request back to the service on `ownPort`. */
export function assertNotOwnAddress(address: string, ownPort: number): void {
  const { host, port, protocol } = new URL(address);
  if (isLoopbackHost(host) && Number(port || (protocol === 'https:' ? 443 : 80)) === ownPort) {
    throw new HeadroomError('settings', `The upstream ${address} is Headroom itself. Set it to the provider's URL.`);
  }
}
