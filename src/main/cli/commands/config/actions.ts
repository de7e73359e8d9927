import { diffChars } from 'diff';
import { getErrorMessage, HeadroomError } from '../../../../core/errors.ts';
import { changeSetting } from '../../../change-setting.ts';
import { callService, findServiceUrl } from '../../../client/index.ts';
import { resolveDataPaths } from '../../../platform/data-paths.ts';
import { readFileIfExists } from '../../../platform/files.ts';
import { getSettingValue, listSettingKeys, parseSettingKey } from '../../../settings/keys.ts';
import { parseSettingText } from '../../../settings/parse-text.ts';
import { printJson, printLine, printNotice } from '../../output.ts';
import { loadCliSettings } from '../../settings.ts';

const SETTING_KEYS = listSettingKeys();
/** A transposition counts as two edits. */
const MAX_EDIT_DISTANCE = 2;

export async function printSetting(key: string | undefined, { json }: { json?: boolean }): Promise<void> {
  if (key) assertKnownKey(key);
  const { current } = await loadCliSettings(resolveDataPaths());
  const value = key ? getSettingValue(current, key) : current;
  if (value === undefined) throw new HeadroomError('settings', `"${key}" is not set.`);
  if (typeof value === 'string' && !json) printLine(value);
  else printJson(value);
}

export async function setSetting(key: string, text: string): Promise<void> {
  assertKnownKey(key);
  await saveSetting(key, parseArgument(key, text));
}

function parseArgument(key: string, text: string): unknown {
  try {
    return parseSettingText(key, text);
  } catch (cause) {
    const message = `Cannot set ${key} to ${JSON.stringify(text)}. ${getErrorMessage(cause)}`;
    throw new HeadroomError('settings', message, { cause });
  }
}

export async function unsetSetting(key: string): Promise<void> {
  // An unknown key is accepted if it is in the file, so that a misspelled key can be removed.
  if (!readFileIfExists(resolveDataPaths().settings)?.includes(`"${parseSettingKey(key).at(-1)}"`)) assertKnownKey(key);
  await saveSetting(key, undefined);
}

async function saveSetting(key: string, value: unknown): Promise<void> {
  const paths = resolveDataPaths();
  const settings = await loadCliSettings(paths);
  const isResuming = key === 'paused' && !value;
  const serviceUrl = isResuming || key.startsWith('upstream') ? await findServiceUrl(paths) : undefined;
  await changeSetting(
    { paths, settings, servicePort: serviceUrl ? Number(new URL(serviceUrl).port) : undefined },
    key,
    value,
  );
  // The pause that quitting the app leaves is not in the file.
  if (isResuming && serviceUrl) await callService(paths, serviceUrl, 'DELETE /control/retirement').catch(() => {});
  if (settings.overriddenKeys.includes(key)) printNotice(`Saved, but a variable overrides ${key} in this shell.`);
  else if (key === 'port') printNotice('Saved. The service uses the new port from its next start.');
}

function assertKnownKey(key: string): void {
  // `key` may also be a group of settings, or an entry of a map such as `prices`.
  if (SETTING_KEYS.some((knownKey) => `${knownKey}.`.startsWith(`${key}.`) || key.startsWith(`${knownKey}.`))) return;
  const isSimilar = (name = ''): boolean =>
    Boolean(diffChars(key, name, { ignoreCase: true, maxEditLength: MAX_EDIT_DISTANCE }));
  const similarKeys = SETTING_KEYS.filter((knownKey) => isSimilar(knownKey) || isSimilar(knownKey.split('.').at(-1)));
  const suggestion =
    similarKeys.length > 0 ? `Did you mean ${similarKeys.join(' or ')}?` : `Valid keys: ${SETTING_KEYS.join(', ')}.`;
  throw new HeadroomError('settings', `Unknown setting "${key}". ${suggestion}`);
}
