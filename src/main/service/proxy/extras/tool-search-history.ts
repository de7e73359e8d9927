import { FeatureStateStore } from '../../../../core/store/feature-state.ts';
import type { Store } from '../../../../core/store/types.ts';
import type { JsonObject } from '../../../../core/util/json.ts';
import { toObjectArray } from '../../../../core/util/json.ts';
import { replaceItemRanges } from '../../../../core/wire/body/edit.ts';
import type { AccumulatedResponse, ToolDeferralFormat } from '../../../../core/wire/types.ts';
import { extendPrefixHash, splitItemRuns } from './prefix-hash.ts';
import type { ExtrasRequest } from './types.ts';

interface RestoredSearchTurns {
  json: Buffer;
  /** The items of the restored turns. */
  items: JsonObject[];
  /** Takes a complete response or its next event. When a response with searches completes, starts storing it. */
  handleEvent(event: JsonObject): { searchCount: number; pendingWrite: Promise<void> } | undefined;
}

/**
 * Stores and restores model turns that contain tool searches. A client that did not request tool search drops those
 * blocks from its history, which would unload the tools that were found and invalidate the reasoning after them.
 */
export class ToolSearchHistory {
  readonly #turns: FeatureStateStore<JsonObject[]>;

  constructor(store: Store) {
    this.#turns = new FeatureStateStore(store, 'searched');
  }

  async restore({ json, body, wire }: ExtrasRequest, format: ToolDeferralFormat): Promise<RestoredSearchTurns> {
    const runs = splitItemRuns(toObjectArray(body[wire.listField]), '', wire, format);
    const storedTurns = await this.#turns.load(
      runs.flatMap(({ isFromModel, prefixHash }) => (isFromModel ? prefixHash : [])),
    );
    const replacements = runs.flatMap((run) => {
      const items = storedTurns.get(run.prefixHash);
      return items ? { ...run, items } : [];
    });
    const response: AccumulatedResponse = { items: [] };
    return {
      json: replaceItemRanges(json, wire.listField, replacements),
      items: replacements.flatMap(({ items }) => items),
      handleEvent: (event) => {
        if (response.isComplete) return undefined;
        format.accumulateResponse(event, response);
        const searchCount = response.isComplete ? format.countSearches(response.items) : 0;
        if (searchCount === 0) return undefined;
        const prefixHash = extendPrefixHash(runs.at(-1)?.prefixHash ?? '', response.items, wire);
        const items = format.toRequestItems?.(response.items, body) ?? response.items;
        return { searchCount, pendingWrite: this.#turns.save([prefixHash], items) };
      },
    };
  }
}
