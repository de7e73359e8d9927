import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { HeadroomError } from '../../core/errors.ts';
import { deepMerge, isRecord, toObject } from '../../core/util/json.ts';
import { getValueAtPath, nestValueAtPath } from '../../core/util/json-path.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { watchFiles } from '../platform/file-watcher.ts';
import { readFileIfExists, writeFileAtomically } from '../platform/files.ts';
import { readCompatSettings } from './compat.ts';
import { parseSettingKey } from './keys.ts';
import { deletePendingSwitches, isPendingSwitch, readPendingSwitches, savePendingSwitch } from './pending-switches.ts';
import { type Settings, type SettingsOverrides, settingsSchema } from './schema.ts';

const FORMATTING_OPTIONS = { insertSpaces: true, tabSize: 2 };

/** Reads settings from `env`. They override the file, and flags override them. */
export function readEnvironmentOverrides(env: NodeJS.ProcessEnv): SettingsOverrides {
  return deepMerge(readCompatSettings(env), {
    level: env.HEADROOM_LEVEL?.toLowerCase() || undefined,
    port: env.HEADROOM_PORT ? Number(env.HEADROOM_PORT) : undefined,
    offline: env.HEADROOM_OFFLINE === '1' || undefined,
  });
}

/** The settings file merged with overrides. Later overrides take precedence. */
export class SettingsFile {
  readonly #path: string;
  /** Holds switches while the settings file is invalid, so that the user's text stays as it is. */
  readonly #pendingPath: string;
  readonly #overrides: SettingsOverrides;
  readonly #listeners = new Set<(settings: Settings) => void>();
  #lastValidText: string | undefined;
  #current: Settings | undefined;

  constructor(paths: DataPaths, ...overrides: SettingsOverrides[]) {
    this.#path = paths.settings;
    this.#pendingPath = join(paths.directory, 'settings.pending.json');
    this.#overrides = deepMerge(...overrides);
  }

  /** Loaded lazily, so that `set` can repair a file that contains an invalid value. */
  get current(): Settings {
    this.#current ??= this.#resolve(this.#read());
    return this.#current;
  }

  /** Like `current`, but falls back to the defaults if this process has never read a valid file. */
  get lastValid(): Settings {
    try {
      return this.current;
    } catch {
      return this.#resolve('{}');
    }
  }

  /** `false` while `current` comes from an earlier version of the file, because the present one is invalid. */
  get isFileApplied(): boolean {
    try {
      return this.#read() === this.#lastValidText;
    } catch {
      return false;
    }
  }

  /** The dotted keys that a flag or variable overrides. */
  get overriddenKeys(): string[] {
    return Object.entries(this.#overrides).flatMap(([name, value]) =>
      isRecord(value) ? Object.keys(value).map((key) => `${name}.${key}`) : name,
    );
  }

  /**
   * Changes one dotted key and keeps the rest of the file, comments included. `undefined` restores the default.
   * Pausing, and disabling what sends data, also succeed while the file is invalid.
   */
  set(key: string, value: unknown): void {
    try {
      this.#write([key, value]);
    } catch (error) {
      if (!isPendingSwitch(key, value)) throw error;
      savePendingSwitch(this.#pendingPath, key, value);
      this.#reapplyLastValidText();
    }
  }

  /** Overrides a setting for this process only. `undefined` removes the override. */
  setOverride(key: keyof Settings, value: unknown): void {
    if (value === undefined) delete this.#overrides[key];
    else this.#overrides[key] = value;
    this.#applyText(this.#lastValidText ?? this.#read());
  }

  onChange(listener: (settings: Settings) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Reloads on external edits until the returned function is called. An invalid edit only calls `onError`. */
  watch(onError: (error: unknown) => void): () => void {
    const reload = (): void => {
      try {
        this.#applyText(this.#read());
        if (readPendingSwitches(this.#pendingPath).length > 0) this.#write();
      } catch (error) {
        this.#reapplyLastValidText();
        onError(error);
      }
    };
    const stopWatching = watchFiles([this.#path, this.#pendingPath], reload);
    reload();
    return stopWatching;
  }

  /** Writes the pending switches and then `changes` to the file. */
  #write(...changes: [key: string, value: unknown][]): void {
    const text = [...readPendingSwitches(this.#pendingPath), ...changes].reduce((previousText, [key, value]) => {
      const path = parseSettingKey(key);
      const storedValue = getValueAtPath(this.#parse(previousText), path);
      if (value === undefined && storedValue === undefined) return previousText;
      return applyEdits(previousText, modify(previousText, path, value, { formattingOptions: FORMATTING_OPTIONS }));
    }, this.#read());
    validateSettings(this.#parse(text), 'The settings were not changed, because the result is invalid');
    writeFileAtomically(this.#path, text);
    deletePendingSwitches(this.#pendingPath);
    this.#applyText(text);
  }

  /** A process that has never read a valid file applies the pending switches to the defaults. */
  #reapplyLastValidText(): void {
    this.#applyText(this.#lastValidText ?? '{}');
  }

  #applyText(text: string): void {
    this.#current = this.#resolve(text);
    for (const listener of this.#listeners) listener(this.#current);
  }

  #read(): string {
    return readFileIfExists(this.#path)?.trimStart() || '{}\n';
  }

  #resolve(text: string): Settings {
    const stored = this.#parse(text);
    validateSettings(stored, `Invalid setting in ${this.#path}`);
    const switches = readPendingSwitches(this.#pendingPath).map(([key, value]) =>
      toObject(nestValueAtPath(parseSettingKey(key), value)),
    );
    const merged = deepMerge(stored, ...switches, this.#overrides);
    const settings = validateSettings(merged, 'Invalid setting in a flag or variable');
    this.#lastValidText = text;
    return settings;
  }

  #parse(text: string): Record<string, unknown> {
    const errors: ParseError[] = [];
    const value = parse(text, errors, { allowTrailingComma: true });
    const [firstError] = errors;
    if (!firstError && isRecord(value)) return value;
    const line = text.slice(0, firstError?.offset ?? 0).split('\n').length;
    const cause = firstError ? printParseErrorCode(firstError.error) : 'expected an object';
    throw new HeadroomError('settings', `${this.#path}, line ${line}, is not valid JSON: ${cause}.`);
  }
}

function validateSettings(value: unknown, errorPrefix: string): Settings {
  const { data, error } = settingsSchema.safeParse(value);
  if (data) return data;
  const problems = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new HeadroomError('settings', `${errorPrefix}: ${problems.join('; ')}.`);
}
