import type { CompressionRecord, Store } from './types.ts';

/** Wraps feature data in a compression record, so that it has the same retention as one. */
export const createFeatureRecord = (key: string, label: string, text?: string): CompressionRecord => ({
  key,
  variant: 0,
  id: key,
  label,
  text,
  tokensSaved: 0,
  needsRetrieve: false,
  reliesOn: [],
});

/** Records that a feature was enabled, so that its changes are replayed after it is disabled. Otherwise it costs one lookup. */
export class FeatureUsageFlag {
  readonly #store: Store;
  readonly #key: string;
  #cachedValue?: boolean;

  constructor(store: Store, key: string) {
    this.#store = store;
    this.#key = key;
  }

  async isInUse(): Promise<boolean> {
    // A read error is not cached, so the next call retries. The pipeline reports the error.
    this.#cachedValue ??= await this.#store.getRecords([this.#key]).then(
      (records) => records.length > 0,
      () => undefined,
    );
    return this.#cachedValue ?? false;
  }

  /** Also refreshes the flag's retention. */
  async markInUse(): Promise<void> {
    await this.#store.save([createFeatureRecord(this.#key, 'in use')], []);
    this.#cachedValue = true;
  }
}

/**
 * Stores what one feature added to conversations, which the provider has and the client does not.
 * The state is needed for stable replay, so it is stored as a compression record and has the same retention.
 */
export class FeatureStateStore<State> extends FeatureUsageFlag {
  readonly #store: Store;
  readonly #feature: string;

  constructor(store: Store, feature: string) {
    super(store, feature);
    this.#store = store;
    this.#feature = feature;
  }

  async load(keys: readonly string[]): Promise<Map<string, State>> {
    const records = await this.#store.getRecords(keys.map((key) => this.#prefixKey(key)));
    const foundKeys = records.map(({ key }) => key);
    // Ignore a failure, so that replay still works with a read-only store.
    if (foundKeys.length > 0) await this.#store.renew([this.#feature, ...foundKeys], []).catch(() => {});
    return new Map(records.map(({ key, text = '' }) => [key.slice(this.#prefixKey('').length), JSON.parse(text)]));
  }

  /** A key that already has a state keeps it. */
  async save(keys: readonly string[], state: State): Promise<void> {
    await this.#store.save(
      keys.map((key) => this.#createRecord(this.#prefixKey(key), state)),
      [],
    );
  }

  /** Saves `state` as a new variant of `key`. `load` returns the latest variant. */
  async replace(key: string, state: State): Promise<void> {
    const latestRecord = (await this.#store.getRecords([this.#prefixKey(key)])).at(-1);
    const record = { ...this.#createRecord(this.#prefixKey(key), state), variant: (latestRecord?.variant ?? -1) + 1 };
    if (record.text !== latestRecord?.text) await this.#store.save([record], []);
  }

  #prefixKey(key: string): string {
    return `${this.#feature} ${key}`;
  }

  #createRecord(key: string, state: State): CompressionRecord {
    return createFeatureRecord(key, this.#feature, JSON.stringify(state));
  }
}
