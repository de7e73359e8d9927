import { memoryStore } from '../store/memory-store.ts';
import type { OriginalStore } from '../store/original-store.ts';
import type { StoreOption } from './types.ts';

let defaultStore: OriginalStore | undefined;

export function resolveStore({ store }: StoreOption): OriginalStore {
  if (store) return store;
  defaultStore ??= memoryStore();
  return defaultStore;
}
