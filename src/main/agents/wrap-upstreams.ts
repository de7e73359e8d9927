// The upstreams that persistent wraps register for the agents' gateways.
import { HeadroomError } from '../../core/errors.ts';
import { toObject } from '../../core/util/json.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { findGatewayOrigin } from '../settings/gateways.ts';
import type { SettingsFile } from '../settings/index.ts';
import { createInstallation } from './headroom-installation.ts';
import { readJournal } from './journal.ts';
import { planConfigChanges } from './persistent-wrap.ts';
import { AGENT_PROFILES } from './profiles/index.ts';
import type { AgentProfile } from './types.ts';

/** Lists the upstream names that the agent's wrap uses, even while suspended. `undefined` if its files are invalid. */
export function listWrapUpstreams(paths: DataPaths, profile: AgentProfile): string[] | undefined {
  try {
    const journal = readJournal(paths, profile.id);
    if (journal?.wish.wrap !== 'proxy') return [];
    const installation = { ...createInstallation(paths, journal.url), cwd: paths.directory };
    return Object.keys(planConfigChanges(installation, profile, { lifted: false }).upstreams);
  } catch {
    return undefined;
  }
}

/** Throws if setting `key` to `value` would remove an upstream that a wrapped agent uses. */
export function assertWrapUpstreamsRetained(paths: DataPaths, key: string, value: unknown): void {
  const isRemoved = (name: string): boolean =>
    key === 'upstreams' ? !toObject(value)[name] : key === `upstreams.${name}` && !value;
  for (const profile of AGENT_PROFILES) {
    const name = listWrapUpstreams(paths, profile)?.find(isRemoved);
    if (name) throw new HeadroomError('settings', `${profile.name} uses the upstream "${name}". Unwrap it first.`);
  }
}

/** Removes each upstream that a persistent wrap registered and that none uses now. */
export function removeUnusedWrapUpstreams(paths: DataPaths, settings: SettingsFile): void {
  const usedNames = AGENT_PROFILES.flatMap((profile) => listWrapUpstreams(paths, profile));
  if (usedNames.includes(undefined)) return;
  for (const [name, url] of Object.entries(settings.current.upstreams)) {
    if (usedNames.includes(name) || findGatewayOrigin(name, url) !== 'persistent') continue;
    settings.set(`upstreams.${name}`, undefined);
    settings.set(`gateways.${name}`, undefined);
  }
}
