import { rmSync } from 'node:fs';
import { toObject, tryParseJson } from '../../core/util/json.ts';
import { readFileIfExists, writeFileAtomically } from '../platform/files.ts';

/** The changes that must succeed while the settings file is invalid: each key with its accepted values. */
const ACCEPTED_VALUES = new Map<string, unknown[]>([
  ['paused', [true, false]],
  ['offline', [true]],
  ['telemetry.enabled', [false]],
  ['traces.enabled', [false]],
  ['traces.content', [false]],
  ['keepWarm', [false]],
]);

export const isPendingSwitch = (key: string, value: unknown): boolean =>
  ACCEPTED_VALUES.get(key)?.includes(value) ?? false;

/** Returns the switches that were set while the settings file was invalid, as dotted keys with their values. */
export const readPendingSwitches = (path: string): [key: string, value: unknown][] =>
  Object.entries(toObject(tryParseJson(readFileIfExists(path) ?? ''))).filter(([key, value]) =>
    isPendingSwitch(key, value),
  );

export const savePendingSwitch = (path: string, key: string, value: unknown): void =>
  writeFileAtomically(path, JSON.stringify({ ...Object.fromEntries(readPendingSwitches(path)), [key]: value }));

export const deletePendingSwitches = (path: string): void => rmSync(path, { force: true });
