import { HeadroomError } from '../../../core/errors.ts';
import { containsKeyHash, findGatewayOrigin } from '../../settings/gateways.ts';
import { findIssuerByHost, findIssuerByKey } from '../../settings/provider-keys.ts';
import type { Settings } from '../../settings/schema.ts';
import type { ProxyRoute } from './route.ts';

const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];
const WRAP_AGAIN_FIX = 'run `headroom wrap AGENT --lasting` again in the shell that starts the agent';

interface KeyDestination {
  name: string;
  url: string;
  /** The request named the upstream. Otherwise it was detected from the key or the path. */
  isRequested: boolean;
}

/** Lists the credentials in the headers and the query of a request. */
export function listRequestKeys({ headers, url, path }: ProxyRoute): string[] {
  const headerKeys = KEY_HEADERS.flatMap((name) => headers[name] ?? []);
  const queryKeys = new URLSearchParams(url.slice(path.length)).getAll('key');
  return [...headerKeys, ...queryKeys].flatMap((key) => key.replace(/^bearer( +|$)/i, '') || []);
}

/** Throws a `HeadroomError` if forwarding `route` to `destination` would disclose a key to a host that is not its own. */
export function assertKeysBelongToHost(route: ProxyRoute, destination: KeyDestination, settings: Settings): void {
  for (const key of listRequestKeys(route)) {
    const reason = findKeyMismatch(key, destination, settings);
    if (!reason) continue;
    const message = `Headroom did not send this request to ${new URL(destination.url).host}, because ${reason}`;
    throw new HeadroomError('invalid_request', message);
  }
}

/** Returns the reason for rejecting `key`, with its fix. */
function findKeyMismatch(key: string, destination: KeyDestination, settings: Settings): string | undefined {
  const { name, url, isRequested } = destination;
  const { hostname } = new URL(url);
  const [keyIssuer, hostIssuer] = [findIssuerByKey(key), findIssuerByHost(hostname)];
  if (keyIssuer && keyIssuer === hostIssuer) return undefined;
  const gatewayOrigin = isRequested ? findGatewayOrigin(name, url) : undefined;
  // One launch reads the URL and the key from the same environment, as the agent would without Headroom.
  if (gatewayOrigin === 'launch') return undefined;

  const isStrictHost = hostIssuer?.strictHostPattern?.test(hostname);
  if (gatewayOrigin === 'persistent') {
    const { accept = 'unidentified', keyHashes = [] } = settings.gateways[name] ?? {};
    if (accept === 'any' || containsKeyHash(keyHashes, key)) return undefined;
    if (accept === 'unidentified' && !keyIssuer && !isStrictHost) return undefined;
    return (
      `the agent did not use this key with that gateway when it was wrapped. If the gateway or the key has changed, ${WRAP_AGAIN_FIX}. ` +
      `To let that gateway receive any key: headroom config set gateways.${name}.accept any`
    );
  }

  // A request that names the upstream can send a format that is newer than Headroom.
  const isForeignKey = keyIssuer ? hostIssuer !== undefined : isStrictHost && !isRequested;
  if (!isForeignKey) return undefined;
  return (
    `its key is not one of that provider's. If an agent now uses a gateway, ${WRAP_AGAIN_FIX}. ` +
    "Otherwise add the key's host with `headroom config set upstreams.NAME URL`, and put /u/NAME in the base URL." +
    (keyIssuer ? '' : ` If the key does belong there, use /u/${name}.`)
  );
}
