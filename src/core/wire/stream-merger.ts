import { RETRIEVE_TOOL_NAME } from '../tool-call/tool-patterns.ts';
import type { JsonObject } from '../util/json.ts';
import type { StreamMerger } from './types.ts';

export const isInjectedTool = ({ name }: { name?: unknown }): boolean => name === RETRIEVE_TOOL_NAME;

/** Maps upstream block indexes to client block indexes. Calls to the injected tool have no client index. */
export class BlockIndexMap {
  readonly #clientIndexes = new Map<unknown, number | undefined>();
  #nextClientIndex = 0;

  /** `block` is read only at the first event for `index`, which identifies the block. */
  getClientIndex(index: unknown, block: JsonObject): number | undefined {
    if (!this.#clientIndexes.has(index))
      this.#clientIndexes.set(index, isInjectedTool(block) ? undefined : this.#nextClientIndex++);
    return this.#clientIndexes.get(index);
  }

  startNextResponse(): void {
    this.#clientIndexes.clear();
  }
}

interface BlockStreamFormat {
  /** The types of the events that start every response. */
  startEventTypes: readonly unknown[];
  /** The event field that contains the block index. */
  indexField: string;
  getBlock(event: JsonObject): JsonObject;
}

/** Creates a merger for streams in which each content event belongs to one indexed block. */
export function createBlockStreamMerger({ startEventTypes, indexField, getBlock }: BlockStreamFormat): StreamMerger {
  const indexMap = new BlockIndexMap();
  let isFirstResponse = true;
  return {
    mapEvent(event) {
      if (!(indexField in event)) return isFirstResponse || !startEventTypes.includes(event.type) ? [event] : [];
      const clientIndex = indexMap.getClientIndex(event[indexField], getBlock(event));
      if (clientIndex === undefined) return [];
      return [clientIndex === event[indexField] ? event : { ...event, [indexField]: clientIndex }];
    },
    startNextResponse() {
      isFirstResponse = false;
      indexMap.startNextResponse();
    },
  };
}
