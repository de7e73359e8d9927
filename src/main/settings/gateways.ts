import { randomBytes } from 'node:crypto';
import { hashText } from '../../core/util/hash.ts';
import type { SettingsFile } from './index.ts';
import { getKeyIdentity } from './provider-keys.ts';
import { GATEWAY_KEY_POLICIES } from './schema.ts';

/** The credentials that an agent had for a gateway when it was wrapped. Only their salted hashes are stored. */
export interface GatewayCredentials {
  keys: string[];
  /** The agent has no other key for this gateway. */
  isExhaustive: boolean;
}

const LAUNCH_NAME_PREFIX = 'launch.';

/** Names the upstream for an agent's gateway at `url`. Agents' config files contain the name, so it is a stored format. */
export const computeGatewayName = (url: string, isOneLaunch = false): string =>
  `${isOneLaunch ? LAUNCH_NAME_PREFIX : ''}${new URL(url).host.replace(/\W+/g, '-')}-${hashText(url, 6)}`;

/** Returns the kind of wrap that registered an upstream, or `undefined` if the user did. */
export function findGatewayOrigin(name: string, url: string): 'launch' | 'persistent' | undefined {
  if (name === computeGatewayName(url)) return 'persistent';
  return name === computeGatewayName(url, true) ? 'launch' : undefined;
}

const hashKey = (key: string, salt = randomBytes(12).toString('hex')): string =>
  `${salt}:${hashText(salt + getKeyIdentity(key), 32)}`;

export const containsKeyHash = (hashes: readonly string[], key: string): boolean =>
  hashes.some((hash) => hash === hashKey(key, hash.split(':')[0]));

/** Returns the settings that register `upstreams`, as dotted keys with their values. Several agents can share a gateway. */
export function buildGatewaySettings(
  settings: SettingsFile,
  upstreams: Record<string, string>,
  credentials: Record<string, GatewayCredentials> = {},
): [key: string, value: unknown][] {
  const policies = Object.entries(credentials).map(([name, { keys, isExhaustive }]): [string, unknown] => {
    const { accept: previousPolicy, keyHashes = [] } = settings.current.gateways[name] ?? {};
    const policy = isExhaustive ? 'listed' : 'unidentified';
    const accept = GATEWAY_KEY_POLICIES.findLast((candidate) => candidate === policy || candidate === previousPolicy);
    const newKeys = [...new Set(keys)].filter((key) => !containsKeyHash(keyHashes, key));
    return [`gateways.${name}`, { accept, keyHashes: [...keyHashes, ...newKeys.map((key) => hashKey(key))] }];
  });
  return [
    ...policies,
    ...Object.entries(upstreams).map(([name, url]): [string, unknown] => [`upstreams.${name}`, url]),
  ];
}
