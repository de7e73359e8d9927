import { LRUCache } from 'lru-cache';
import type { PruningBoundary } from '../../../../core/pruning/types.ts';
import type { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import { createSerialQueue } from '../../../../core/util/async.ts';

const BOUNDARY_CACHE_SIZE = 2000;

export interface AnchoredBoundary extends PruningBoundary {
  /** The record id under which the boundary is stored. */
  anchorId: string;
}

/**
 * Reads boundaries from the store on every request, because another replica may have added one. The copies in memory
 * keep replay stable while the store fails.
 */
export class BoundaryStore {
  readonly #states: FeatureStateStore<AnchoredBoundary>;
  readonly #onError: (error: unknown) => void;
  readonly #enqueueWrite = createSerialQueue();
  readonly #cache = new LRUCache<string, { boundary: AnchoredBoundary; isSaved: boolean }>({
    max: BOUNDARY_CACHE_SIZE,
  });

  constructor(states: FeatureStateStore<AnchoredBoundary>, onError: (error: unknown) => void) {
    this.#states = states;
    this.#onError = onError;
  }

  /** Returns the boundaries that are stored under `recordIds`, in their order. */
  async load(recordIds: readonly string[]): Promise<AnchoredBoundary[]> {
    const storedBoundaries = await this.#states.load(recordIds).catch(this.#onError);
    return recordIds.flatMap((id) => {
      const [cached, stored] = [this.#cache.get(id), storedBoundaries?.get(id)];
      if (cached && !(cached.isSaved && stored)) {
        if (storedBoundaries) this.update(cached.boundary);
        return cached.boundary;
      }
      if (stored) this.#cache.set(id, { boundary: stored, isSaved: true });
      return stored ?? [];
    });
  }

  /** Call before a request is sent with `boundary`. Rejects if it cannot be stored. */
  async save(boundary: AnchoredBoundary): Promise<void> {
    this.#cache.set(boundary.anchorId, { boundary: await this.#write(boundary), isSaved: true });
  }

  /** Records what a response has shown. It applies at once, and after a failure `load` stores it again. */
  update(boundary: AnchoredBoundary): void {
    const current = this.#cache.peek(boundary.anchorId)?.boundary ?? boundary;
    // A concurrent request may have replaced or stopped the edit.
    if (current.edit?.lastCallId !== boundary.edit?.lastCallId) return;
    if (current.edit?.stopReason && !boundary.edit?.stopReason) return;
    const cached = { boundary: { ...current, edit: boundary.edit }, isSaved: false };
    this.#cache.set(boundary.anchorId, cached);
    this.#write(cached.boundary).then(() => {
      cached.isSaved = true;
    }, this.#onError);
  }

  /** Keeps the stored notes, which a concurrent request may have sent. */
  #write(boundary: AnchoredBoundary): Promise<AnchoredBoundary> {
    return this.#enqueueWrite(async () => {
      const [stored] = (await this.#states.load([boundary.anchorId])).values();
      const allNotes = [...(stored?.notes ?? []), ...boundary.notes];
      const merged = {
        ...boundary,
        notes: [...new Map(allNotes.map((note) => [JSON.stringify(note), note])).values()],
      };
      await this.#states.markInUse();
      await this.#states.replace(boundary.anchorId, merged);
      // A failed read must not reject: the boundary is stored, so later requests replay it.
      const [written = merged] = (await this.#states.load([boundary.anchorId]).catch(() => [])).values();
      if (JSON.stringify(written) !== JSON.stringify(merged))
        throw new Error(`another process changed boundary ${boundary.anchorId} at the same time`);
      return merged;
    });
  }
}
