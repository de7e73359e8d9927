import { toObject } from '../core/util/json.ts';
import type { DataPaths } from './platform/data-paths.ts';
import type { SettingsFile } from './settings/index.ts';
import { assertNotOwnAddress } from './settings/own-address.ts';

interface SettingTarget {
  paths: DataPaths;
  settings: SettingsFile;
  /** The port of the running service, which a flag may have chosen. */
  servicePort?: number;
}

/** Applies a user's change to the dotted `key`, unless it would cut off a wrapped agent or stop the next start. */
export async function changeSetting(target: SettingTarget, key: string, value: unknown): Promise<void> {
  if (key.startsWith('upstreams'))
    (await import('./agents/wrap-upstreams.ts')).assertWrapUpstreamsRetained(target.paths, key, value);
  if (value !== undefined) assertNoProxyLoop(target, key, value);
  target.settings.set(key, value);
}

function assertNoProxyLoop({ settings, servicePort }: SettingTarget, key: string, value: unknown): void {
  if (key !== 'port' && !key.startsWith('upstream')) return;
  const { port, upstream, upstreams } = settings.lastValid;
  const newUrls = key === 'upstreams' ? Object.values(toObject(value)) : [value];
  const [urls, ports] =
    key === 'port' ? [[upstream, ...Object.values(upstreams)], [value]] : [newUrls, [port, servicePort]];
  for (const url of urls.map(String).filter((url) => URL.canParse(url)))
    for (const ownPort of ports) assertNotOwnAddress(url, Number(ownPort));
}
