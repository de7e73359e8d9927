import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../util/json.ts';
import type { JsonEdit } from './body/splice.ts';
import { toMessageItems } from './content.ts';
import type { AccumulatedResponse, WireFormat } from './types.ts';

const DEFAULT_MAX_CACHE_BYTES = 32 * 2 ** 20;

/** The new items of one request, followed by those of its response. */
interface ChainLink {
  previousResponseId?: string;
  items: JsonObject[];
  inheritedFields: JsonObject;
}

export interface ExpandedRequest {
  /** The request as it would be with its full history. */
  body: JsonObject;
  /** The number of leading items that the provider stores, and that the request's bytes do not contain. */
  storedItemCount: number;
  /** The provider stores more of the conversation than the cache does. */
  isPartial: boolean;
}

/**
 * An LRU cache of the history of conversations that continue by response id.
 * An eviction only reduces savings: a result whose call and tools are unknown is compressed losslessly.
 */
export class ResponseChainCache {
  readonly #links: LRUCache<string, ChainLink>;

  constructor(maxBytes = DEFAULT_MAX_CACHE_BYTES) {
    this.#links = new LRUCache({ maxSize: maxBytes });
  }

  expandRequest(body: JsonObject, { chaining, listField }: WireFormat): ExpandedRequest {
    const previousResponseId = chaining?.getPreviousResponseId(body);
    const links = this.#collectLinks(previousResponseId);
    const isPartial = Boolean(links[0] ? links[0].previousResponseId : previousResponseId);
    if (links.length === 0) return { body, storedItemCount: 0, isPartial };
    const storedItems = links.flatMap(({ items }) => items);
    const inheritedFields = Object.assign({}, ...links.map((link) => link.inheritedFields));
    const items = [...storedItems, ...toMessageItems(body[listField])];
    return {
      body: { ...inheritedFields, ...body, [listField]: items },
      storedItemCount: storedItems.length,
      isPartial,
    };
  }

  recordResponse(
    body: JsonObject,
    bodyByteCount: number,
    { chaining, listField }: WireFormat,
    { id, items }: AccumulatedResponse,
  ): void {
    if (!id || !chaining) return;
    const link = {
      previousResponseId: chaining.getPreviousResponseId(body),
      items: [...toMessageItems(body[listField]), ...items],
      inheritedFields: Object.fromEntries(
        Object.entries(body).filter(([name]) => chaining.inheritedFields.includes(name)),
      ),
    };
    this.#links.set(id, link, { size: bodyByteCount + JSON.stringify(items).length });
  }

  /** Returns the links up to `id`, oldest first. The set stops the cycle that a repeated response id would cause. */
  #collectLinks(id: string | undefined): ChainLink[] {
    const links = new Set<ChainLink>();
    for (let link = id && this.#links.get(id); link && !links.has(link);) {
      links.add(link);
      link = link.previousResponseId && this.#links.get(link.previousResponseId);
    }
    return [...links].reverse();
  }
}

/** Converts `edits` of an expanded request to edits of the actual request, dropping those in the stored items. */
export const rebaseChainEdits = (storedItemCount: number, edits: readonly JsonEdit[]): JsonEdit[] =>
  edits.flatMap(({ path: [listField = '', index, ...rest], ...edit }) =>
    Number(index) < storedItemCount ? [] : { ...edit, path: [listField, Number(index) - storedItemCount, ...rest] },
  );
