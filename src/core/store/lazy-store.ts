import type { Store } from './types.ts';

interface LazyStore<OpenedStore> {
  /** Opens the store unless it is open. After a failure, the next call retries. */
  getStore(): Promise<OpenedStore>;
  /** Closes the store if it is open. A later `getStore` reopens it. */
  close(): Promise<void>;
}

/** Defers `openStore` until first use. Concurrent callers share one attempt. */
export function createLazyStore<OpenedStore extends Pick<Store, 'close'>>(
  openStore: () => Promise<OpenedStore>,
): LazyStore<OpenedStore> {
  let storePromise: Promise<OpenedStore> | undefined;
  return {
    getStore() {
      storePromise ??= openStore().catch((error) => {
        storePromise = undefined;
        throw error;
      });
      return storePromise;
    },
    async close() {
      const closingStore = storePromise;
      storePromise = undefined;
      await (await closingStore?.catch(() => undefined))?.close();
    },
  };
}
