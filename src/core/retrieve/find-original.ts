import { HeadroomError } from '../errors.ts';
import type { Original, Store } from '../store/types.ts';

/** Loads the original with `hash` and refreshes its retention. Throws `not_found` if it is not stored. */
export async function findOriginal(store: Pick<Store, 'original' | 'renew'>, hash: string): Promise<Original> {
  const normalizedHash = hash
    .trim()
    .toLowerCase()
    .replace(/^hash=/, '');
  const original = await store.original(normalizedHash);
  if (!original) {
    throw new HeadroomError(
      'not_found',
      `No original has the hash ${JSON.stringify(hash.slice(0, 64))}: it has expired or was never kept here. Run the tool again.`,
    );
  }
  // A failed refresh, as in a read-only store, must not fail the retrieval.
  await store.renew([], [normalizedHash]).catch(() => {});
  return original;
}
